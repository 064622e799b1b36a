use std::f32::consts::TAU;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork_spatial::Kind;
use serde::{Deserialize, Serialize};

use super::{SettingError, Space, check, degrees};

/// Who counts as a neighbor. Put it on a flock, or on a boid to replace the flock's.
///
/// Each neighbor rule starts from it, and may set its own values. `kind`, `fov` and `sees` apply before
/// `nearest`. A boid is never its own neighbor, but sees another at the very same position.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Perception {
    /// From center to center, inclusive, in world units. It sets the boid's scale: most other
    /// defaults derive from it. Unless it is given, it is 5 or at least 5 body radii, and at most 20
    /// radii if no rule looks that far.
    #[cfg_attr(feature = "schema", schemars(extend("default" = null)))]
    pub range: f32,
    /// The full angle of view around the heading, in radians. All around by default.
    #[serde(with = "degrees")]
    #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
    pub fov: f32,
    /// Keeps only this many, the nearest, with ties going to the lower id. No cap by default.
    pub nearest: Option<u32>,
    /// Which flocks are seen. By default each behavior chooses: cohesion and alignment see the
    /// boid's own flock, and the others see all.
    pub sees: Option<Sees>,
    /// Which of the boids in range can be neighbors. All of them by default.
    pub kind: PerceptionKind,
}

impl Perception {
    /// The default, as a constant.
    pub const DEFAULT: Self = Self::new(5.0);

    /// Sees everything within `range`.
    pub const fn new(range: f32) -> Self {
        Self { range, fov: TAU, nearest: None, sees: None, kind: PerceptionKind::Metric }
    }

    setters! {
        with_range => range: f32,
        with_fov => fov: f32,
        with_nearest => nearest: Some(u32),
        with_sees => sees: Some(Sees),
        with_kind => kind: PerceptionKind,
    }

    /// Sets `sees`, unless it is set already.
    #[must_use]
    pub fn or_sees(mut self, sees: Sees) -> Self {
        self.sees.get_or_insert(sees);
        self
    }

    #[inline(always)]
    pub(crate) fn validate(&self, space: Space) -> Result<(), SettingError> {
        self.kind.validate(space)?;
        check::positive("range", self.range)?;
        Self::validate_view(Some(self.fov), self.nearest)
    }

    /// A behavior's own range is some multiple of a valid setting, so it may lie outside the limits
    /// on settings.
    #[inline(always)]
    pub(crate) fn validate_derived(
        range: f32,
        fov: f32,
        nearest: Option<u32>,
    ) -> Result<(), SettingError> {
        if !(range > 0.0 && (f32::MIN_POSITIVE..f32::INFINITY).contains(&(range * range))) {
            check::positive("range", range)?;
        }
        Self::validate_view(Some(fov), nearest)
    }

    #[inline(always)]
    pub(crate) fn validate_view(
        fov: Option<f32>,
        nearest: Option<u32>,
    ) -> Result<(), SettingError> {
        check::angle("fov", fov, TAU)?;
        match nearest {
            Some(0) => {
                Err(SettingError::new("nearest", "must be at least 1, or left out for no cap"))
            }
            _ => Ok(()),
        }
    }
}

impl Default for Perception {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Which of the boids in range can be neighbors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PerceptionKind {
    /// All of them.
    #[default]
    Metric,
    /// Those whose Voronoi cells border on the boid's, among the flocks that it sees. It needs a plane.
    ///
    /// The cells also depend on boids beyond the range. Boids at one point share a cell, and cells that touch only at a
    /// corner are not neighbors.
    Voronoi,
    /// Those whose centers are not hidden behind a nearer body of any flock, or behind an obstacle.
    Visible,
}

impl PerceptionKind {
    /// Checks that it works in a world of this `space`.
    ///
    /// # Errors
    /// For Voronoi cells in three dimensions.
    #[inline]
    pub fn validate(self, space: Space) -> Result<(), SettingError> {
        if self == Self::Voronoi && !space.is_planar() {
            return Err(SettingError::new(
                "kind",
                "is `voronoi`, which needs the space `xy` or `xz`",
            ));
        }
        Ok(())
    }
}

impl From<PerceptionKind> for Kind {
    #[inline]
    fn from(kind: PerceptionKind) -> Self {
        match kind {
            PerceptionKind::Metric => Self::Metric,
            PerceptionKind::Voronoi => Self::Voronoi,
            PerceptionKind::Visible => Self::Visible,
        }
    }
}

/// The flocks whose boids can be neighbors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(rename = "flockwork::Sees", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Sees {
    /// The boid's own flock. Boids without a flock see each other.
    Own,
    /// Every boid.
    All,
    /// These flocks. One that is gone counts as empty.
    Flocks(FlockList),
}

/// Some flocks, as [`Sees::flocks`] makes them. It dereferences to their entities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
#[serde(transparent)]
pub struct FlockList(Arc<[Entity]>);

impl std::ops::Deref for FlockList {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.0
    }
}

impl Sees {
    /// These flocks.
    pub fn flocks(flocks: impl IntoIterator<Item = Entity>) -> Self {
        Self::Flocks(FlockList(flocks.into_iter().collect()))
    }

    /// Calls `visit` with each flock that `sees` lists.
    pub fn visit(sees: &mut Option<Self>, visit: &mut dyn FnMut(&mut Entity)) {
        if let Some(Self::Flocks(FlockList(flocks))) = sees {
            Arc::make_mut(flocks).iter_mut().for_each(visit);
        }
    }
}
