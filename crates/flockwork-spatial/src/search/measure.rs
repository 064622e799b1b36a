//! The innermost loop: each candidate is broadcast to all the lanes of a packet, and measured.

use super::pairs::{Measured, Seen};
use crate::Index;
use crate::simd::{Lanes, RowAddress, WideFloat, WideInt, WideVec3};

/// The points of a packet, and what each of them looks for.
pub(super) struct Packet<L: Lanes> {
    pub slots: WideInt<L>,
    pub positions: WideVec3<L>,
    /// The largest squared distance that each lane sees. It is negative in a lane that does not ask.
    pub limits: WideFloat<L>,
    /// The headings and the views, if any lane has a blind angle.
    pub views: Option<(WideVec3<L>, WideFloat<L>)>,
    /// The groups of the lanes, if each sees only its own.
    pub own_groups: Option<WideInt<L>>,
    /// What to fetch for each point that is measured.
    pub rows: RowAddress,
}

impl<L: Lanes> Packet<L> {
    /// Measures the points in `slots`, of which some may lie across the seam if it `wraps`, and lists
    /// those that are `seen`. Returns how many each lane sees.
    #[inline(always)]
    pub fn measure(
        &self,
        index: &Index,
        (slots, wraps): (&[u32], bool),
        to: &mut Measured,
        seen: &mut Seen,
    ) -> WideInt<L> {
        to.wraps = wraps;
        self.limits.store(&mut seen.limits.0);
        let verdicts = seen.verdicts::<L>(slots.len());
        let counts = match (wraps || self.own_groups.is_some(), self.views) {
            (false, None) => self.measure_as::<false>(index, slots, None, to, verdicts),
            (false, Some(views)) => {
                self.measure_as::<false>(index, slots, Some(views), to, verdicts)
            }
            (true, views) => self.measure_as::<true>(index, slots, views, to, verdicts),
        };
        seen.pack::<L>(slots.len());
        counts
    }

    /// Only with `SIFTS` are the seam and the groups tested.
    #[inline(always)]
    fn measure_as<const SIFTS: bool>(
        &self,
        index: &Index,
        slots: &[u32],
        views: Option<(WideVec3<L>, WideFloat<L>)>,
        to: &mut Measured,
        verdicts: &mut [u32],
    ) -> WideInt<L> {
        let ([xs, ys, zs], len) = (&index.axes, index.ids.len());
        let (xs, ys, zs) = (&xs[..len], &ys[..len], &zs[..len]);
        let (&Self { slots: own_slots, positions, limits, own_groups, rows, .. }, period, wraps) =
            (self, index.period, to.wraps);
        let ((to_slots, distances), mut counts) = (to.resize::<L>(slots.len()), WideInt::splat(0));
        to_slots.copy_from_slice(slots);
        for ((&slot, distances), verdict) in
            slots.iter().zip(distances.chunks_exact_mut(L::COUNT)).zip(verdicts)
        {
            let slot = slot as usize;
            rows.prefetch(slot);
            let mut offset = WideVec3::splat([xs[slot], ys[slot], zs[slot]].into()) - positions;
            if SIFTS && wraps {
                offset = period.shortest_wide(offset);
            }
            let mut squared = offset.length_squared().or_nan_if(own_slots.cmpeq(slot as u32));
            if let Some((headings, views)) = views {
                let ahead = offset.dot(headings);
                squared = squared.or_nan_if((ahead * ahead.abs()).cmplt(views * squared));
            }
            if let Some(groups) = own_groups.filter(|_| SIFTS) {
                squared = squared.or_nan_if(!groups.cmpeq(index.groups[slot]));
            }
            squared.store(distances);
            let is_seen = squared.cmple(limits);
            counts.count(is_seen);
            *verdict = is_seen.to_bits();
        }
        counts
    }
}
