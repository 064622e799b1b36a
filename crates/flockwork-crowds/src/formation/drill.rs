//! What a formation decides for all its members: who has which place, and which way it faces.

use std::f32::consts::FRAC_PI_2;

use flockwork_core::math::Turn;
use flockwork_core::snapshot::TickContext;
use flockwork_core::steering::Member;
use flockwork_core::{Space, Whereabouts};
use flockwork_spatial::{OneLane, match_places};
use glam::{Mat3, Vec3};
use serde::{Deserialize, Serialize};

use super::front::Front;
use super::layout::Arrangement;

/// In a turn, no place goes faster than this share of the top speed, so that its member can catch up.
const WHEELING: f32 = 0.85;

/// A member's place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub number: u32,
    /// The fingerprint of the arrangement, and its [size](Arrangement::size).
    layout: (u64, u32),
    /// The way that the formation faces when the next tick starts.
    facing: Vec3,
    #[serde(default)]
    front: Option<Front>,
}

/// A formation in one tick.
pub struct Drill {
    pub target: Whereabouts,
    /// The number of the target among those of the rule.
    pub target_number: usize,
    /// The places, in the frame of the target.
    pub places: Vec<Vec3>,
    /// The axes of that frame when the tick starts, and when it ends.
    pub axes: [Mat3; 2],
}

/// The settings of a formation, with their defaults filled in.
pub(super) struct Layout<'a> {
    pub arrangement: Arrangement<'a>,
    pub fingerprint: u64,
    pub columns: Option<u32>,
    pub spacing: f32,
    pub scale: f32,
    pub facing: Option<Vec3>,
}

impl Drill {
    /// Gives each of the `members` a seat, but for the target itself. Those who have one that still exists
    /// keep it.
    pub(super) fn new(
        layout: &Layout,
        (target_number, target): (usize, Whereabouts),
        members: &mut [Member<Option<Seat>>],
        context: &TickContext,
    ) -> Option<Self> {
        let space = members.first()?.settings.space();
        let (leaders, mut members): (Vec<_>, Vec<_>) =
            members.iter_mut().partition(|it| Some(it.boid.entity()) == target.entity);
        leaders.into_iter().for_each(|leader| leader.role = None);
        let top_speed = members.iter().map(|it| it.settings.max_speed()).reduce(f32::min)?;
        let usual = usual_seat(members.iter().filter_map(|it| it.role));

        let last_size =
            usual.filter(|seat| seat.layout.0 == layout.fingerprint).map(|seat| seat.layout.1);
        let size = layout.arrangement.size(members.len(), layout.columns, last_size);
        let places =
            layout.arrangement.places((members.len(), size), (layout.spacing, layout.scale), space);

        let front = Front::behind(
            &target,
            usual.and_then(|it| it.front),
            layout.spacing * layout.scale,
            (space, context),
        );
        let wanted = layout
            .facing
            .and_then(|it| space.flatten(it).try_normalize())
            .or(front.map(|it| it.wanted));
        let facing = usual
            .and_then(|seat| space.flatten(seat.facing).try_normalize())
            .or(wanted)
            .unwrap_or(Vec3::X);
        let next = match wanted.filter(|&wanted| wanted != facing) {
            Some(wanted) => wheeled(
                [facing, wanted],
                &places,
                (space.flatten(target.velocity), top_speed),
                (space, context.dt),
            ),
            None => facing,
        };
        let drill =
            Self { target, target_number, places, axes: [facing, next].map(|it| axes(it, space)) };

        // A newcomer may bring the number of a place that is taken. The two are then dealt anew.
        let (layout, mut claims) = ((layout.fingerprint, size), vec![0_u8; drill.places.len()]);
        for member in &mut members {
            member.role = member.role.filter(|seat| {
                seat.layout == layout && usual.is_some_and(|usual| usual.facing == seat.facing)
            });
            if let Some(count) = member.role.and_then(|seat| claims.get_mut(seat.number as usize)) {
                *count = count.saturating_add(1);
            }
        }
        members.retain_mut(|member| {
            let keeps = |seat: &Seat| claims.get(seat.number as usize) == Some(&1);
            member.role =
                member.role.filter(keeps).map(|seat| Seat { facing: next, front, ..seat });
            member.role.is_none()
        });
        let free = Vec::from_iter(
            (0..).zip(claims).filter(|it| it.1 != 1).map(|it| it.0).take(members.len()),
        );
        let in_frame = |position| {
            drill.axes[0].transpose() * space.flatten(context.offset(target.position, position))
        };
        let points = Vec::from_iter(members.iter().map(|it| in_frame(it.boid.position())));
        let places = Vec::from_iter(free.iter().map(|&number: &u32| drill.places[number as usize]));
        for (member, place) in
            members.into_iter().zip(match_places(&points, &places, &context.threads))
        {
            member.role = Some(Seat { number: free[place as usize], layout, facing: next, front });
        }
        Some(drill)
    }
}

/// A seat with the layout and the facing that most have, by Boyer and Moore's majority vote. The others
/// come from another formation.
fn usual_seat(seats: impl Iterator<Item = Seat>) -> Option<Seat> {
    let vote = |(best, lead): (Option<Seat>, usize), seat: Seat| match best.filter(|_| lead > 0) {
        None => (Some(seat), 1),
        Some(it) if (it.layout, it.facing) == (seat.layout, seat.facing) => (best, lead + 1),
        Some(_) => (best, lead - 1),
    };
    seats.fold((None, 0), vote).0
}

/// `from`, turned toward `to` as far as all the `places` of a target with this `velocity` can follow in `dt`.
fn wheeled(
    [from, to]: [Vec3; 2],
    places: &[Vec3],
    (velocity, top_speed): (Vec3, f32),
    (space, dt): (Space, f32),
) -> Vec3 {
    let turn = Turn::<OneLane>::new(from.into(), to.into(), space);
    let (axis, frame) = (from.cross(turn.by(FRAC_PI_2.into()).lane(0)), axes(from, space));
    // A target that is too fast to keep up with still has to be turned after.
    let most = (WHEELING * top_speed).max(velocity.length() + 0.1 * top_speed);
    let rates = places.iter().map(|&place| {
        let swing = axis.cross(frame * place);
        let (along, squared) = (swing.dot(velocity), swing.length_squared());
        ((along * along + squared * (most * most - velocity.length_squared())).sqrt() - along)
            / squared
    });
    let angle = rates.fold(f32::INFINITY, f32::min) * dt;
    if turn.angle().lane(0) > angle { turn.by(angle.into()).normalize().lane(0) } else { to }
}

/// The axes of something that faces `ahead`. Facing +X, they are those of the world.
fn axes(ahead: Vec3, space: Space) -> Mat3 {
    let left = space.left_of(ahead);
    match space {
        Space::Xy => Mat3::from_cols(ahead, left, Vec3::Z),
        _ => Mat3::from_cols(ahead, ahead.cross(left), -left),
    }
}
