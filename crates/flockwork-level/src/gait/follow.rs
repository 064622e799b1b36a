//! Keeps the gaits up to date, with one boid in each lane.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_core::moves::Moves;
use flockwork_core::snapshot::{LaneVectors, Snapshot, lanes_of};
use flockwork_core::tasks::{CHUNK, chunks};
use flockwork_core::{Boid, BoidId, Heading, Stage, TickStats, Velocity};
use flockwork_spatial::{Kernel, Lanes, MOST_LANES, WideBool, WideFloat, WideVec3};
use glam::Vec4;

use super::component::Gait;

/// The default stride, in radii. A starling then beats its wings eleven times a second.
const STRIDE: f32 = 6.0;
/// A flier glides once it sinks at this share of its cruise speed, and beats twice as fast when it climbs as quickly.
const GLIDE: f32 = 0.15;

/// The boids that this tick has left in the air, or on a link.
#[derive(Resource, Default)]
pub(crate) struct Adrift(EntityHashSet);

pub(crate) fn note_adrift(moves: Res<Moves>, mut adrift: ResMut<Adrift>) {
    adrift.0.clear();
    adrift.0.extend(moves.tasks.iter().flatten().filter(|it| it.is_adrift).map(|it| it.entity));
}

type Animated<'a> = (Entity, &'a BoidId, &'a Velocity, &'a Heading, &'a mut Gait);

pub(crate) fn follow_gaits(
    mut boids: Query<Animated<'static>, With<Boid>>,
    (snapshot, adrift): (Res<Snapshot>, Res<Adrift>),
    mut stats: ResMut<TickStats>,
) {
    let (start, snapshot, adrift, mut tasks) = (Instant::now(), &*snapshot, &adrift.0, Vec::new());
    for (entities, ids, velocities, headings, gaits) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let who = entities.chunks(CHUNK).zip(ids.chunks(CHUNK));
        let motions = velocities.chunks(CHUNK).zip(headings.chunks(CHUNK));
        tasks.extend(who.zip(motions).zip(chunks(gaits)).map(
            |(((entities, ids), (velocities, headings)), gaits)| TablePart {
                snapshot,
                adrift,
                entities,
                ids,
                velocities,
                headings,
                gaits,
            },
        ));
    }
    let threads = snapshot.context.threads.for_size(snapshot.boids.len());
    threads.for_each(tasks.into_iter(), |part| snapshot.context.instructions.dispatch(part));
    stats.add_duration(Stage::Integrate, start.elapsed());
}

/// Part of one table. All its slices have one length.
struct TablePart<'a> {
    snapshot: &'a Snapshot,
    adrift: &'a EntityHashSet,
    entities: &'a [Entity],
    ids: &'a [BoidId],
    velocities: &'a [Velocity],
    headings: &'a [Heading],
    gaits: &'a mut [Gait],
}

impl Kernel for TablePart<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let context = &self.snapshot.context;
        let (mut rows, mut paces) = ([[Vec4::ZERO; 3]; MOST_LANES], [[1.0; 2]; MOST_LANES]);
        for first in (0..self.entities.len()).step_by(L::COUNT) {
            let (mut lanes, mut in_plane, mut adrift) = (0, 0, 0);
            for (lane, row) in (first..self.entities.len()).take(L::COUNT).enumerate() {
                let (boid, gait) = (self.entities[row], &mut self.gaits[row]);
                let Some((_, settings)) = self.snapshot.steered(boid) else { continue };
                if gait.tempo == 0.0 {
                    *gait = gait.started(context.seed, self.ids[row]);
                }
                rows[lane] = [
                    self.velocities[row].0.extend(gait.speed),
                    self.headings[row].0.extend(gait.phase),
                    gait.heading.extend(gait.tempo),
                ];
                let stride = gait.stride.filter(|&it| it > 0.0);
                paces[lane] =
                    [stride.unwrap_or(STRIDE * settings.radius()), settings.typical_speed()];
                lanes |= 1 << lane;
                in_plane |= u32::from(settings.space().is_planar()) << lane;
                adrift |= u32::from(!self.adrift.is_empty() && self.adrift.contains(&boid)) << lane;
            }
            let (velocity, last_speed) = WideVec3::<L>::with_fourth(|lane| rows[lane][0]);
            let (heading, phase) = WideVec3::with_fourth(|lane| rows[lane][1]);
            let (last_heading, tempo) = WideVec3::with_fourth(|lane| rows[lane][2]);
            let (stride, cruise) = (
                WideFloat::from_fn(|lane| paces[lane][0]),
                WideFloat::from_fn(|lane| paces[lane][1]),
            );

            let (speed, in_plane) = (velocity.length(), WideBool::from_bits(in_plane));
            let is_grounded =
                in_plane & WideBool::from_bits(!adrift) | !in_plane & speed.cmpeq(0.0);
            let effort = cruise + velocity.y * GLIDE.recip();
            let glides = !in_plane & !is_grounded & effort.cmple(0.0);
            let gliding = cruise.or_zero_unless(!phase.cmpeq(0.0));
            let flying = glides.select(gliding, effort.min(2.0 * cruise) * tempo);
            let pace = is_grounded.select(speed, flying.or_zero_unless(!in_plane));
            let phase = phase + pace * context.dt / stride;
            let phase = fraction(phase).or_zero_unless(!(glides & phase.cmpge(1.0)));

            let (up, has_past) = (context.space.up(), !last_heading.is_zero());
            let ahead = last_heading.dot(heading) - last_heading.dot(up) * heading.dot(up);
            let turn =
                angle(last_heading.cross(heading).dot(up), has_past.select(ahead, 1.0.into()));
            let (mut rates, mut state) = (LaneVectors::default(), LaneVectors::default());
            let changes = WideVec3::new(turn, speed - last_speed, turn) * context.dt.recip();
            rates.store(has_past.select(changes, WideVec3::zero()));
            state.store(WideVec3::new(speed, phase, phase));
            for lane in lanes_of(lanes) {
                let gait = &mut self.gaits[first + lane];
                (gait.turn_rate, gait.acceleration) = (rates.get(lane).x, rates.get(lane).y);
                (gait.speed, gait.phase) = (state.get(lane).x, state.get(lane).y);
                gait.heading = self.headings[first + lane].0;
                gait.is_grounded = is_grounded.to_bits() >> lane & 1 != 0;
            }
        }
    }
}

/// What is left of a `phase` after its whole cycles, or 0 if it is too large to tell.
#[inline(always)]
fn fraction<L: Lanes>(phase: WideFloat<L>) -> WideFloat<L> {
    let rest = phase - phase.floor();
    rest.or_zero_unless(rest.cmplt(1.0))
}

/// `atan2`, by its series for the small turn that nearly every tick makes.
#[inline(always)]
fn angle<L: Lanes>(aside: WideFloat<L>, ahead: WideFloat<L>) -> WideFloat<L> {
    let (tangent, is_wide) = (aside / ahead, aside.abs().cmpge(0.2 * ahead));
    let small = tangent * (1.0 - tangent * tangent * (1.0 / 3.0 - tangent * tangent * 0.2));
    if !is_wide.any() {
        return small;
    }
    let mut angles = [0.0; MOST_LANES];
    small.store(&mut angles);
    for lane in lanes_of(is_wide.to_bits()) {
        angles[lane] = libm::atan2f(aside.lane(lane), ahead.lane(lane));
    }
    WideFloat::load(&angles)
}
