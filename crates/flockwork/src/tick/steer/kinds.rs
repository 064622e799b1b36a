//! What differs between the kinds of behavior.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;
use flockwork_spatial::Neighbors;
use glam::Vec3;

use crate::behavior::{
    Behavior, BoidView, NeighborBehavior, NeighborData, Pair, SimpleBehavior, VelocityResult,
};
use crate::tick::{CHUNK, Snapshot};
use crate::{BoidSettings, Perception};

type State<K> = <<K as Kind>::Behavior as Behavior>::State;

pub(crate) trait Kind: Default + Send + Sync + 'static {
    type Behavior: Behavior;

    /// The behavior's default neighbors, if it needs any.
    fn query(_: &Self::Behavior, _: &BoidSettings) -> Option<Perception> {
        None
    }

    /// Reads what the behavior needs from the world, once per tick in which it is used.
    fn prepare(&mut self, _: &World, _: &Snapshot) {}

    /// By slot, which boids can be neighbors, unless all can.
    fn among(&self) -> Option<&[bool]> {
        None
    }

    fn evaluate(
        &self,
        behavior: &Self::Behavior,
        boid: &BoidView,
        state: &mut State<Self>,
        neighbors: Neighbors,
        snapshot: &Snapshot,
    ) -> VelocityResult;
}

pub(crate) struct Simple<B>(PhantomData<B>);

impl<B> Default for Simple<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: SimpleBehavior> Kind for Simple<B> {
    type Behavior = B;

    #[inline]
    fn evaluate(
        &self,
        behavior: &B,
        boid: &BoidView,
        state: &mut B::State,
        _: Neighbors,
        _: &Snapshot,
    ) -> VelocityResult {
        behavior.steer(boid, state)
    }
}

pub(crate) struct Neighborly<B: NeighborBehavior> {
    /// By slot. Empty if the behavior reads no component.
    others: Vec<Option<<B::Other as NeighborData>::Value>>,
    /// By slot. Empty if no boid lacks the component.
    present: Vec<bool>,
}

impl<B: NeighborBehavior> Default for Neighborly<B> {
    fn default() -> Self {
        Self { others: Vec::new(), present: Vec::new() }
    }
}

impl<B: NeighborBehavior> Kind for Neighborly<B> {
    type Behavior = B;

    #[inline]
    fn query(behavior: &B, settings: &BoidSettings) -> Option<Perception> {
        Some(behavior.query(settings))
    }

    fn prepare(&mut self, world: &World, snapshot: &Snapshot) {
        if B::Other::NOTHING.is_some() {
            return;
        }
        self.others.resize(snapshot.boids.len(), None);
        self.present.resize(snapshot.boids.len(), false);
        let outputs = self.others.chunks_mut(CHUNK).zip(self.present.chunks_mut(CHUNK));
        snapshot.frame.threads.for_each(
            snapshot.boids.chunks(CHUNK).zip(outputs),
            |(boids, (others, present))| {
                for ((boid, other), present) in boids.iter().zip(others).zip(present) {
                    *other = B::Other::read(world, boid.entity()).cloned();
                    *present = other.is_some();
                }
            },
        );
        if !self.present.contains(&false) {
            self.present.clear();
        }
    }

    fn among(&self) -> Option<&[bool]> {
        (!self.present.is_empty()).then_some(&self.present)
    }

    #[inline(always)]
    fn evaluate(
        &self,
        behavior: &B,
        boid: &BoidView,
        state: &mut B::State,
        neighbors: Neighbors,
        snapshot: &Snapshot,
    ) -> VelocityResult {
        let accumulator = if neighbors.wraps() {
            self.accumulate(behavior, boid, neighbors, snapshot, |offset| {
                snapshot.frame.period.shortest(offset)
            })
        } else {
            self.accumulate(behavior, boid, neighbors, snapshot, |offset| offset)
        };
        behavior.finalize(boid, state, accumulator)
    }
}

impl<B: NeighborBehavior> Neighborly<B> {
    #[inline(always)]
    fn accumulate(
        &self,
        behavior: &B,
        boid: &BoidView,
        neighbors: Neighbors,
        snapshot: &Snapshot,
        shortest: impl Fn(Vec3) -> Vec3,
    ) -> B::Accumulator {
        let (boids, profiles) = (&snapshot.boids[..], &snapshot.profiles[..]);
        let per_range_squared = 1.0 / (boid.range() * boid.range());
        let mut accumulator = behavior.init(boid);
        for (slot, distance_squared) in neighbors.iter() {
            let Some(other) = B::Other::NOTHING.or_else(|| self.others[slot].as_ref()) else {
                continue;
            };
            let neighbor = &boids[slot];
            let offset = shortest(boid.direct_offset(neighbor));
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
        accumulator
    }
}
