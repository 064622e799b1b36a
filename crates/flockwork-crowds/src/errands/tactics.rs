//! What a boid does about those in its way: it rests, goes around them, claims its lane or waits.
//!
//! Times are in girths, as those of a [`Delay`].

use flockwork_core::maneuvers::Rhythm;
use flockwork_core::steering::BoidView;
use glam::{Vec2, Vec3};

use super::look::{Ahead, Roll, is_still};
use super::room::{has_room_nearer, is_in_doorway, is_in_single_file, way_past};
use super::state::{Approach, ArriveState, Delay, Tactic};
use crate::nearby::{RING, girth, others_near};
use crate::traffic::Claims;

/// A boid that is held up looks at what is in its way this often. One that queues or rests does so four times as seldom.
const PER_LOOK: f32 = 3.0;
/// It is held up below this share of the speed that it wants. The second share is for one with a constraint, which slows it
/// for those that it will pass anyway.
const HELD: [f32; 2] = [0.85, 0.6];
/// Going around others has failed below this share of its typical speed, and it stands below the second.
const STOPPED: [f32; 2] = [0.3, 0.1];
/// It claims its lane from one that comes toward it after the first of these times, and from one that rests after the second.
/// Both are short, since those will not go away by themselves.
const WAITS: [f32; 2] = [2.0, 6.0];
/// After this long it claims its lane from anyone, or queues, and stops going around those who rest.
const PATIENCE: f32 = 16.0;
/// After this long behind those who have arrived, it settles even if there is room beyond them.
const LAST_PATIENCE: f32 = 80.0;
/// It looks this many girths ahead for a way past those who rest.
const FORESIGHT: f32 = 6.0;
/// Being pushed back counts against its headway for up to this many girths. A boid that has settled has no longer arrived
/// when it is so much farther from its target.
pub(super) const SLACK: f32 = 6.0;
/// The turn with which it keeps to its right, of 35 degrees. With less, solid streams do not sort themselves out.
const KEEP_RIGHT: Vec2 = Vec2::new(0.819_152, -0.573_576_4);
/// The share of its speed at which it moves up in a queue. A queue that does not press has room to let others out.
const QUEUING: f32 = 0.3;

/// The turns of `boid` to look at what is in its way.
pub(super) fn looks(boid: &BoidView) -> Rhythm {
    Rhythm::of(boid, PER_LOOK * girth(boid) / boid.settings().typical_speed())
}

impl Tactic {
    /// What it does to the velocity that the boid wants, unless the boid rests.
    fn turn(self) -> Option<Vec2> {
        match self {
            Self::Straight => Some(Vec2::X),
            Self::KeepRight => Some(KEEP_RIGHT),
            Self::Queue => Some(Vec2::X * QUEUING),
            Self::GoAround(turn) | Self::Claim(turn) => Some(turn),
            Self::Rest => None,
        }
    }
}

impl ArriveState {
    /// The velocity for a boid that has `wanted` some velocity along its `way`.
    pub(super) fn make_way(
        &mut self,
        boid: &BoidView,
        end: &Approach,
        way: Vec3,
        wanted: Vec3,
    ) -> Vec3 {
        let (girth, typical) = (girth(boid), boid.settings().typical_speed());
        let frame = if end.detour.is_some() { Vec3::ZERO } else { end.velocity };
        let (pace, wanted_pace) =
            ((boid.velocity() - frame).dot(way), (wanted - frame).length().min(typical));
        let (ticks, mean_velocity) = end.since;
        let seconds = ticks as f32 * boid.dt();
        self.note_progress(
            (mean_velocity - frame).dot(way) * seconds,
            typical * seconds / girth,
            girth,
        );
        // A vehicle needs the lane that it drives along, and cannot turn aside.
        let way = if self.driver.is_some() { wanted.normalize_or(way) } else { way };
        let is_waiting = matches!(self.tactic, Tactic::Queue | Tactic::Rest)
            && boid.speed() < STOPPED[1] * typical;
        let period = if is_waiting { 4.0 * PER_LOOK } else { PER_LOOK };
        if Rhythm::of(boid, period * girth / typical).was_due_within(ticks) {
            let is_busy = self.settled_at.is_some()
                || matches!(self.tactic, Tactic::GoAround(_) | Tactic::Claim(_));
            self.tactic = match is_busy
                || pace < HELD[usize::from(boid.settings().is_constrained)] * wanted_pace
            {
                true => self.choose(boid, end, way, period),
                false => Tactic::Straight,
            };
        }
        if let Tactic::Claim(_) = self.tactic {
            Claims::add(boid, way * wanted_pace, self.remaining);
        }
        let turn = match (self.tactic, self.tactic.turn()) {
            (Tactic::Straight, _) => return wanted,
            (_, None) => return frame,
            (_, Some(turn)) => turn,
        };
        if self.driver.is_some() {
            wanted * turn.length()
        } else {
            frame + (way * turn.x + boid.space().left_of(way) * turn.y) * wanted_pace
        }
    }

    /// The turn that the boid keeps until its next look, if it is simply on its way.
    pub(super) fn steady_turn(&self) -> Option<Vec2> {
        (!self.has_arrived() && self.last_arrival.is_none() && self.driver.is_none())
            .then_some(())?;
        self.tactic.turn().filter(|_| !matches!(self.tactic, Tactic::Claim(_)))
    }

