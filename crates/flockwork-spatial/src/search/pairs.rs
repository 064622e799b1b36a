//! The neighbors of a packet: points that were measured against all its lanes, and a list of those
//! that any lane sees.

use std::hint::assert_unchecked;

use super::pack::pack;
use crate::buffer::grow;
use crate::simd::{LaneArray, Lanes, MOST_LANES, WideBool, WideFloat, WideInt};

/// Some points in slot order, with their squared distances from the lanes of a packet. Each point
/// is an *entry*.
#[derive(Debug, Default)]
pub(super) struct Measured {
    slots: Vec<u32>,
    /// Each entry has a vector of them. One is NaN in a lane that does not see the point for some
    /// reason other than its distance.
    distances: Vec<LaneArray>,
    len: usize,
    /// Whether any pair may lie across the seam of a wrapped world.
    pub wraps: bool,
}

impl Measured {
    /// Sets the number of entries, and returns their slots and squared distances to be filled in.
    #[inline(always)]
    pub fn resize<L: Lanes>(&mut self, len: usize) -> (&mut [u32], &mut [f32]) {
        self.len = len;
        let distances = grow(&mut self.distances, (len * L::COUNT).div_ceil(MOST_LANES));
        (grow(&mut self.slots, len), &mut bytemuck::cast_slice_mut(distances)[..len * L::COUNT])
    }

    /// Hides each entry that is `seen` from the lanes whose bits `hidden` gives for its slot.
    #[inline(always)]
    pub fn hide(&mut self, seen: &Seen, lanes: usize, hidden: impl Fn(usize) -> u32) {
        let distances: &mut [f32] = bytemuck::cast_slice_mut(&mut self.distances);
        for entry in seen.entries[..seen.len].iter().map(|&entry| entry as usize) {
            let mut bits = hidden(self.slots[entry] as usize) & ((1 << lanes) - 1);
            while bits != 0 {
                distances[entry * lanes + bits.trailing_zeros() as usize] = f32::NAN;
                bits &= bits - 1;
            }
        }
    }

    /// Hides each entry from all but the `lanes` that are given for it.
    #[inline(always)]
    pub fn keep_for<L: Lanes>(&mut self, lanes: &[u32]) {
        for (distances, &lanes) in self.entries_mut::<L>().1.chunks_exact_mut(L::COUNT).zip(lanes) {
            WideFloat::<L>::load(distances).or_nan_if(!WideBool::from_bits(lanes)).store(distances);
        }
    }

    /// The slots and the squared distances.
    #[inline(always)]
    pub fn entries_mut<L: Lanes>(&mut self) -> (&mut [u32], &mut [f32]) {
        self.resize::<L>(self.len)
    }
}

/// The entries that any lane sees, within a limit of its own.
#[derive(Debug, Default)]
pub(super) struct Seen {
    /// The largest squared distance that each lane sees. It is negative in a lane that did not ask.
    pub limits: LaneArray,
    verdicts: Vec<u32>,
    /// It has room for whole vectors.
    entries: Vec<u32>,
    spare: Vec<u32>,
    len: usize,
}

impl Seen {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Lists those entries of `outer` that lie within the limits.
    #[inline(always)]
    pub fn cut_from<L: Lanes>(&mut self, outer: &Self, from: &Measured) {
        let len = outer.len;
        judge::<L>(
            outer.pairs(from, &self.limits, L::COUNT),
            verdicts::<L>(&mut self.verdicts, len),
        );
        self.len = keep_seen::<L>(&outer.entries, &self.verdicts, len, &mut self.entries);
    }

    /// Drops the entries that lie beyond the limits, and returns how many each lane sees.
    #[inline(always)]
    pub fn narrow<L: Lanes>(&mut self, from: &Measured) -> WideInt<L> {
        let mut notes = std::mem::take(&mut self.verdicts);
        let counts =
            judge(self.pairs(from, &self.limits, L::COUNT), verdicts::<L>(&mut notes, self.len));
        self.len = keep_seen::<L>(&self.entries, &notes, self.len, &mut self.spare);
        std::mem::swap(&mut self.entries, &mut self.spare);
        self.verdicts = notes;
        counts
    }

    /// Room to note which lanes see each of `count` entries.
    #[inline(always)]
    pub fn verdicts<L: Lanes>(&mut self, count: usize) -> &mut [u32] {
        verdicts::<L>(&mut self.verdicts, count)
    }

    /// Makes the list from the first `count` verdicts.
    #[inline(always)]
    pub fn pack<L: Lanes>(&mut self, count: usize) {
        let vectors = self.verdicts[..count.next_multiple_of(L::COUNT)].chunks_exact(L::COUNT);
        let vectors = vectors.enumerate().map(
            #[inline(always)]
            |(vector, verdicts)| {
                let is_seen = WideInt::<L>::splat(0).cmplt(WideInt::load(verdicts));
                ((vector * L::COUNT) as u32, is_seen.to_bits())
            },
        );
        self.len = pack::<L>(vectors, &mut self.entries);
    }

