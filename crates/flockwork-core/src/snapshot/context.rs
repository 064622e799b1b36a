use std::sync::Arc;

use bevy_ecs::prelude::{Entity, World};
use flockwork_spatial::{Instructions, Lanes, Period, WideBool, WideVec3};
use glam::{BVec3A, Vec3, Vec3A};

use super::by_entity::BoidVectors;
use crate::settings::Watcher;
use crate::{BoidSettings, Bounds, Clock, Simd, Space, Threads, WorldSettings};

/// The world's settings, fixed for the length of one tick.
#[derive(Clone, Debug, Default)]
pub struct TickContext {
    /// The space.
    pub space: Space,
    /// The axes that it has.
    pub axes: BVec3A,
    /// The bounds, which are valid.
    pub bounds: Bounds,
    /// The corners of the bounds, infinite where there are none.
    inside: (Vec3A, Vec3A),
    /// The size after which a wrapped world repeats.
    pub period: Period,
    /// The seed of all random numbers.
    pub seed: u64,
    /// The clock at the start of the tick.
    pub clock: Clock,
    /// The length of the tick, in seconds.
    pub dt: f32,
    /// The threads to work on.
    pub threads: Threads,
    /// Which instructions may be used.
    pub simd: Simd,
    /// The instructions that `simd` comes to on this processor.
    pub instructions: Instructions,
    /// Whether any boid may have a [`Mover`](crate::Mover) that carries it.
    pub any_mover: bool,
    /// The same for one that propels it.
    pub(crate) any_propelled: bool,
    /// The [spacing](crate::steering::BoidView::spacing) of each profile, or none at all if no rule keeps any. That is
    /// known from the stage Steer on.
    pub spacings: Vec<f32>,
    /// Gives the velocity of what carries a boid along at its position, if anything does in this tick. Boids that steer to a place make up for that.
    pub current: Option<fn(&World, Entity, Vec3) -> Vec3>,
    /// The goals of the boids, if any has one.
    pub goals: Option<Arc<BoidVectors>>,
    /// Where each [`Detail`] is, if any flock heeds those.
    pub(crate) watchers: Vec<Watcher>,
}

impl TickContext {
    /// `bounds` have been checked, and stand in for those of `settings`.
    pub fn new(settings: &WorldSettings, bounds: Bounds, clock: Clock, dt: f32) -> Self {
        let WorldSettings { space, seed, simd, .. } = *settings;
        let axes = BVec3A::from_array(space.axes().into());
        let (min, max) = bounds.corners().unwrap_or((Vec3::NEG_INFINITY, Vec3::INFINITY));
        let inside = (
            Vec3A::select(axes, min.into(), Vec3A::NEG_INFINITY),
            Vec3A::select(axes, max.into(), Vec3A::INFINITY),
        );
        let (period, threads) = (Period::new(bounds.period(space)), settings.threads.clone());
        Self {
            space,
            axes,
            bounds,
            inside,
            period,
            seed,
            clock,
            dt,
            threads,
            simd,
            instructions: simd.instructions(),
            any_mover: false,
            any_propelled: false,
            spacings: Vec::new(),
            current: None,
            goals: None,
            watchers: Vec::new(),
        }
    }

    /// A quick test that spares most boids the handling of bounds.
    #[inline(always)]
    pub fn surely_contains(&self, position: Vec3A) -> bool {
        (position.cmpge(self.inside.0) & position.cmplt(self.inside.1)).all()
    }

    /// The lanes whose positions are finite and inside the bounds, off their edges.
    #[inline(always)]
    pub(crate) fn encloses<L: Lanes>(&self, WideVec3 { x, y, z }: WideVec3<L>) -> WideBool<L> {
        let (min, max) = self.inside;
        x.cmpgt(min.x)
            & y.cmpgt(min.y)
            & z.cmpgt(min.z)
            & x.cmplt(max.x)
            & y.cmplt(max.y)
            & z.cmplt(max.z)
    }

    /// The shortest offset between two points, as [`Bounds::offset`] gives it.
    #[inline(always)]
    pub fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        let Bounds::Wrap { .. } = self.bounds else {
            return Vec3A::select(self.axes, (to - from).into(), Vec3A::ZERO).into();
        };
        let direct = self.wrap(to.into()) - self.wrap(from.into());
        self.period.shortest(Vec3A::select(self.axes, direct, Vec3A::ZERO).into())
    }

    /// The image of `position` inside a wrapped world, as [`Bounds::wrapped`] gives it.
    #[inline(always)]
    pub fn wrap(&self, position: Vec3A) -> Vec3A {
        #[cold]
        fn wrap(context: &TickContext, position: Vec3A) -> Vec3A {
            context.bounds.wrapped(context.space, position.into()).into()
        }
        if self.surely_contains(position) { position } else { wrap(self, position) }
    }
}

impl TickContext {
    /// How [remote](Watcher::OUT_OF_SIGHT) a boid at `position` is from those who watch.
    #[inline(always)]
    pub(crate) fn remoteness(&self, position: Vec3, settings: &BoidSettings) -> u32 {
        if !settings.heeds_detail || self.watchers.is_empty() {
            return 0;
        }
        let mut least = Watcher::OUT_OF_SIGHT;
        for watcher in &self.watchers {
            least = least.min(watcher.remoteness(self.offset(position, watcher.place)));
        }
        least
    }

    /// A number that rises with each tick, and by which the cube around `position` takes its turns. Cubes have this
    /// `width`, and each is so many `steps` ahead of the one before it on each axis.
    #[inline(always)]
    pub(crate) fn beat_at(&self, position: Vec3, width: f32, steps: [u32; 3]) -> u32 {
        // Adding this leaves the rounded sum in the low bits of the mantissa.
        const ROUND: f32 = (3 << 22) as f32;
        let cube = (Vec3A::from(position) * width.recip() + ROUND)
            .to_array()
            .map(|it| it.to_bits() % (1 << 16));
        let ahead = cube[0] * steps[0] + cube[1] * steps[1] + cube[2] * steps[2];
        ahead.wrapping_add(self.clock.tick() as u32)
    }

    /// The share of `step` after which it leaves the bounds, and on which axis, if it does.
    pub fn exit(&self, position: Vec3, step: Vec3) -> Option<(f32, usize)> {
        let (min, max) = (Vec3::from(self.inside.0), Vec3::from(self.inside.1));
        let room =
            Vec3::select(step.cmpgt(Vec3::ZERO), max - position, position - min).max(Vec3::ZERO);
        let shares = Vec3::select(step.cmpeq(Vec3::ZERO), Vec3::INFINITY, room / step.abs());
        Some((shares.min_element(), shares.min_position())).filter(|&(share, _)| share < 1.0)
    }

    /// The distance from a `position` within the bounds to their nearest side.
    #[inline(always)]
    pub fn room_at(&self, position: Vec3) -> f32 {
        (self.inside.1 - Vec3A::from(position))
            .min(Vec3A::from(position) - self.inside.0)
            .min_element()
    }

    /// The nearest position within the bounds.
    pub fn clamp(&self, position: Vec3) -> Vec3 {
        position.max(self.inside.0.into()).min(Vec3::from(self.inside.1).map(f32::next_down))
    }

    /// Where a position on the high or the low side of `axis` comes back in.
    pub fn across_seam(&self, mut position: Vec3, axis: usize, is_high: bool) -> Vec3 {
        position[axis] = if is_high { self.inside.0[axis] } else { self.inside.1[axis] };
        self.clamp(position)
    }
}
