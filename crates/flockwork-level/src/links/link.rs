//! The component that makes an entity a link.

use bevy_ecs::prelude::*;
use flockwork_core::{SettingError, check, setters};
use glam::Vec3;

/// A ladder, a jump or a lift: a way between two places that routes use, and across which a boid is carried.
///
/// For a walker each end lies on a floor that is level with it and within a body radius, or else on the floor below.
///
/// ```
/// # use flockwork::prelude::*;
/// # use glam::Vec3;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn(Link::new(Vec3::ZERO, Vec3::new(1.0, 4.0, 0.0)).with_seconds(3.0));
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Link {
    /// One end. For a walker it lies on the floor below this point.
    pub from: Vec3,
    /// The other end.
    pub to: Vec3,
    /// Whether it leads only from `from` to `to`. False by default.
    pub one_way: bool,
    /// How long the crossing takes. By default as long as the straight line would at the cruise speed.
    pub seconds: Option<f32>,
    /// The flocks that cannot use it.
    pub closed_to: Vec<Entity>,
    /// Leaves the crossing to the game, which moves the boid and then removes its [`Crossing`](super::Crossing). False by default.
    pub played_by_game: bool,
}

impl Link {
    /// A boid can step onto a link from this many of its radii away. A few bodies may close around an end so that none is on it.
    pub const REACH: f32 = 2.5;

    /// A link that all flocks can cross both ways.
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self {
            from,
            to,
            one_way: false,
            seconds: None,
            closed_to: Vec::new(),
            played_by_game: false,
        }
    }

    setters! {
        with_one_way => one_way: bool,
        with_seconds => seconds: Some(f32),
        with_played_by_game => played_by_game: bool,
    }

    /// Keeps these `flocks` from using it.
    #[must_use]
    pub fn with_closed_to(mut self, flocks: impl IntoIterator<Item = Entity>) -> Self {
        self.closed_to = flocks.into_iter().collect();
        self
    }

    /// Checks the settings. The tick ignores a link that fails, and sends a [`Fault`](flockwork_core::Fault).
    ///
    /// # Errors
    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), SettingError> {
        check::vector("from", self.from)?;
        check::vector("to", self.to)?;
        check::not_negative("seconds", self.seconds)?;
        if self.from == self.to {
            return Err(SettingError::new("to", "must differ from `from`"));
        }
        Ok(())
    }
}
