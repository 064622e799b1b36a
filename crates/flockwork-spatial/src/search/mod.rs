//! Finding the neighbors of a block of points.

mod answers;
mod candidates;
mod lists;
mod members;
mod nearest;
mod run;
mod scan;
mod single;

use std::ops::Range;

use glam::Vec3;

pub use self::answers::{Answers, Neighbors};
use self::candidates::Candidates;
use self::lists::Lists;
pub use self::members::Members;
use self::nearest::Selector;
use self::run::{Items, Run};
pub use self::single::Found;
use crate::simd::prefetch;
use crate::{BLOCK, Index, Query, Subset};

/// One question for each cohort of a block. A cohort is a set of members that ask alike.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// By cohort. `None` asks nothing.
    pub queries: [Option<&'a Query>; BLOCK],
    /// If given, only these points can be neighbors.
    pub among: Option<&'a Subset>,
}

impl<'a> Request<'a> {
    /// Asks nothing.
    pub const NONE: Self = Self { queries: [None; BLOCK], among: None };

    /// The same query for every cohort.
    pub const fn for_all(query: &'a Query) -> Self {
        Self { queries: [Some(query); BLOCK], among: None }
    }
}

/// Answers requests for one block at a time. Keep one per thread: it reuses its memory.
#[derive(Debug, Default)]
pub struct BlockSearch {
    candidates: Candidates,
    lists: Lists,
    selector: Selector,
    found: Found,
    /// By request.
    answers: Vec<Places>,
    /// The requests that ask anything, with their longest range, longest first.
    order: Vec<(usize, f32)>,
    /// The size of the index that the lists are about.
    points: usize,
    wraps: bool,
    tested: u64,
}

/// Where each member's list lies.
#[derive(Clone, Debug, Default)]
struct Places {
    /// The others' places are left over from earlier blocks.
    answered: Members,
    lists: [Range<usize>; BLOCK],
}

impl BlockSearch {
    /// Answers `requests` for the members of `block`. A query that fits inside another of the same
    /// cohort is cut from that one's answer.
    ///
    /// `by_slot` holds the items that the index was built from. `heading` reads the unit heading
    /// from one, for fields of view, and those of likely neighbors are fetched into the cache.
    ///
    /// # Panics
    /// If the index has no such block, the cohorts overlap or are not of its members, or `by_slot`
    /// or a request's `among` belongs to a smaller index.
    pub fn run<T>(
        &mut self,
        index: &Index,
        block: usize,
        cohorts: &[Members],
        requests: &[Request],
        by_slot: &[T],
        heading: impl Fn(&T) -> Vec3,
    ) {
        let warm = |slots: &[u32]| slots.iter().for_each(|&slot| prefetch(by_slot, slot as usize));
        self.run_erased(
            index,
            block,
            cohorts,
            requests,
            Items { heading: &|slot| heading(&by_slot[slot]), warm: &warm },
        );
    }

    /// Not generic, so that the search is compiled once, in this crate.
    fn run_erased(
        &mut self,
        index: &Index,
        block: usize,
        cohorts: &[Members],
        requests: &[Request],
        items: Items,
    ) {
        let slots = index.block(block);
        let mut rest = Members::all(slots.len());
        for &cohort in cohorts {
            assert!(
                cohort.without(rest).is_empty(),
                "cohorts are disjoint sets of the block's members"
            );
            rest = rest.without(cohort);
        }
        index.simd.dispatch(Run { search: self, index, block, slots, cohorts, requests, items });
    }

    /// What the last [`run`](Self::run) found under the request of that number.
    #[inline(always)]
    pub fn answers(&self, request: usize) -> Answers<'_> {
        let len = self.lists.len;
        let (slots, distances_squared) =
            (&self.lists.slots[..len], &self.lists.distances_squared[..len]);
        Answers { places: &self.answers[request], slots, distances_squared, points: self.points }
    }

    /// Whether offsets to the neighbors of the last [`run`](Self::run) need
    /// [`Period::shortest`](crate::Period::shortest). They do only near the seam of a wrapped world.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.wraps
    }

    /// How many point-to-candidate distances the last [`run`](Self::run) tested in bulk.
    pub fn candidates_tested(&self) -> u64 {
        self.tested
    }
}
