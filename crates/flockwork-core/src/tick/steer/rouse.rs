//! Decides which of the sleepers are steered in this tick.
//!
//! Sleepers stay in the index, so that others find them in the one search.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::*;
use flockwork_spatial::{
    BlockSearch, Groups, Kernel, LaneVectors, Lanes, Members, Pairs, Request, Scratch, Sight,
    Subset, WideFloat, split_lengths,
};
use glam::Vec3;

use crate::runner::{Circumstances, RunnerPass};
use crate::snapshot::{BoidState, Duty, Snapshot, Spared};

/// Bodies are near each other within this multiple of the distance at which they touch.
const NEAR: f32 = 1.3;
/// A sleeper is steered after this many seconds whatever happens, since nothing tells it that a neighbor has gone.
const NAP: f32 = 1.0;
/// For that, sleepers take turns by cubes that are this many radii wide.
const RADII_PER_CUBE: f32 = 32.0;

/// How near a boid that is awake has to come to rouse a sleeper.
#[derive(Clone, Copy)]
struct Alertness {
    /// It is negative for a boid that needs no rousing.
    range: f32,
    /// 1 if the other's body and step add to that, and otherwise 0.
    heeds_bodies: f32,
}

impl Alertness {
    const NONE: Self = Self { range: -1.0, heeds_bodies: 0.0 };
}

/// What the components and the rules say about the members of a block.
#[derive(Clone, Copy, Default)]
struct Roll {
    /// They are as they fell asleep, and so rouse nobody.
    asleep: Members,
    /// Of those, the ones for which nothing has changed.
    undisturbed: Members,
    coasting: Members,
    /// The most of each number among the undisturbed.
    range: f32,
    heeds_bodies: f32,
}

/// The memory that sleepers are roused with.
#[derive(Default)]
pub(crate) struct Rouser {
    rolls: Vec<Roll>,
    by_slot: Vec<Alertness>,
    undisturbed: Subset,
    are_roused: Vec<AtomicBool>,
    searches: Scratch<BlockSearch>,
}

impl Rouser {
    /// Fills in the `duties` of all blocks, and takes those that are steered after all off the list of the spared.
    pub fn assign(&mut self, world: &World, passes: &[RunnerPass], duties: &mut Vec<Duty>) {
        let snapshot: &Snapshot = world.resource();
        let (index, count) = (&snapshot.index, snapshot.boids.len());
        self.rolls.resize(index.block_count(), Roll::default());
        self.by_slot.resize(count, Alertness::NONE);
        self.are_roused.resize_with(count, AtomicBool::default);

        let rolls = split_lengths(&mut self.rolls, snapshot.block_tasks().map(|it| it.len()));
        let tasks =
            snapshot.block_tasks().zip(rolls).zip(snapshot.split_by_task(&mut self.by_slot));
        snapshot.context.threads.for_size(count / 8).for_each(tasks, |((blocks, rolls), all)| {
            let mut caller = Caller { world, snapshot, passes, last: None };
            let each = split_lengths(all, blocks.clone().map(|block| index.block(block).len()));
            for ((block, roll), alertness) in blocks.zip(rolls).zip(each) {
                *roll = caller.call(block, alertness);
            }
        });
        if self.rolls.iter().any(|roll| !roll.undisturbed.is_empty()) {
            self.rouse_near_the_waking(snapshot);
        }

        duties.extend(self.rolls.iter().enumerate().map(|(block, roll)| {
            let (slots, mut resting) = (index.block(block), Members::NONE);
            for (member, is_roused) in self.are_roused[slots.clone()].iter_mut().enumerate() {
                resting.insert_if(member, !std::mem::take(is_roused.get_mut()));
            }
            let moving = Members::all(slots.len()).without(roll.undisturbed.and(resting));
            for member in roll.asleep.and(moving) {
                snapshot.roster.recall(snapshot.boids[slots.start + member].entity());
            }
            Duty { steered: moving.without(roll.coasting), moving, asleep: roll.asleep }
        }));
    }

