//! How far its contacts push each body in one pass.

use flockwork_core::math::TINY;
use flockwork_core::snapshot::{LaneVectors, Snapshot, lanes_of};
use flockwork_core::steering::direction_apart;
use flockwork_spatial::{Kernel, Lanes, Period, WideBool, WideFloat, WideVec3, prefetch};
use glam::Vec4;

use super::touches::Watched;

/// A body that is straight behind another takes half of this, on top of its half of their overlap. More
/// would leave a crowd lopsided, since those behind could not push it over its target.
const LEAD: f32 = 0.4;
/// No body takes the whole of an overlap.
const MOST_LEAD: f32 = 0.95;
/// An idle body resists this share of a push in the direction that the pusher wants to go.
const HELD_BACK: f32 = 0.9;

/// The mass of a body that pushes and is not pushed. No other can match it.
pub(super) const FIXED: f32 = f32::MAX / 2.0;

/// What holds one body back, apart from the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Tether {
    /// Where its own move has ended, and the square of its [room](flockwork_level::Leeway::room) there.
    pub home: Vec4,
    /// That of its [leeway](flockwork_level::Leeway::wall).
    pub wall: Vec4,
    /// 0 for a walker, which is not pushed up or down, and otherwise 1.
    pub rise: f32,
    /// The list that has its move, and its place there.
    pub owner: Option<(u32, u16)>,
}

/// The bodies by slot, with room for a vector beyond the last.
#[derive(Clone, Copy)]
pub(super) struct Bodies<'a> {
    /// The centers as the last pass has left them, and the radii.
    pub spheres: &'a [Vec4],
    /// The way that each wants to go, and its mass. That is 0 for a body that has no part in this.
    pub wishes: &'a [Vec4],
    pub tethers: &'a [Tether],
}

/// Fills in where the members of a block are `next`. Returns a bit for each that has left its room.
pub(super) struct Shift<'a> {
    pub snapshot: &'a Snapshot,
    pub bodies: Bodies<'a>,
    pub first_slot: usize,
    pub watched: &'a mut Watched,
    /// The first pass also works out the shares.
    pub is_first: bool,
    pub next: &'a mut [Vec4],
}

impl Kernel for Shift<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self {
            snapshot,
            bodies,
            first_slot,
            watched: Watched { packets, slots, shares, .. },
            is_first,
            next,
        } = self;
        let (mut start, mut strays) = (0, 0);
        shares.resize(slots.len(), 0.0);
        for &(first, length) in &*packets {
            let packet = Pushed::<L>::new(snapshot, bodies, first_slot + first);
            (0..L::COUNT).for_each(|lane| prefetch(bodies.tethers, first_slot + first + lane));
            let (slots, shares) =
                (&slots[start..start + length], &mut shares[start..start + length]);
            let is_plain = snapshot.context.period == Period::NONE && !packet.is_idle.any();
            let shift = match (is_first, is_plain) {
                (true, _) => packet.shift::<true, false>(slots, shares),
                (false, false) => packet.shift::<false, false>(slots, shares),
                (false, true) => packet.shift::<false, true>(slots, shares),
            };
            let (centers, stray) = packet.restrained(shift);
            let mut moved = LaneVectors::default();
            moved.store(centers);
            for (next, lane) in next[first..].iter_mut().zip(0..L::COUNT) {
                *next = moved.get(lane).extend(next.w);
            }
            (start, strays) = (start + length, strays | u64::from(stray.to_bits()) << first);
        }
        strays
    }
}

/// The bodies of one packet.
struct Pushed<'a, L: Lanes> {
    snapshot: &'a Snapshot,
    bodies: Bodies<'a>,
    first_slot: usize,
    centers: WideVec3<L>,
    radii: WideFloat<L>,
    wishes: WideVec3<L>,
    masses: WideFloat<L>,
    can_move: WideBool<L>,
    /// Those that can move and have nowhere to go.
    is_idle: WideBool<L>,
}

impl<'a, L: Lanes> Pushed<'a, L> {
    #[inline(always)]
    fn new(snapshot: &'a Snapshot, bodies: Bodies<'a>, first_slot: usize) -> Self {
        let (spheres, wishes) =
            (&bodies.spheres[first_slot..][..L::COUNT], &bodies.wishes[first_slot..][..L::COUNT]);
        let (centers, radii) = WideVec3::with_fourth(|lane| spheres[lane]);
        let (wishes, masses) = WideVec3::with_fourth(|lane| wishes[lane]);
        let can_move = masses.cmpgt(0.0) & masses.cmplt(FIXED);
        Self {
            snapshot,
            bodies,
            first_slot,
            centers,
            radii,
            wishes,
            masses,
            can_move,
            is_idle: can_move & wishes.is_zero(),
        }
    }

