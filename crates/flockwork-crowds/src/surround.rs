use bevy_ecs::prelude::*;
use flockwork_core::maneuvers::{idle, lag, require_stopping};
use flockwork_core::snapshot::{LaneVectors, lanes_of};
use flockwork_core::steering::{Behavior, SleepKey, priority};
use flockwork_core::wide::*;
use flockwork_core::{
    BoidSettings, Perception, RuleState, SettingError, Targets, WideSighting, check, setters,
    sleep_key,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::errands::{Bearings, Leader, any_navigator};

/// The horde: closes in on the nearest target, flows around those ahead, and encloses it.
///
/// A boid that is blocked moves sideways. If that gets it no nearer it loses patience and waits, until
/// a gap opens. The behavior includes its own separation, at a quarter more than the bodies' width,
/// and is meant for [solid](flockwork_core::Body::solid) boids. The desires are the target's strength, and the
/// default weight is 1. It cannot be used with a minimum speed.
///
/// A boid that also [navigates](crate::Navigate) to the target takes that way while the target is hidden. This
/// rule then does the steering for both, at a priority of one above [`priority::GOALS`].
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let player = world.spawn(Position(glam::Vec3::ZERO)).id();
/// world.spawn((Flock::default(), Body::new(0.5).with_solid(true), Rule::new(Surround::new(player).with_ring(2.5))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Surround {
    /// What to enclose.
    pub target: Targets,
    /// How far from it the front row stands, from center to center. Five body radii by default.
    pub ring: Option<f32>,
    /// How many seconds a boid tries to get around the crowd before it starts to slow, and how many
    /// more until it stands. 2 by default.
    #[serde(default = "default_patience")]
    pub patience: f32,
    /// Whether any boid in the world navigates.
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    may_be_guided: bool,
}

fn default_patience() -> f32 {
    2.0
}

/// Neighbors start to count at this multiple of the distance at which they touch.
const ELBOW_ROOM: f32 = 1.25;
/// Within a body's width of the ring, a boid heeds only this share of being blocked. So it gets into a gap of the front row.
const AT_THE_FRONT: f32 = 0.25;

impl Surround {
    /// Surrounds `target`.
    pub fn new(target: impl Into<Targets>) -> Self {
        Self {
            target: target.into(),
            ring: None,
            patience: default_patience(),
            may_be_guided: false,
        }
    }

    setters! {
        with_ring => ring: Some(f32),
        with_patience => patience: f32,
    }

    /// The nearest target of each boid, or the one that it navigates to, and the lanes that do that. While such a target is hidden,
    /// it counts as lying far along the way.
    #[inline(always)]
    fn sight<L: Lanes>(&self, boids: &WideView<L>) -> (WideSighting<L>, WideBool<L>) {
        let (mut sighting, mut is_guided) =
            (self.target.nearest_to_all(boids), WideBool::splat(false));
        if !self.may_be_guided {
            return (sighting, is_guided);
        }
        let bearings = Bearings::of(boids);
        for target in self.target.iter() {
            let next = if self.target.len() == 1 {
                sighting
            } else {
                target.sighted_by_all(boids, f32::INFINITY)
            };
            // The target has moved on since the boid last looked for its way.
            let moved =
                boids.singly().context.period.shortest_wide(next.offset - bearings.target).length();
            let is_same =
                moved.cmple(2.0 * boids.radius() + 64.0 * boids.dt() * next.velocity.length());
            let is_bound = bearings.lanes & !is_guided & next.is_seen & is_same;
            (sighting, is_guided) = (is_bound.select(next, sighting), is_guided | is_bound);
        }
        let beyond = self.ring(boids) + boids.perception_range();
        let hidden =
            (bearings.corner + bearings.corner.normalize_or_zero() * beyond, WideVec3::zero());
        (sighting.offset, sighting.velocity) =
            (is_guided & bearings.has_corner).select(hidden, (sighting.offset, sighting.velocity));
        (sighting, is_guided)
    }

    #[inline(always)]
    fn ring<L: Lanes>(&self, boids: &WideView<L>) -> WideFloat<L> {
        if let Some(ring) = self.ring { ring.into() } else { 5.0 * boids.radius() }
    }
}

pub(crate) fn lead(boids: Query<(), With<RuleState<Surround>>>, mut leader: ResMut<Leader>) {
    leader.0 = (!boids.is_empty()).then_some(is_surrounding);
}

/// Whether this behavior has steered `boid` in the last tick.
fn is_surrounding(world: &World, boid: Entity) -> bool {
    world.get::<RuleState<Surround>>(boid).is_some_and(|it| it.iter().next().is_some())
}

/// What [`Surround`] remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SurroundState {
    /// The axis that the boid circles the target about, so that it keeps to one side.
    axis: Vec3,
    /// The distance to the target when it last changed much, and the seconds since.
    distance: f32,
    wait: f32,
}

impl Behavior for Surround {
    const NAME: &str = "surround";
    const SLEEP_KEY: Option<SleepKey<Self>> = Some(sleep_key);
    type State = SurroundState;

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
        self.may_be_guided = any_navigator(world);
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        self.target.validate("target")?;
        check::not_negative("ring", self.ring)
            .and(check::positive("patience", self.patience))
            .and(require_stopping(boid))
    }
}

/// The nearest target of each boid: the unit vector to it, its distance, its velocity and its
/// strength, which is NaN if there is none.
type Goal<L> = (WideVec3<L>, WideFloat<L>, WideVec3<L>, WideFloat<L>);