    /// The listed entries of `from`, as seen within other `limits` that are no wider.
    #[inline(always)]
    pub fn pairs<'a>(
        &'a self,
        from: &'a Measured,
        limits: &'a LaneArray,
        lanes: usize,
    ) -> Pairs<'a> {
        let entries = &self.entries[..self.len];
        assert!(entries.last().is_none_or(|&last| (last as usize) < from.len));
        let distances = &bytemuck::cast_slice(&from.distances)[..from.len * lanes];
        Pairs {
            entries,
            slots: &from.slots[..from.len],
            distances,
            limits,
            lanes,
            wraps: from.wraps,
        }
    }
}

/// Room for `count` verdicts, which are followed by a vector of none.
#[inline(always)]
fn verdicts<L: Lanes>(memory: &mut Vec<u32>, count: usize) -> &mut [u32] {
    let (verdicts, padding) = grow(memory, count + L::COUNT).split_at_mut(count);
    padding.fill(0);
    verdicts
}

/// Notes which lanes see each of the `pairs`, and counts those.
#[inline(always)]
fn judge<L: Lanes>(pairs: Pairs, verdicts: &mut [u32]) -> WideInt<L> {
    let mut counts = WideInt::splat(0);
    for (pair, verdict) in pairs.iter::<L>().zip(verdicts) {
        counts.count(pair.seen());
        *verdict = pair.seen().to_bits();
    }
    counts
}

/// Copies those of the first `len` entries that any lane sees by the `verdicts`, and returns their number.
#[inline(always)]
fn keep_seen<L: Lanes>(entries: &[u32], verdicts: &[u32], len: usize, to: &mut Vec<u32>) -> usize {
    let (room, mut count) = (len.next_multiple_of(L::COUNT), 0);
    let to = grow(to, room + L::COUNT);
    for (entries, verdicts) in
        entries[..room].chunks_exact(L::COUNT).zip(verdicts.chunks_exact(L::COUNT))
    {
        let is_seen = WideInt::<L>::splat(0).cmplt(WideInt::load(verdicts));
        WideInt::load(entries).compress(is_seen).store(&mut to[count..]);
        count += is_seen.to_bits().count_ones() as usize;
    }
    count
}

/// The neighbors of a packet under one request, in slot order. No point is its own neighbor.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a> {
    /// They rise, and are places in `slots`.
    pub(super) entries: &'a [u32],
    pub(super) slots: &'a [u32],
    /// There are `lanes` of them for each of `slots`.
    pub(super) distances: &'a [f32],
    limits: &'a LaneArray,
    pub(super) lanes: usize,
    wraps: bool,
}

impl<'a> Pairs<'a> {
    /// The number of points that any lane may see.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Whether the shortest way to any of the points may lead across the seam of a wrapped world.
    #[inline(always)]
    pub fn wraps(&self) -> bool {
        self.wraps
    }

    /// Each of the points.
    ///
    /// # Panics
    /// If `L` is not the instruction set of the index.
    #[inline(always)]
    pub fn iter<L: Lanes>(&self) -> impl Iterator<Item = Pair<L>> + use<'a, L> {
        assert!(self.lanes == L::COUNT, "pairs are read with the lanes that they were found with");
        let (slots, distances, limits) =
            (self.slots, self.distances, WideFloat::load(&self.limits.0));
        self.entries.iter().map(
            #[inline(always)]
            move |&entry| {
                let (entry, first) = (entry as usize, entry as usize * L::COUNT);
                let is_inside = entry < slots.len() && first + L::COUNT <= distances.len();
                debug_assert!(is_inside);
                #[expect(unsafe_code, reason = "bounds checks here would slow every behavior")]
                // SAFETY: the entries rise, `Seen::pairs` has checked the last of them, and there is
                // a vector of distances for each slot.
                unsafe {
                    assert_unchecked(is_inside);
                }
                let distance_squared = WideFloat::load(&distances[first..first + L::COUNT]);
                Pair { slot: slots[entry], distance_squared, limits }
            },
        )
    }
}

/// One point, measured against all the lanes of a packet.
#[derive(Clone, Copy)]
pub struct Pair<L: Lanes> {
    slot: u32,
    distance_squared: WideFloat<L>,
    limits: WideFloat<L>,
}

impl<L: Lanes> Pair<L> {
    /// The slot of the point.
    #[inline(always)]
    pub fn slot(&self) -> usize {
        self.slot as usize
    }

    /// The lanes that have it as a neighbor. What the others have measured means nothing.
    #[inline(always)]
    pub fn seen(&self) -> WideBool<L> {
        self.distance_squared.cmple(self.limits)
    }

    /// The square of the shortest distance from each lane to the point.
    #[inline(always)]
    pub fn distance_squared(&self) -> WideFloat<L> {
        self.distance_squared
    }
}
