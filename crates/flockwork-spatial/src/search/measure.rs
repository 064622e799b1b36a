//! The innermost loop: each candidate is broadcast to all the lanes of a packet, and measured.

use super::pairs::{Measured, Seen};
use crate::Index;
use crate::aabb::Aabb;
use crate::simd::{Lanes, RowAddress, WideBool, WideFloat, WideInt, WideVec3};

/// The points of a packet, and what each of them looks for.
pub(super) struct Packet<L: Lanes> {
    pub first_slot: usize,
    pub positions: WideVec3<L>,
    /// The largest squared distance that each lane sees. It is negative in a lane that does not ask.
    pub limits: WideFloat<L>,
    /// The headings and the views, if any lane has a blind angle.
    pub views: Option<(WideVec3<L>, WideFloat<L>)>,
    /// The groups of the lanes, if each sees only its own.
    pub own_groups: Option<WideInt<L>>,
}

impl<L: Lanes> Packet<L> {
    /// The box around the lanes that ask.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        Aabb::around_lanes(self.positions, self.limits.cmpge(0.0))
    }

    /// Measures the points in `slots`, of which some may lie across the seam if it `wraps`, and lists
    /// those that are `seen`. Returns how many each lane sees.
    #[inline(always)]
    pub fn measure(
        &self,
        index: &Index,
        (slots, wraps): (&[u32], bool),
        rows: Option<RowAddress>,
        to: &mut Measured,
        seen: &mut Seen,
    ) -> WideInt<L> {
        to.wraps = wraps;
        self.limits.store(&mut seen.limits.0);
        let verdicts = seen.verdicts::<L>(slots.len());
        let counts =
            match rows.filter(|_| !wraps && self.views.is_none() && self.own_groups.is_none()) {
                Some(rows) => self.measure_as::<true>(index, slots, Some(rows), to, verdicts),
                None => self.measure_as::<false>(index, slots, rows, to, verdicts),
            };
        let counts = self.hide_from_themselves(to, verdicts, counts);
        seen.pack::<L>(slots.len());
        counts
    }

    /// `PLAIN` promises that only the distance decides, and that no pair lies across a seam.
    #[inline(always)]
    fn measure_as<const PLAIN: bool>(
        &self,
        index: &Index,
        slots: &[u32],
        rows: Option<RowAddress>,
        to: &mut Measured,
        verdicts: &mut [u32],
    ) -> WideInt<L> {
        let ([xs, ys, zs], len) = (&index.axes, index.ids.len());
        let (xs, ys, zs) = (&xs[..len], &ys[..len], &zs[..len]);
        let (&Self { positions, limits, views, own_groups, .. }, period, wraps) =
            (self, index.period, to.wraps);
        let ((to_slots, distances), mut counts) = (to.resize::<L>(slots.len()), WideInt::splat(0));
        to_slots.copy_from_slice(slots);
        for ((&slot, distances), verdict) in
            slots.iter().zip(distances.chunks_exact_mut(L::COUNT)).zip(verdicts)
        {
            let slot = slot as usize;
            if let Some(rows) = rows {
                rows.prefetch(slot);
            }
            let mut offset = WideVec3::splat([xs[slot], ys[slot], zs[slot]].into()) - positions;
            if !PLAIN && wraps {
                offset = period.shortest_wide(offset);
            }
            let mut squared = offset.length_squared();
            if let Some((headings, views)) = views.filter(|_| !PLAIN) {
                let ahead = offset.dot(headings);
                let in_view: WideBool<L> = (views * squared).cmple(ahead * ahead.abs());
                squared = (in_view | views.cmplt(-1.5)).select(squared, f32::NAN.into());
            }
            if let Some(groups) = own_groups.filter(|_| !PLAIN) {
                squared = groups.cmpeq(index.groups[slot]).select(squared, f32::NAN.into());
            }
            squared.store(distances);
            let is_seen = squared.cmple(limits);
            counts.count(is_seen);
            *verdict = is_seen.to_bits();
        }
        counts
    }

    /// Doing this afterward is cheaper than comparing slots in the loop. Returns the new `counts`.
    #[inline(always)]
    fn hide_from_themselves(
        &self,
        measured: &mut Measured,
        verdicts: &[u32],
        counts: WideInt<L>,
    ) -> WideInt<L> {
        let (slots, distances) = measured.entries_mut::<L>();
        let first = slots
            .iter()
            .fold(0_u32, |below, &slot| below + u32::from(slot < self.first_slot as u32))
            as usize;
        let mut saw_itself = 0;
        for (&slot, entry) in slots[first..].iter().take(L::COUNT).zip(first..) {
            let lane = slot as usize - self.first_slot;
            if lane < L::COUNT {
                distances[entry * L::COUNT + lane] = f32::NAN;
                saw_itself |= verdicts[entry] & 1 << lane;
            }
        }
        let mut counts = counts + u32::MAX;
        counts.count(WideBool::from_bits(!saw_itself));
        counts
    }
}
