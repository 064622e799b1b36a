//! Keeps solid boids from overlapping, as a constraint on their moved positions.
//!
//! Each pass moves every body by what its contacts ask of it, given where the last pass left the
//! others. So no order of bodies or threads can show.

use std::ops::Range;

use flockwork_core::math::at_least;
use flockwork_core::moves::{Move, Moves};
use flockwork_core::snapshot::{BoidState, BoidVectors, Snapshot};
use flockwork_core::tasks::lock;
use flockwork_core::{BoidSettings, Bounds};
use flockwork_level::{Solids, WallCollider};
use flockwork_spatial::{BLOCK, MOST_LANES, Members, prefetch, split_lengths};
use glam::{Vec3, Vec4};

use super::shift::{Bodies, FIXED, Shift, Tether};
use super::touches::Touches;
use crate::hold::Halted;
use crate::traffic::Roles;

const PASSES: usize = 4;
/// A push by less than this share of a radius is dropped, or it would keep a body from ever standing still.
const SLIGHT: f32 = 1e-3;
/// The wish of a body at a wall counts this many times, since an arch rests on the walls.
const AT_WALL: f32 = 6.0;

/// All that decides how far bodies are pushed.
pub(super) struct Crowd<'a> {
    pub snapshot: &'a Snapshot,
    pub moves: &'a Moves,
    pub touches: &'a Touches,
    pub level: &'a Solids<'a>,
    pub roles: &'a Roles,
    pub halted: &'a Halted,
}

#[derive(Default)]
pub(crate) struct OverlapSolver {
    /// The parts of [`Bodies`], of which the first is there before and after a pass.
    spheres: [Vec<Vec4>; 2],
    wishes: Vec<Vec4>,
    tethers: Vec<Tether>,
    /// Where each body ends that has been pushed.
    pub(super) pushed: BoidVectors,
}

impl OverlapSolver {
    /// Moves the bodies apart.
    pub(super) fn resolve(&mut self, crowd: &Crowd) {
        let snapshot = crowd.snapshot;
        let threads = snapshot.context.threads.for_size(snapshot.boids.len());
        self.pushed.begin(snapshot.outcomes.last());
        self.read(crowd);
        for pass in 0..PASSES {
            let [spheres, next] = &mut self.spheres;
            let bodies = Bodies { spheres, wishes: &self.wishes, tethers: &self.tethers };
            threads.for_each(
                snapshot.block_tasks().zip(snapshot.split_by_task(next)),
                |(blocks, next)| {
                    crowd.pass(
                        blocks,
                        bodies,
                        next,
                        (pass == 0, (pass + 1 == PASSES).then_some(&self.pushed)),
                    );
                },
            );
            std::mem::swap(spheres, next);
        }
    }

    /// Puts the bodies in slot order.
    fn read(&mut self, crowd: &Crowd) {
        let (Self { spheres: [spheres, next], wishes, tethers, .. }, snapshot) =
            (self, crowd.snapshot);
        let (count, threads) = (snapshot.boids.len(), &snapshot.context.threads);
        for column in [&mut *spheres, next, wishes] {
            column.resize(count + MOST_LANES, Vec4::ZERO);
            column[count..].fill(Vec4::ZERO);
        }
        tethers.resize(count + MOST_LANES, Tether::default());

        let spheres = snapshot.split_by_task(spheres).zip(snapshot.split_by_task(next));
        let outputs =
            spheres.zip(snapshot.split_by_task(wishes).zip(snapshot.split_by_task(tethers)));
        threads.for_size(count).for_each(
            snapshot.block_tasks().zip(outputs),
            |(blocks, ((spheres, next), (wishes, tethers)))| {
                let (first, mut collider) = (
                    snapshot.index.block(blocks.start).start,
                    crowd.level.collider(&snapshot.context),
                );
                let mut later = crowd.places(blocks.start);
                for block in blocks.clone() {
                    let slots = snapshot.index.block(block);
                    let (boids, own) = (&snapshot.boids[slots.clone()], later);
                    if block + 1 < blocks.end {
                        later = crowd.places(block + 1);
                    }
                    let watchers = lock(&crowd.touches.blocks[block]).watchers;
                    for ((boid, member), place) in boids.iter().zip(0..).zip(slots.start - first..)
                    {
                        let it = own[member].map(|it| crowd.move_of(it));
                        (spheres[place], wishes[place]) = crowd.body(boid, it);
                        if let Some(it) = it.filter(|_| watchers.contains(member)) {
                            tethers[place] =
                                Tether { owner: own[member], ..crowd.tether(it, &mut collider) };
                        }
                    }
                }
                next.copy_from_slice(spheres);
            },
        );
    }
}