    fn note_progress(&mut self, step: f32, time: f32, girth: f32) {
        let (delay, claims) = (&mut self.delay, matches!(self.tactic, Tactic::Claim(_)));
        (delay.headway, delay.time) =
            ((delay.headway + step).max(-SLACK * girth), delay.time + time);
        if claims || delay.defers() {
            delay.insisted = (delay.insisted + time) % (2.0 * Delay::INSISTENCE);
        }
        if delay.headway > girth {
            *delay = Delay {
                insisted: if delay.defers() { delay.insisted } else { 0.0 },
                ..Delay::default()
            };
        }
        if let Some(last) = self.last_arrival.as_mut().filter(|_| claims) {
            last.driven += step.max(0.0);
        }
    }

    /// Looks along the `way`, as the boid has last done a `period` ago.
    #[inline(never)]
    fn choose(&mut self, boid: &BoidView, end: &Approach, way: Vec3, period: f32) -> Tactic {
        let (ahead, is_hard) = (Ahead::of(boid, self, end, way), boid.settings().is_hard());
        let has_rested = self.tactic == Tactic::Rest && period > PER_LOOK;
        let is_in_doorway =
            ahead.companion && !has_rested && is_in_doorway(boid, end.detour, end.offset);
        // One that strangers keep from the place that it has had must claim its way there.
        let slack = |then| if then > 0.0 { 0.5 * SLACK * girth(boid) } else { 0.5 * boid.radius() };
        let is_kept_out = is_hard
            && self.settled_at.is_some_and(|then| self.remaining > then + slack(then))
            && ahead.resting
            && !ahead.companion
            && self.delay.time > Delay::INSISTENCE;
        if (is_in_doorway || is_kept_out) && end.is_inside != Some(true) {
            self.leave();
        } else if let Some(distance) = self.settled_at {
            let stays = ahead.companion || is_hard && ahead.resting && distance > 0.0;
            return if stays { Tactic::Rest } else { Tactic::Straight };
        }
        self.delay.shut_out += if ahead.companion { period } else { 0.0 };
        if end.is_inside != Some(false) && self.may_settle(boid, &ahead, (end, way), is_in_doorway)
        {
            self.arrive(boid.tick(), Some(end.offset.length()));
            return Tactic::Rest;
        }
        if is_hard { self.get_past(boid, &ahead, way, is_in_doorway) } else { Tactic::Straight }
    }

    fn may_settle(
        &self,
        boid: &BoidView,
        ahead: &Ahead,
        (end, way): (&Approach, Vec3),
        is_in_doorway: bool,
    ) -> bool {
        // A crowd that only repels itself flows around its target, so there is no room nearer when it has stalled.
        let is_full = || match boid.settings().is_hard() {
            true => !has_room_nearer(boid, end.offset),
            false => self.delay.time > PATIENCE,
        };
        // Two that cannot pass each other would change places without end. So one that goes back puts up with being as far
        // from its place as it has driven others.
        let is_resigned = || {
            self.home().is_some_and(|it| self.remaining < it.driven)
                && (is_in_doorway || is_in_single_file(boid, way))
        };
        ahead.passer
            || ahead.companion
                && (self.delay.shut_out > LAST_PATIENCE || !is_in_doorway && is_full())
            || (ahead.resting || ahead.companion || ahead.returning && ahead.opposed)
                && is_resigned()
    }

    fn get_past(&self, boid: &BoidView, ahead: &Ahead, way: Vec3, is_in_doorway: bool) -> Tactic {
        let side = if let Tactic::GoAround(turn) = self.tactic { turn.y } else { 0.0 };
        let is_patient =
            if ahead.companion { self.delay.shut_out } else { self.delay.time } < PATIENCE;
        let is_stopped = side != 0.0 && boid.speed() < STOPPED[0] * boid.settings().typical_speed();
        let must_push = is_stopped || is_in_doorway || matches!(self.tactic, Tactic::Claim(_));
        let may_go_around = is_patient && !must_push && self.home().is_none();
        if self.driver.is_none()
            && (ahead.fixed || may_go_around && (ahead.resting || ahead.companion || side != 0.0))
        {
            let (stretch, roll) =
                (self.remaining.min(FORESIGHT * girth(boid)), Roll::of(boid.world()));
            let mut still = others_near(boid, stretch, 3 * RING);
            still.retain(|it| is_still(&it.boid, roll.call(&it.boid).0));
            if let Some(turn) =
                way_past(boid, way, &still, stretch, side).filter(|&it| it != Vec2::X)
            {
                return Tactic::GoAround(turn);
            }
        }
        let wait = if ahead.opposed {
            WAITS[0]
        } else if ahead.resting {
            WAITS[1]
        } else {
            PATIENCE
        };
        let has_cause = match ahead.companion {
            true => is_in_doorway || !is_patient,
            false => ahead.later || ahead.mate && self.delay.time > LAST_PATIENCE,
        };
        match (ahead.earlier, ahead.opposed) {
            (false, opposed) if has_cause && (must_push || self.delay.time > wait) => {
                Tactic::Claim(if opposed { KEEP_RIGHT } else { Vec2::X })
            }
            (true, _) if self.delay.time > PATIENCE => Tactic::Queue,
            (_, true) => Tactic::KeepRight,
            (_, false) => Tactic::Straight,
        }
    }
}