impl WideBehavior for Surround {
    /// The goal, the push from the neighbors, how much they block, and 1 for a boid that navigates.
    type Accumulator<L: Lanes> = (Goal<L>, WideVec3<L>, WideFloat<L>, WideFloat<L>);
    type Other = ();

    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        let mut touch = Perception::new(ELBOW_ROOM * 2.0 * boid.radius());
        touch.sees.clone_from(&boid.perception().sees);
        touch
    }

    #[inline(always)]
    fn init<L: Lanes>(&self, boids: &WideView<L>) -> Self::Accumulator<L> {
        let (WideSighting { is_seen, offset, velocity, strength, .. }, is_guided) =
            self.sight(boids);
        let goal = (
            offset.normalize_or(boids.heading()),
            offset.length(),
            velocity,
            is_seen.select(strength, f32::NAN.into()),
        );
        (goal, WideVec3::zero(), WideFloat::zero(), WideFloat::splat(1.0).or_zero_unless(is_guided))
    }

    #[inline(always)]
    fn execute<L: Lanes>(
        &self,
        pair: &WidePair<L>,
        (goal, push, blocked, _): &mut Self::Accumulator<L>,
    ) {
        let (direction, width) =
            (pair.direction(), pair.boids().radius() + pair.neighbor().radius());
        let nearness =
            ((ELBOW_ROOM - pair.distance() / width) * (1.0 / (ELBOW_ROOM - 1.0))).clamp(0.0, 1.0);
        *push -= direction * nearness;
        // This is not taken from the push, which cancels inside a crowd.
        *blocked += nearness * direction.dot(goal.0).max(0.0);
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        states: &mut [SurroundState],
        (goal, push, blocked, guided): Self::Accumulator<L>,
    ) -> WideResult<L> {
        let (goal, distance, velocity, strength) = goal;
        let push =
            WideVec3 { y: push.y * boids.setting(|it| f32::from(!it.is_grounded())), ..push };
        let (has_target, blocked) = (strength.cmpeq(strength), blocked.min(1.0));
        let (radius, max_speed) = (boids.radius(), boids.setting(BoidSettings::max_speed));
        let beyond = distance - self.ring(boids);
        // A softer pull leaves gaps in the front row, and lets the crowd press it into the ring.
        let softness = beyond.cmpgt(0.0).select(WideFloat::splat(1.0), 0.5.into());
        let pull = (beyond / (softness * max_speed * boids.setting(lag))).clamp(-1.0, 1.0);

        let before = WideFloat::from_fn(|lane| states[lane].distance);
        let wait = WideFloat::from_fn(|lane| states[lane].wait) + boids.dt();
        let has_moved = (distance - before).abs().cmpgt(radius);
        let (noted, wait) = has_moved.select((distance, WideFloat::zero()), (before, wait));
        let patience = (2.0 - wait / self.patience).clamp(0.0, 1.0);
        let is_outside = beyond.cmpge(radius);
        let axis = circling_axis(boids, states, is_outside, goal, push);
        let side = is_outside.select(axis.cross(goal).normalize_or_zero(), WideVec3::zero());
        let (mut axes, mut numbers) = (LaneVectors::default(), LaneVectors::default());
        axes.store(axis);
        numbers.store(WideVec3::new(noted, wait, wait));
        for lane in lanes_of(has_target.to_bits()) {
            states[lane] = SurroundState {
                axis: axes.get(lane),
                distance: numbers.get(lane).x,
                wait: numbers.get(lane).y,
            };
        }

        let heeded = beyond.cmpge(2.0 * radius).select(blocked, AT_THE_FRONT * blocked);
        let unblocked = pull.cmpgt(0.0).select(1.0 - heeded, 1.0.into());
        let mut step = goal * (unblocked * pull) + side * (blocked * patience) + push;
        // The rows behind must not push the front row into the ring.
        step -= goal * (step.dot(goal) - pull).max(0.0);
        // Without a dead zone, the crowd never rests.
        let effort = ((step.length() - 0.1) / 0.9).clamp(0.0, 1.0);
        let wish = step.normalize_or_zero() * (effort * max_speed) + velocity;
        let result = WideResult::velocity(wish, strength);
        let result = guided.cmpgt(0.0).select(result.with_priority(priority::GOALS + 1), result);
        if (!has_target).any() {
            let desires = boids.each(|boid| idle(boid, &self.target).speed_desire());
            let stop =
                WideResult::velocity(WideVec3::zero(), WideFloat::from_fn(|lane| desires[lane]));
            return has_target.select(result, stop.with_priority(0));
        }
        result
    }
}

/// The axis that each boid circles its target about. It changes only for a boid that `is_outside`
/// the ring, when the crowd clearly pushes another way.
#[inline(always)]
fn circling_axis<L: Lanes>(
    boids: &WideView<L>,
    states: &[SurroundState],
    is_outside: WideBool<L>,
    goal: WideVec3<L>,
    push: WideVec3<L>,
) -> WideVec3<L> {
    let mut axis = WideVec3::from_fn(|lane| states[lane].axis);
    let is_undecided = is_outside & axis.is_zero();
    if is_undecided.any() {
        let drawn = boids.each(|boid| boid.random().direction(boid.space()));
        axis = is_undecided.select(goal.cross(WideVec3::from_fn(|lane| drawn[lane])), axis);
    }
    let across = push.reject_from_normalized(goal);
    (is_outside & across.length().cmpgt(0.3)).select(goal.cross(across), axis)
}