impl<'a> Crowd<'a> {
    /// Where the moves of the members of a `block` are. It starts to fetch those, and the places of the next block.
    #[inline(always)]
    fn places(&self, block: usize) -> [Option<(u32, u16)>; BLOCK] {
        let (snapshot, mut places) = (self.snapshot, [None; BLOCK]);
        let members = |block| {
            let boids = &snapshot.boids[snapshot.index.block(block)];
            snapshot.duty(block).moving.into_iter().map(|member| (member, boids[member].entity()))
        };
        if block + 1 < snapshot.index.block_count() {
            members(block + 1).for_each(|(_, boid)| self.moves.prefetch_place(boid));
        }
        for (member, boid) in members(block) {
            places[member] = self.moves.place_of(boid).map(|[task, row]| {
                prefetch(&self.moves.tasks[task as usize], row as usize);
                (task, row as u16)
            });
        }
        places
    }

    #[inline(always)]
    fn move_of(&self, (task, row): (u32, u16)) -> &'a Move {
        &self.moves.tasks[task as usize][usize::from(row)]
    }

    #[inline(always)]
    fn settings(&self, it: &Move) -> &'a BoidSettings {
        self.snapshot.settings(it.settings as usize)
    }

    /// The sphere and the wish of a `boid`, after its move if it has one. One that the tick does not move is fixed.
    #[inline(always)]
    fn body(&self, boid: &BoidState, it: Option<&Move>) -> (Vec4, Vec4) {
        let radius = boid.radius();
        let Some(it) = it else {
            return (boid.position().extend(radius), Vec3::ZERO.extend(FIXED));
        };
        let mass = match it.entity {
            entity if self.level.is_on_link(entity) => 0.0,
            entity if self.halted.holds(entity) => FIXED,
            entity => self.roles.weight(entity) * radius * radius,
        };
        // Its length is 1, or less for a body that hardly wants to move.
        let (wish, least_speed) =
            (it.desired.unwrap_or_default(), 0.1 * self.settings(it).typical_speed());
        let is_at_wall = it.held_back.length_squared() > 1e-8 * radius * radius;
        let scale = if is_at_wall { AT_WALL } else { 1.0 } / at_least(wish.length(), least_speed);
        (it.end.position.extend(radius), (wish * scale).extend(mass))
    }

    #[inline(always)]
    fn tether(&self, it: &Move, collider: &mut WallCollider<'a>) -> Tether {
        let (context, settings, home) =
            (&self.snapshot.context, self.settings(it), it.end.position());
        let mut leeway = collider.leeway(it, settings);
        if let Bounds::Bounce { .. } = context.bounds {
            leeway.room = leeway.room.min(context.room_at(home));
        }
        let (room, rise) = (at_least(leeway.room, 0.0), f32::from(!settings.is_grounded()));
        Tether { home: home.extend(room * room), wall: leeway.wall, rise, owner: None }
    }

    /// Fills in where the bodies of some `blocks` are `next`. After the last pass, it notes those that have been `pushed`.
    fn pass(
        &self,
        blocks: Range<usize>,
        bodies: Bodies,
        next: &mut [Vec4],
        (is_first, pushed): (bool, Option<&BoidVectors>),
    ) {
        let (snapshot, index) = (self.snapshot, &self.snapshot.index);
        let mut collider = self.level.collider(&snapshot.context);
        for (block, next) in
            blocks.clone().zip(split_lengths(next, blocks.map(|it| index.block(it).len())))
        {
            let (watched, first_slot) =
                (&mut *lock(&self.touches.blocks[block]), index.block(block).start);
            if watched.packets.is_empty() {
                continue;
            }
            let strays = snapshot.context.instructions.dispatch(Shift {
                snapshot,
                bodies,
                first_slot,
                watched,
                is_first,
                next,
            });
            let tethers = &bodies.tethers[first_slot..];
            for member in Members::all(next.len()).among(strays) {
                next[member] = self
                    .restrained(&tethers[member], next[member].truncate(), &mut collider)
                    .extend(next[member].w);
            }
            let Some(pushed) = pushed else { continue };
            for member in watched.watchers {
                let (tether, mut center) = (&tethers[member], next[member].truncate());
                let (least, boid) = (SLIGHT * next[member].w, &snapshot.boids[first_slot + member]);
                let can_move =
                    (f32::MIN_POSITIVE..FIXED).contains(&bodies.wishes[first_slot + member].w);
                if can_move && center.distance_squared(tether.home.truncate()) > least * least {
                    if tether.rise == 0.0 && tether.home.w > 0.0 {
                        center = self.restrained(tether, center, &mut collider);
                    }
                    pushed.set(boid.entity(), center, 0);
                }
            }
        }
    }

    /// Where the level lets a body with this `tether` end that is pushed to `center`.
    #[inline(always)]
    fn restrained(
        &self,
        tether: &Tether,
        mut center: Vec3,
        collider: &mut WallCollider<'a>,
    ) -> Vec3 {
        let (Some(owner), context) = (tether.owner, &self.snapshot.context) else { return center };
        // A body that is pushed against the edge stays there. Reflected, it would land in the crowd.
        if let Bounds::Bounce { min, max, .. } = context.bounds {
            center = Vec3::select(context.space.axes(), center.max(min).min(max), center);
        }
        let it = self.move_of(owner);
        collider.pushed(it, self.settings(it), center)
    }
}
