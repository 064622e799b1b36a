//! Following a route between two looks at it, with one boid in each lane.
//!
//! Most ticks of a boid that navigates only keep it heading for a point. They need only its [`Coast`], and change nothing.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use flockwork_core::plane::{from_plane, plane_of, to_plane};
use flockwork_core::runner::{BehaviorKind, Call, LaneStates, SortedPairs, Wishes};
use flockwork_core::snapshot::{Snapshot, lanes_of};
use flockwork_core::steering::SimpleBehavior;
use flockwork_core::tasks::CHUNK;
use flockwork_core::wide::{Boids, Lanes, WideResult, WideVec3, WideView};
use flockwork_core::{Asleep, BoidSettings, Position, RuleState, WideSighting};
use flockwork_spatial::{Kernel, WideInt, prefetch};
use glam::Vec2;

use super::arrival::{stop_radii, straight_to};
use super::coasts::{Bearings, Coast, Coasts, Each};
use super::navigate::Navigate;
use super::navigate_state::NavigateState;
use crate::models::Flat;

/// A boid that has its target in sight does not coast within this many radii of where it starts to arrive.
const NEAR: f32 = 8.0;

type Changes<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static RuleState<Navigate>),
    (Changed<RuleState<Navigate>>, Allow<Disabled>),
>;

/// Brings the coasts up to date with the states.
pub(crate) fn note_coasts(changes: Changes, snapshot: Res<Snapshot>, mut coasts: ResMut<Coasts>) {
    let (context, space) = (&snapshot.context, plane_of(snapshot.context.space));
    let wrapped =
        |place: Vec2| to_plane(space, context.wrap(from_plane(space, place).into()).into());
    let of_state = |boid: Entity, state: &NavigateState| {
        let (plan, arrival) = (state.plan.as_ref()?, &state.arrival);
        let is_on_its_way =
            !arrival.has_arrived() && arrival.last_arrival.is_none() && arrival.remaining > 0.0;
        let shortfall = || {
            let [was, place] = [plan.target_was, plan.destination.place.truncate()]
                .map(|it| from_plane(space, it));
            (to_plane(space, context.offset(was, place)), Vec2::ZERO)
        };
        let rest = [state.arrival.steady_turn().unwrap_or(Vec2::X), wrapped(plan.target_was)];
        let aim = plan
            .corner()
            .map_or_else(shortfall, |(corner, offset)| (wrapped(corner), offset))
            .into();
        Some(Coast {
            aim,
            rest,
            boid: Some(boid),
            until: state.coasts_until,
            on_its_way: is_on_its_way.then(|| (arrival.remaining, arrival.delay.defers())),
            target: plan.destination.target,
        })
    };
    for (boid, states) in &changes {
        let (index, coast) =
            (boid.index_u32() as usize, states.iter().next().and_then(|it| of_state(boid, it)));
        if index >= coasts.0.len() {
            coasts.0.resize(index + 1, Coast::NONE);
        }
        coasts.0[index] = coast.unwrap_or(Coast::NONE);
    }
}

/// Keeps [`NavigateState::remaining_distance`] true for the boids that coast. No rule reads that, so it counts as no change.
pub(crate) fn note_progress(
    mut boids: Query<(&Position, &mut RuleState<Navigate>), Without<Asleep>>,
    snapshot: Res<Snapshot>,
) {
    /// The states are large, so each is fetched this long before its turn.
    const ROWS_AHEAD: usize = 8;
    /// So many boids cost as much here as one does in a stage.
    const LIGHTER: usize = 8;
    let context = &snapshot.context;
    for (positions, mut states) in boids.contiguous_iter_mut().into_iter().flatten() {
        let tasks = positions.chunks(CHUNK).zip(states.bypass_change_detection().chunks_mut(CHUNK));
        context.threads.for_size(positions.len() / LIGHTER).for_each(
            tasks,
            |(positions, states)| {
                for (row, position) in positions.iter().enumerate() {
                    prefetch(states, row + ROWS_AHEAD);
                    for NavigateState { progress, .. } in states[row].iter_mut() {
                        progress.since = context.offset(progress.from, position.0);
                    }
                }
            },
        );
    }
}

/// Runs [`Navigate`]: together for the boids that coast, and one after another for the rest.
#[derive(Default)]
pub(crate) struct NavigateKind;

