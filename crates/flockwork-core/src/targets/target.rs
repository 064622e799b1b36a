use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::pose::pose_in_world;
use crate::snapshot::Snapshot;
use crate::steering::BoidView;
use crate::{Flock, Heading, Position, SettingError, Velocity, check};

/// Where a [`Target`] is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(rename_all = "kebab-case")]
#[serde(rename = "flockwork::Place")]
#[non_exhaustive]
pub enum Place {
    /// A fixed point.
    Point(Vec3),
    /// An entity with a [`Position`] or a `Transform`. It needs a [`Velocity`] to be seen as
    /// moving, which is estimated if it has a `Transform`. A flock without a `Position` stands for
    /// its boid with the lowest id. An entity that is gone or disabled is no target, and a boid is never its own.
    Entity(Entity),
    /// The [`Goal`](crate::Goal) of the boid that is steered.
    Goal,
}

/// Something to steer to or from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(rename = "flockwork::Target")]
#[non_exhaustive]
pub struct Target {
    /// Where it is.
    pub place: Place,
    /// Multiplies the desire. 1 by default.
    #[serde(default = "full_strength")]
    pub strength: f32,
    /// How far its influence reaches. By default that is up to the behavior.
    #[serde(default)]
    pub radius: Option<f32>,
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    located: Option<Option<Whereabouts>>,
}

fn full_strength() -> f32 {
    1.0
}

/// Where a target is in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Whereabouts {
    /// The entity that it follows, if it is no point.
    pub entity: Option<Entity>,
    /// The position, in world units.
    pub position: Vec3,
    /// The velocity, in units per second.
    pub velocity: Vec3,
    /// The unit vector that it faces along.
    pub heading: Vec3,
    /// Whether the heading is more than a stand-in.
    pub has_heading: bool,
}

impl Target {
    /// A point or an entity, at full strength.
    pub fn new(place: impl Into<Place>) -> Self {
        Self { place: place.into(), strength: 1.0, radius: None, located: None }
    }

    setters! {
        with_strength => strength: f32,
        with_radius => radius: Some(f32),
    }

    pub(crate) fn find(&self, world: &World) -> Option<Whereabouts> {
        let entity = match self.place {
            Place::Point(position) => return position_only(None, position),
            Place::Entity(entity) => enabled(world, entity)?,
            Place::Goal => return None,
        };
        let entity = if entity.contains::<Position>() {
            entity
        } else if !entity.contains::<Flock>() {
            let position = pose_in_world(world, entity.id())?.to_world.translation.into();
            return position_only(Some(entity.id()), position);
        } else {
            world.get_entity(world.get_resource::<Snapshot>()?.first_boid_of(entity.id())?).ok()?
        };
        let position = entity.get::<Position>()?.0;
        let velocity = entity.get::<Velocity>().map_or(Vec3::ZERO, |velocity| velocity.0);
        let heading = entity.get::<Heading>().and_then(|heading| heading.try_normalize());
        let heading = heading.or(velocity.try_normalize());
        (position.is_finite() && velocity.is_finite()).then_some(Whereabouts {
            entity: Some(entity.id()),
            position,
            velocity,
            heading: heading.unwrap_or(Vec3::X),
            has_heading: heading.is_some(),
        })
    }
}

/// `entity`, unless it is gone or has a component that hides it from queries, such as `Disabled`.
pub fn enabled(world: &World, entity: Entity) -> Option<EntityRef<'_>> {
    let (entity, filters) =
        (world.get_entity(entity).ok()?, world.get_resource::<DefaultQueryFilters>());
    let mut disabling = filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids);
    (!disabling.any(|component| entity.contains_id(component))).then_some(entity)
}

fn position_only(entity: Option<Entity>, position: Vec3) -> Option<Whereabouts> {
    position.is_finite().then_some(Whereabouts {
        entity,
        position,
        velocity: Vec3::ZERO,
        heading: Vec3::X,
        has_heading: false,
    })
}

/// A target as one boid sees it. In a planar space, the vectors lie in the plane.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sighting {
    /// From the boid to the target, the shortest way.
    pub offset: Vec3,
    /// The length of the offset.
    pub distance: f32,
    /// The target's velocity.
    pub velocity: Vec3,
    /// The target's heading, or else its direction of travel, or else +X.
    pub heading: Vec3,
    /// See [`Target::strength`].
    pub strength: f32,
    /// How far its influence reaches, which may be infinite.
    pub radius: f32,
}

impl Target {
    #[inline(always)]
    fn whereabouts(&self, boid: &BoidView) -> Option<Whereabouts> {
        match self.place {
            Place::Goal => position_only(None, boid.context.goals.as_ref()?.get(boid.entity())?.0),
            _ => self.whereabouts_in(boid.world()),
        }
    }

