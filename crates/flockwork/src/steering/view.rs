use std::ops::Deref;

use bevy_ecs::prelude::*;
use glam::{Vec3, Vec4};

use crate::tick::Frame;
use crate::{BoidId, BoidSettings, Bounds, Kinematics, Random, Space};

/// A boid as it was when the tick began. In a planar space, the third coordinates are zero.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct BoidState {
    position_and_radius: Vec4,
    heading_and_speed: Vec4,
    velocity: Vec3,
    pub(crate) profile: u32,
    id: BoidId,
    entity: Entity,
}

// One cache line holds all that a behavior reads from a neighbor.
const _: () = assert!(size_of::<BoidState>() == 64);

impl BoidState {
    /// A boid that the index leaves out.
    pub(crate) const ABSENT: Self = Self {
        position_and_radius: Vec4::NAN,
        heading_and_speed: Vec4::ZERO,
        velocity: Vec3::ZERO,
        profile: 0,
        id: BoidId(0),
        entity: Entity::PLACEHOLDER,
    };

    #[inline]
    pub(crate) fn new(
        entity: Entity,
        id: BoidId,
        state: Kinematics,
        radius: f32,
        profile: u32,
    ) -> Self {
        Self {
            position_and_radius: state.position.extend(radius),
            heading_and_speed: state.heading.extend(state.velocity.length()),
            velocity: state.velocity(),
            profile,
            id,
            entity,
        }
    }

    /// In world units.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position_and_radius.truncate()
    }

    /// In units per second.
    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// A unit vector.
    #[inline]
    pub fn heading(&self) -> Vec3 {
        self.heading_and_speed.truncate()
    }

    /// The length of the velocity.
    #[inline]
    pub fn speed(&self) -> f32 {
        self.heading_and_speed.w
    }

    /// The radius of the body.
    #[inline]
    pub fn radius(&self) -> f32 {
        self.position_and_radius.w
    }

    /// The boid's lasting identity.
    #[inline]
    pub fn id(&self) -> BoidId {
        self.id
    }

    /// The boid's entity.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.entity
    }

    #[inline]
    pub(crate) fn direct_offset(&self, other: &Self) -> Vec3 {
        (other.position_and_radius - self.position_and_radius).truncate()
    }
}

/// The boid that is being steered, with its settings and surroundings. It dereferences to the
/// [`BoidState`].
#[derive(Clone, Copy)]
pub struct BoidView<'a> {
    pub(crate) state: &'a BoidState,
    pub(crate) settings: &'a BoidSettings,
    pub(crate) frame: &'a Frame,
    pub(crate) world: &'a World,
    pub(crate) range: f32,
    /// Tells one rule's random numbers from another's.
    pub(crate) stream: u64,
}

impl<'a> BoidView<'a> {
    /// The boid's perception, body and motion.
    #[inline]
    pub fn settings(&self) -> &'a BoidSettings {
        self.settings
    }

    /// How far this rule looks for neighbors. For other behaviors, the perception range.
    #[inline]
    pub fn range(&self) -> f32 {
        self.range
    }

    /// The space that the boid moves in.
    #[inline]
    pub fn space(&self) -> Space {
        self.frame.space
    }

    /// The edges of the world.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        self.frame.bounds
    }

    /// The number of ticks before this one.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.frame.clock.tick()
    }

    /// The length of this tick, in seconds.
    #[inline]
    pub fn dt(&self) -> f32 {
        self.frame.dt
    }

    /// The simulated seconds before this tick.
    #[inline]
    pub fn time(&self) -> f64 {
        self.frame.clock.time()
    }

    /// The world's seed, for randomness that boids share.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.frame.seed
    }

    /// The shortest offset from the boid to `point`, within the space.
    #[inline]
    pub fn offset_to(&self, point: Vec3) -> Vec3 {
        self.frame.offset(self.position(), point)
    }

    /// Random numbers keyed on the seed, the boid, the tick and the rule. Each call starts the
    /// same sequence, so call it once and draw as often as needed.
    #[inline]
    pub fn random(&self) -> Random {
        Random::keyed([self.frame.seed, self.stream, self.id().0, self.frame.clock.tick()])
    }

    /// One of the boid's own components.
    #[inline]
    pub fn get<C: Component>(&self) -> Option<&'a C> {
        self.world.get(self.entity())
    }

    /// The whole world, to read a resource or another entity. No boid has moved yet this tick.
    #[inline]
    pub fn world(&self) -> &'a World {
        self.world
    }
}

impl Deref for BoidView<'_> {
    type Target = BoidState;

    #[inline]
    fn deref(&self) -> &BoidState {
        self.state
    }
}