impl BehaviorKind for NavigateKind {
    type Behavior = Navigate;
    const COASTS: bool = true;

    fn are_equal(one: &Navigate, other: &Navigate) -> bool {
        one == other
    }

    fn coast(&self, call: &Call<Navigate>, column: &mut Wishes) -> u32 {
        let (coasts, tick) =
            (call.boids.world.resource::<Coasts>(), call.boids.context.clock.tick());
        call.packet
            .later_boids()
            .iter()
            .for_each(|boid| prefetch(&coasts.0, boid.entity().index_u32() as usize));
        let (each, lanes) = coasts.of(call.boids);
        let lanes = lanes_of(lanes)
            .fold(0, |lanes, lane| lanes | u32::from(tick < each[lane].until) << lane);
        if lanes == 0 || !call.behavior.lets_coast() {
            return 0;
        }
        call.boids.context.instructions.dispatch(Follow { call, each: &(each, lanes), column })
    }

    fn steer(
        &self,
        call: &Call<Navigate>,
        mut states: LaneStates<Navigate>,
        _: &mut SortedPairs,
        column: &mut Wishes,
    ) -> usize {
        for lane in lanes_of(call.boids.lanes) {
            call.decide(lane, &mut states, column, |boid, state| call.behavior.steer(boid, state));
        }
        0
    }
}

/// Stores the wishes of those lanes that can go on as they did, and returns them.
struct Follow<'a> {
    call: &'a Call<'a, Navigate>,
    each: &'a Each<'a>,
    column: &'a mut Wishes,
}

impl Kernel for Follow<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u32 {
        let Self { call, each, column } = self;
        let boids = &call.wide::<L>();
        let (bearings, target) = (Bearings::new(boids, each), sight(call.behavior, boids, each));
        let (has_corner, typical) =
            (bearings.has_corner, boids.setting(BoidSettings::typical_speed));
        let offset = has_corner.select(bearings.corner, target.offset + bearings.shortfall);
        let (distance, stop_radius) =
            (offset.length(), stop_radii(call.behavior.stop_radius, boids));
        let is_current = has_corner.select(
            offset.dot(bearings.approach).cmpgt(0.0) & distance.cmpgt(0.5 * boids.radius()),
            distance.cmpgt(2.0 * stop_radius + (1.0 + NEAR) * boids.radius()),
        );
        let lanes = bearings.lanes & target.is_seen & is_current;

        // A long step must not carry the boid past what it heads for.
        let (way, frame) =
            (offset * distance.recip(), has_corner.select(WideVec3::zero(), target.velocity));
        let top_speed = (typical * boids.setting(|it| f32::from(!it.stands)))
            .min(distance / boids.dt() + frame.length());
        let mut wish = way * top_speed;
        if (lanes & !has_corner).any() {
            let straight = straight_to(boids, offset, frame, stop_radius);
            wish = has_corner.select(wish, straight * (top_speed / straight.length()).min(1.0));
        }
        let Flat { x: ahead, y: aside } = bearings.turn;
        let deviates = lanes & !(ahead.cmpeq(1.0) & aside.cmpeq(0.0));
        if deviates.any() {
            let left = WideVec3::splat(plane_of(boids.space()).up()).cross(way);
            wish = deviates.select(
                frame + (way * ahead + left * aside) * (wish - frame).length().min(typical),
                wish,
            );
        }

        let coasting = Call { boids: Boids { lanes: lanes.to_bits(), ..call.boids }, ..*call };
        coasting.store(WideResult::velocity(wish, target.strength), column);
        lanes.to_bits()
    }
}

/// The target that each lane is bound for.
#[inline(always)]
fn sight<L: Lanes>(rule: &Navigate, boids: &WideView<L>, (each, lanes): &Each) -> WideSighting<L> {
    let (numbers, mut rest, mut all) =
        (WideInt::<L>::from_fn(|lane| each[lane].target), *lanes, WideSighting::none());
    while let Some(lane) = lanes_of(rest).next() {
        let are_bound = numbers.cmpeq(each[lane].target);
        if let Some(target) = rule.target.get(each[lane].target as usize) {
            all = are_bound.select(target.sighted_by_all(boids, f32::INFINITY), all);
        }
        rest &= !are_bound.to_bits();
    }
    all
}
