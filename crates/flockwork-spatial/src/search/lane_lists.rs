//! The pairs of a packet, sorted out into a list for each lane, for code that takes one at a time.

use std::ops::Range;

use super::pairs::Pairs;
use crate::buffer::grow;
use crate::simd::{Instructions, Kernel, Lanes, MOST_LANES, WideInt};

/// Which of some [`Pairs`] each lane sees. It reuses its memory.
#[derive(Debug, Default)]
pub struct LaneLists {
    /// For each pair, a bit for each lane that sees it.
    masks: Vec<u32>,
    entries: Vec<u32>,
    lists: [Range<usize>; MOST_LANES],
}

impl LaneLists {
    /// Sorts out `pairs`, which were found with the instructions of `instructions`.
    pub fn fill(&mut self, pairs: Pairs, instructions: Instructions) {
        instructions.dispatch(Fill(self, pairs));
    }

    /// The neighbors of `lane`, among the `pairs` that were last sorted out.
    #[inline(always)]
    pub fn of<'a>(&'a self, lane: usize, pairs: Pairs<'a>) -> Neighbors<'a> {
        Neighbors { entries: &self.entries[self.lists[lane].clone()], pairs, lane }
    }
}

struct Fill<'a>(&'a mut LaneLists, Pairs<'a>);

impl Kernel for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(LaneLists { masks, entries, lists }, pairs) = self;
        let masks = grow(masks, pairs.count() + L::COUNT);
        for (mask, pair) in masks.iter_mut().zip(pairs.iter::<L>()) {
            *mask = pair.seen().to_bits();
        }
        masks[pairs.count()..].fill(0);
        let (entries, mut len) = (grow(entries, masks.len() * L::COUNT), 0);
        for (lane, list) in lists[..L::COUNT].iter_mut().enumerate() {
            let (start, mut numbers) = (len, WideInt::<L>::splat(0));
            for masks in masks.chunks_exact(L::COUNT) {
                let seen = WideInt::load(masks).overlaps(1 << lane);
                WideInt::numbers_of(seen, numbers).store(&mut entries[len..]);
                len += seen.to_bits().count_ones() as usize;
                numbers = numbers + L::COUNT as u32;
            }
            *list = start..len;
        }
    }
}

/// The neighbors of one point, in slot order.
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a> {
    entries: &'a [u32],
    pairs: Pairs<'a>,
    lane: usize,
}

impl<'a> Neighbors<'a> {
    /// How many there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each neighbor's slot and squared distance.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + use<'a> {
        let (Pairs { entries, slots, distances, lanes, .. }, lane) = (self.pairs, self.lane);
        self.entries.iter().map(
            #[inline(always)]
            move |&pair| {
                let entry = entries[pair as usize] as usize;
                (slots[entry] as usize, distances[entry * lanes + lane])
            },
        )
    }
}