    /// What the bodies in a table of `slots` ask of these. If it is `PLAIN`, there is no seam and none is idle.
    #[inline(always)]
    fn shift<const FIRST: bool, const PLAIN: bool>(
        &self,
        slots: &[u32],
        shares: &mut [f32],
    ) -> WideVec3<L> {
        let (period, Bodies { spheres, wishes, .. }) = (self.snapshot.context.period, self.bodies);
        let (mut shift, mut total) = (WideVec3::zero(), WideFloat::zero());
        for (slots, stored) in slots.chunks_exact(L::COUNT).zip(shares.chunks_exact_mut(L::COUNT)) {
            let (centers, radii) = WideVec3::<L>::with_fourth(|lane| spheres[slots[lane] as usize]);
            let mut offset = centers - self.centers;
            if !PLAIN && period != Period::NONE {
                offset = period.shortest_wide(offset);
            }
            let distance = offset.length();
            let (mut toward, overlap) =
                (offset * distance.max(TINY).recip(), self.radii + radii - distance);
            if distance.cmple(TINY).any() {
                let ways = ways_apart(
                    self.snapshot,
                    self.first_slot,
                    slots,
                    distance.cmple(TINY).to_bits(),
                );
                toward = distance.cmple(TINY).select(ways.load(), toward);
            }
            if FIRST || !PLAIN && self.is_idle.any() {
                let (wishes, masses) =
                    WideVec3::<L>::with_fourth(|lane| wishes[slots[lane] as usize]);
                if FIRST {
                    self.share(toward, wishes, masses).store(stored);
                }
                if self.is_idle.any() {
                    // A body that has nowhere to go steps out of the way, instead of being driven along.
                    let driven = toward.dot(wishes).min(0.0)
                        * (HELD_BACK / wishes.length_squared().max(1.0));
                    toward = self.is_idle.select(toward - wishes * driven, toward);
                }
            }
            let share = WideFloat::<L>::load(stored).or_zero_unless(overlap.cmpgt(0.0));
            shift -= toward * (overlap.max(0.0) * share);
            total += share;
        }
        // Many contacts that all act at once would overshoot, and the crowd would shiver.
        shift * (1.5 / total).min(1.0)
    }

    /// Of each overlap, the lighter body takes the larger share. Of two that are alike in size and want
    /// to go the same way, so does the one behind. Then pressure does not pile up through a crowd, and
    /// an arch before a door gives way to its foremost body.
    #[inline(always)]
    fn share(
        &self,
        toward: WideVec3<L>,
        wishes: WideVec3<L>,
        masses: WideFloat<L>,
    ) -> WideFloat<L> {
        let lead = ((0.5 * LEAD) * toward.dot(self.wishes + wishes)).clamp(-MOST_LEAD, MOST_LEAD);
        let by_size = masses / (self.masses + masses);
        (by_size + by_size.min(1.0 - by_size) * lead).or_zero_unless(self.can_move)
    }

    /// Where a `shift` leads as far as the tethers know, and the lanes in which that lies beyond what they know.
    #[inline(always)]
    fn restrained(&self, shift: WideVec3<L>) -> (WideVec3<L>, WideBool<L>) {
        let tethers = &self.bodies.tethers[self.first_slot..][..L::COUNT];
        let (homes, rooms) = WideVec3::<L>::with_fourth(|lane| tethers[lane].home);
        let (normals, least) = WideVec3::<L>::with_fourth(|lane| tethers[lane].wall);
        let wanted = self.centers
            + WideVec3 { y: shift.y * WideFloat::from_fn(|lane| tethers[lane].rise), ..shift };
        let centers = wanted + normals * (least - normals.dot(wanted)).max(0.0);
        let is_pushed = !shift.is_zero();
        let strays = is_pushed & (centers - homes).length_squared().cmpge(rooms);
        (is_pushed.select(strays.select(wanted, centers), self.centers), strays)
    }
}

/// The directions from these `lanes` of a packet to the bodies in their `slots`, which are at the same places.
#[cold]
fn ways_apart(snapshot: &Snapshot, first_slot: usize, slots: &[u32], lanes: u32) -> LaneVectors {
    let (mut ways, id) =
        (LaneVectors::default(), |slot: usize| snapshot.boids.get(slot).map(|it| it.id()));
    for lane in lanes_of(lanes) {
        if let Some((own, other)) = id(first_slot + lane).zip(id(slots[lane] as usize)) {
            ways.set(lane, direction_apart(own, other, &snapshot.context));
        }
    }
    ways
}