    fn rouse_near_the_waking(&mut self, snapshot: &Snapshot) {
        let Self { rolls, by_slot, undisturbed, are_roused, searches } = self;
        let (index, dt) = (&snapshot.index, snapshot.context.dt);
        undisturbed.rebuild(index, |slot| by_slot[slot].range >= 0.0);
        let most = |number: fn(&Roll) -> f32| rolls.iter().map(number).fold(0.0, f32::max);
        let (range, heeds_bodies) = (most(|it| it.range), most(|it| it.heeds_bodies));

        let threads = snapshot.context.threads.for_size(snapshot.boids.len() / 8);
        threads.for_each_with(searches, snapshot.block_tasks(), |search, blocks| {
            for block in blocks {
                let (boids, groups) = (&snapshot.boids[index.block(block)], Groups::ALL);
                let awake = Members::all(boids.len()).without(rolls[block].asleep);
                let Some(widest) = awake.map(|it| bulk(&boids[it], dt)).reduce(f32::max) else {
                    continue;
                };
                let mut requests = [Request::new(&groups, Some(undisturbed))];
                requests[0].add_all(awake, Sight::new(range + heeds_bodies * widest));
                search.begin(index, block, &requests);
                let lanes = index.instructions().lanes();
                for first in
                    (0..boids.len()).step_by(lanes).filter(|&it| awake.lanes(it, lanes) != 0)
                {
                    search.search_packet(index, &requests, first, &LaneVectors::splat(Vec3::X));
                    let (boids, pairs) = (&boids[first..], search.pairs(0));
                    index.instructions().dispatch(Rouse { boids, pairs, by_slot, are_roused, dt });
                }
            }
        });
    }
}

/// How far from its center a boid may come near another body in this tick.
#[inline(always)]
fn bulk(boid: &BoidState, dt: f32) -> f32 {
    NEAR * boid.radius() + dt * boid.speed()
}

/// Calls the roll of one block after another.
struct Caller<'a> {
    world: &'a World,
    snapshot: &'a Snapshot,
    passes: &'a [RunnerPass<'a>],
    /// The last profile, with its key and its alertness if it can sleep.
    last: Option<(u32, Option<(u32, Alertness)>)>,
}

impl Caller<'_> {
    fn call(&mut self, block: usize, alertness: &mut [Alertness]) -> Roll {
        let Snapshot { index, boids, roster, context, .. } = self.snapshot;
        let (mut roll, nap) = (Roll::default(), (NAP / context.dt).clamp(1.0, 64.0) as u32);
        for (member, (boid, alertness)) in
            boids[index.block(block)].iter().zip(alertness).enumerate()
        {
            *alertness = Alertness::NONE;
            let key = match roster.spared(boid.entity()) {
                Some((Spared::Sleeps(key), _)) => key,
                other => {
                    roll.coasting.insert_if(member, other.is_some());
                    continue;
                }
            };
            roll.asleep.insert(member);
            if let Some((_, own)) = self.of_profile(boid.profile).filter(|now| now.0 == key)
                && !context
                    .beat_at(boid.position(), RADII_PER_CUBE * boid.radius(), [1, 7, 19])
                    .is_multiple_of(nap)
                && !roster.commotions.iter().any(|&it| is_near(boid, own, it))
            {
                roll.undisturbed.insert(member);
                (roll.range, roll.heeds_bodies) =
                    (roll.range.max(own.range), roll.heeds_bodies.max(own.heeds_bodies));
                *alertness = own;
            }
        }
        roll
    }

    #[inline(always)]
    fn of_profile(&mut self, profile: u32) -> Option<(u32, Alertness)> {
        if self.last.is_none_or(|last| last.0 != profile) {
            let (settings, now) = (
                self.snapshot.settings(profile as usize),
                Circumstances::of(self.world, self.snapshot, self.passes, profile as usize),
            );
            let heeds_bodies = f32::from(settings.is_hard());
            let alertness = |range: f32| Alertness {
                range: range.max(heeds_bodies * NEAR * settings.radius()),
                heeds_bodies,
            };
            self.last = Some((profile, now.map(|it| (it.key, alertness(it.range)))));
        }
        self.last?.1
    }
}

/// Whether a sleeper may feel what moves in a box.
fn is_near(boid: &BoidState, alertness: Alertness, (min, max): (Vec3, Vec3)) -> bool {
    let reach = 2.0 * boid.radius() + alertness.heeds_bodies * alertness.range;
    (boid.position().cmpge(min - reach) & boid.position().cmple(max + reach)).all()
}

/// Marks those sleepers among the `pairs` that the first of the `boids` are near enough to.
struct Rouse<'a> {
    boids: &'a [BoidState],
    pairs: Pairs<'a>,
    by_slot: &'a [Alertness],
    are_roused: &'a [AtomicBool],
    dt: f32,
}

impl Kernel for Rouse<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { boids, pairs, by_slot, are_roused, dt } = self;
        let bulks = WideFloat::<L>::from_fn(|lane| boids.get(lane).map_or(0.0, |it| bulk(it, dt)));
        for pair in pairs.iter::<L>() {
            let Alertness { range, heeds_bodies } = by_slot[pair.slot()];
            let reach = range + bulks * heeds_bodies;
            if (pair.seen() & pair.distance_squared().cmple(reach * reach)).any() {
                are_roused[pair.slot()].store(true, Relaxed);
            }
        }
    }
}