    /// Where it is, unless that depends on the boid.
    #[inline(always)]
    pub(super) fn whereabouts_in(&self, world: &World) -> Option<Whereabouts> {
        self.located.unwrap_or_else(|| self.find(world))
    }

    /// What [`Targets::locate`] has found.
    pub fn located(&self) -> Option<Whereabouts> {
        self.located?
    }

    /// Where it is, if its influence reaches `boid`.
    pub fn position_for(&self, boid: &BoidView) -> Option<Vec3> {
        self.sighted_by(boid, f32::INFINITY).and(self.whereabouts(boid)).map(|it| it.position)
    }

    /// Where it is, unless that depends on the boid.
    pub fn position_in(&self, world: &World) -> Option<Vec3> {
        self.find(world).map(|it| it.position)
    }

    /// How `boid` sees it, if its influence reaches that far. `radius` serves if it has none.
    #[inline(always)]
    pub fn sighted_by(&self, boid: &BoidView, radius: f32) -> Option<Sighting> {
        let found = self.whereabouts(boid)?;
        let (offset, radius) = (boid.offset_to(found.position), self.radius.unwrap_or(radius));
        let distance = offset.length();
        (distance <= radius && found.entity != Some(boid.entity())).then(|| Sighting {
            offset,
            distance,
            velocity: boid.space().flatten(found.velocity),
            heading: boid.space().flatten(found.heading).normalize_or(Vec3::X),
            strength: self.strength,
            radius,
        })
    }
}

/// A behavior's targets. It converts from a `Vec3`, an `Entity`, a [`Place`], a [`Target`] or an array
/// of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(rename = "flockwork::Targets")]
pub struct Targets(SmallVec<[Target; 1]>);

impl Targets {
    /// Adds a target.
    pub fn push(&mut self, target: impl Into<Target>) {
        self.0.push(target.into());
    }

    /// Looks the targets up once, so that each boid need not. Call it from
    /// [`Behavior::prepare`](crate::steering::Behavior::prepare), whose changes last one tick.
    pub fn locate(&mut self, world: &World) {
        for target in &mut self.0 {
            target.located = Some(target.find(world));
        }
    }

    /// Calls `visit` with each target that is an entity. Call it from
    /// [`Behavior::visit_entities`](crate::steering::Behavior::visit_entities).
    pub fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        for target in &mut self.0 {
            if let Place::Entity(entity) = &mut target.place {
                visit(entity);
            }
        }
    }

    /// Checks each target, as the setting `key`.
    ///
    /// # Errors
    /// Names the first value that is out of range.
    pub fn validate(&self, key: &str) -> Result<(), SettingError> {
        self.0.iter().enumerate().try_for_each(|(number, target)| {
            let point = if let Place::Point(point) = target.place { point } else { Vec3::ZERO };
            check::vector("position", point)
                .and(check::not_negative("strength", target.strength))
                .and(check::limit("radius", target.radius))
                .map_err(|error| error.inside(number).inside(key))
        })
    }

    /// Whether any target exists for `boid`, however far away.
    pub fn any_exists(&self, boid: &BoidView) -> bool {
        self.0.iter().any(|target| target.whereabouts(boid).is_some())
    }

    /// The nearest target in reach, and of several the first.
    #[inline(always)]
    pub fn nearest(&self, boid: &BoidView) -> Option<Sighting> {
        let mut nearest: Option<Sighting> = None;
        for target in &self.0 {
            if let Some(next) = target.sighted_by(boid, f32::INFINITY)
                && nearest.is_none_or(|best| next.distance < best.distance)
            {
                nearest = Some(next);
            }
        }
        nearest
    }
}

impl std::ops::Deref for Targets {
    type Target = [Target];

    fn deref(&self) -> &[Target] {
        &self.0
    }
}

impl std::ops::DerefMut for Targets {
    fn deref_mut(&mut self) -> &mut [Target] {
        &mut self.0
    }
}

impl From<Vec3> for Place {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<Entity> for Place {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl<P: Into<Place>> From<P> for Target {
    fn from(place: P) -> Self {
        Self::new(place)
    }
}

macro_rules! one_target {
    ($($type:ty),*) => {$(
        impl From<$type> for Targets {
            fn from(target: $type) -> Self {
                [target].into()
            }
        }
    )*};
}

one_target!(Vec3, Entity, Place, Target);

impl<T: Into<Target>, const N: usize> From<[T; N]> for Targets {
    fn from(targets: [T; N]) -> Self {
        targets.into_iter().collect()
    }
}

impl<T: Into<Target>> FromIterator<T> for Targets {
    fn from_iter<I: IntoIterator<Item = T>>(targets: I) -> Self {
        Self(targets.into_iter().map(Into::into).collect())
    }
}
