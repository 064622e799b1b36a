//! What differs between the kinds of behavior.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use flockwork_spatial::{Answers, Subset};

use super::block::Block;
use crate::snapshot::Snapshot;
use crate::steering::{
    Accumulator, Behavior, BoidState, BoidView, NeighborBehavior, NeighborData, Pair, RayBehavior,
    RayCast, Rays, SimpleBehavior, VelocityResult,
};
use crate::tasks::CHUNK;
use crate::{BoidSettings, Perception};

type State<K> = <<K as BehaviorKind>::Behavior as Behavior>::State;

pub(crate) trait BehaviorKind: Default + Send + Sync + 'static {
    type Behavior: Behavior;
    type Gathered;
    const CASTS_RAYS: bool = false;

    fn cast(_: &Self::Behavior, _: &BoidView, _: &mut Rays) {}

    /// The behavior's default neighbors, if it needs any.
    fn query(_: &Self::Behavior, _: &BoidSettings) -> Option<Perception> {
        None
    }

    /// Reads what the behavior needs from the world, once per tick in which it is used.
    fn prepare(&mut self, _: &World, _: &Snapshot) {}

    /// Which boids can be neighbors, unless all can.
    fn among(&self) -> Option<&Subset> {
        None
    }

    /// What was sensed, and from how many neighbors.
    fn gather(
        &self,
        behavior: &Self::Behavior,
        boid: &BoidView,
        inputs: Inputs,
    ) -> (Self::Gathered, usize);

    fn decide(
        behavior: &Self::Behavior,
        boid: &BoidView,
        state: &mut State<Self>,
        gathered: Self::Gathered,
    ) -> VelocityResult;
}

/// Where to find what was sensed for one boid.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(super) block: &'a Block<'a>,
    pub(super) boids: &'a [BoidState],
    pub(super) answers: Answers<'a>,
    /// Some rays, and where each member's start among them.
    pub(super) rays: (&'a [RayCast], &'a [u32]),
    pub(super) member: usize,
    pub(super) wraps: bool,
    pub(super) per_range_squared: f32,
}

pub(crate) struct SimpleKind<B>(PhantomData<B>);

impl<B> Default for SimpleKind<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: SimpleBehavior> BehaviorKind for SimpleKind<B> {
    type Behavior = B;
    type Gathered = ();

    #[inline(always)]
    fn gather(&self, _: &B, _: &BoidView, _: Inputs) -> ((), usize) {
        ((), 0)
    }

    #[inline(always)]
    fn decide(behavior: &B, boid: &BoidView, state: &mut B::State, (): ()) -> VelocityResult {
        behavior.steer(boid, state)
    }
}

pub(crate) struct RayKind<B>(PhantomData<B>);

impl<B> Default for RayKind<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: RayBehavior> BehaviorKind for RayKind<B> {
    type Behavior = B;
    type Gathered = (B::Hits, B::Misses);
    const CASTS_RAYS: bool = true;

    #[inline(always)]
    fn cast(behavior: &B, boid: &BoidView, rays: &mut Rays) {
        behavior.rays(boid, rays);
    }

    #[inline(always)]
    fn gather(&self, behavior: &B, boid: &BoidView, inputs: Inputs) -> (Self::Gathered, usize) {
        let Inputs { rays: (casts, starts), member, .. } = inputs;
        let (mut hits, mut misses) = Self::Gathered::init();
        for cast in &casts[starts[member] as usize..starts[member + 1] as usize] {
            match cast.hit() {
                Some(hit) => behavior.on_hit(boid, cast.ray(), hit, &mut hits),
                None => behavior.on_miss(boid, cast.ray(), &mut misses),
            }
        }
        ((hits, misses), 0)
    }

    #[inline(always)]
    fn decide(
        behavior: &B,
        boid: &BoidView,
        state: &mut B::State,
        (hits, misses): Self::Gathered,
    ) -> VelocityResult {
        behavior.finalize(boid, state, hits, misses)
    }
}

pub(crate) struct NeighborKind<B: NeighborBehavior> {
    /// The component of the boid in each slot. The list is empty if the behavior reads none.
    others: Vec<Option<<B::Other as NeighborData>::Value>>,
    /// The boids that have the component, unless all do.
    present: Option<Subset>,
}

impl<B: NeighborBehavior> Default for NeighborKind<B> {
    fn default() -> Self {
        Self { others: Vec::new(), present: None }
    }
}

impl<B: NeighborBehavior> BehaviorKind for NeighborKind<B> {
    type Behavior = B;
    type Gathered = B::Accumulator;

    #[inline]
    fn query(behavior: &B, settings: &BoidSettings) -> Option<Perception> {
        Some(behavior.query(settings))
    }

    fn prepare(&mut self, world: &World, snapshot: &Snapshot) {
        if B::Other::NOTHING.is_some() {
            return;
        }
        self.others.resize(snapshot.boids.len(), None);
        let tasks = snapshot.boids.chunks(CHUNK).zip(self.others.chunks_mut(CHUNK));
        snapshot.context.threads.for_each(tasks, |(boids, others)| {
            for (boid, other) in boids.iter().zip(others) {
                *other = B::Other::read(world, boid.entity()).cloned();
            }
        });
        if self.others.iter().all(Option::is_some) {
            self.present = None;
        } else {
            self.present
                .get_or_insert_default()
                .rebuild(&snapshot.index, |slot| self.others[slot].is_some());
        }
    }

    fn among(&self) -> Option<&Subset> {
        self.present.as_ref()
    }

    #[inline(always)]
    fn gather(&self, behavior: &B, boid: &BoidView, inputs: Inputs) -> (B::Accumulator, usize) {
        let Inputs { block, boids, answers, member, wraps, per_range_squared, .. } = inputs;
        let Snapshot { profiles, context, .. } = block.snapshot;
        let neighbors = answers.of(member);
        let mut accumulator = behavior.init(boid);
        for (slot, neighbor, distance_squared) in neighbors.with(boids) {
            let Some(other) = B::Other::NOTHING.or_else(|| self.others[slot].as_ref()) else {
                continue;
            };
            let offset = boid.direct_offset(neighbor);
            let offset = if wraps { context.period.shortest(offset) } else { offset };
            let pair = Pair {
                boid,
                neighbor,
                other,
                profiles,
                offset,
                distance_squared,
                per_range_squared,
            };
            behavior.execute(&pair, &mut accumulator);
        }
        (accumulator, neighbors.len())
    }

    #[inline(always)]
    fn decide(
        behavior: &B,
        boid: &BoidView,
        state: &mut B::State,
        accumulator: B::Accumulator,
    ) -> VelocityResult {
        behavior.finalize(boid, state, accumulator)
    }
}
