use glam::{BVec3A, Vec3, Vec3A};

use super::TickContext;
use crate::{BoidId, Heading, Position, Random, Velocity};

/// Below this, the square of a speed is finite too.
pub(super) const FASTEST: f32 = 1e19;

/// How far the squared length of a heading may be from 1.
pub(super) const UNIT_TOLERANCE: f32 = 1e-5;

/// A boid's state of motion, apart from the ECS.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kinematics {
    /// The position, in world units.
    pub position: Vec3A,
    /// The velocity, in units per second.
    pub velocity: Vec3A,
    /// The unit vector that the boid faces along.
    pub heading: Vec3A,
}

impl Kinematics {
    /// `heading` must be a unit vector.
    #[inline]
    pub fn new(position: Vec3, velocity: Vec3, heading: Vec3) -> Self {
        Self { position: position.into(), velocity: velocity.into(), heading: heading.into() }
    }

    /// The position, in world units.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position.into()
    }

    /// The velocity, in units per second.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.velocity.into()
    }

    /// The unit vector that the boid faces along.
    #[inline]
    pub fn heading(&self) -> Vec3 {
        self.heading.into()
    }

    /// The components as the tick uses them: inside the space and its seam, with a unit heading.
    /// The result is `None` if they are not finite.
    #[inline(always)]
    pub(crate) fn read(
        position: Position,
        velocity: Velocity,
        heading: Heading,
        id: &BoidId,
        context: &TickContext,
    ) -> Option<Self> {
        let Self { position, velocity, mut heading } =
            Self::read_plain(position, velocity, heading, context.axes);
        if !(position.abs().cmplt(Vec3A::INFINITY) & velocity.abs().cmplt(Vec3A::splat(FASTEST)))
            .all()
        {
            return None;
        }
        let is_unit = (heading.length_squared() - 1.0).abs() < UNIT_TOLERANCE;
        if !is_unit {
            heading = repair_heading(heading, velocity, *id, context)?;
        }
        Some(Self { position: context.wrap(position), velocity, heading })
    }

    /// The same as [`read`](Self::read), for components that are known to be plain.
    #[inline(always)]
    pub(crate) fn read_plain(
        position: Position,
        velocity: Velocity,
        heading: Heading,
        axes: BVec3A,
    ) -> Self {
        let flat = |vector: Vec3| Vec3A::select(axes, vector.into(), Vec3A::ZERO);
        Self { position: flat(position.0), velocity: flat(velocity.0), heading: flat(heading.0) }
    }
}

#[cold]
fn repair_heading(
    heading: Vec3A,
    velocity: Vec3A,
    id: BoidId,
    context: &TickContext,
) -> Option<Vec3A> {
    let drawn = || Random::keyed([context.seed, id.0]).direction(context.space).into();
    heading
        .is_finite()
        .then(|| heading.try_normalize().or(velocity.try_normalize()).unwrap_or_else(drawn))
}
