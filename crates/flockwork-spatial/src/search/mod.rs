//! Finding the neighbors of a block of points.

mod candidates;
mod lists;
mod nearest;
mod single;

use std::ops::Range;

use glam::Vec3;

use self::candidates::{Area, Candidates};
use self::lists::{Lists, Scan};
use self::nearest::{Selector, guess_reach};
pub use self::single::Found;
use crate::aabb::Aabb;
use crate::query::Selection;
use crate::simd::{Kernel, Lanes};
use crate::{BLOCK, Index, Query};

/// One question for each member of a block. The members may ask differently, or not at all.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// By member: the first is for the block's first slot.
    pub queries: [Option<&'a Query>; BLOCK],
    /// If given, only the slots marked true can be neighbors.
    pub among: Option<&'a [bool]>,
}

impl<'a> Request<'a> {
    /// Asks nothing.
    pub const NONE: Self = Self { queries: [None; BLOCK], among: None };

    /// The same query for every member.
    pub const fn for_all(query: &'a Query) -> Self {
        Self { queries: [Some(query); BLOCK], among: None }
    }
}

/// The neighbors of one point, in slot order. The point itself is not among them.
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a> {
    slots: &'a [u32],
    distances_squared: &'a [f32],
    wraps: bool,
}

impl<'a> Neighbors<'a> {
    /// How many there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Each neighbor's slot and squared distance.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + use<'a> {
        self.slots
            .iter()
            .zip(self.distances_squared)
            .map(|(&slot, &distance)| (slot as usize, distance))
    }

    /// Whether offsets need [`Period::shortest`](crate::Period::shortest), which they do only near
    /// the seam of a wrapped world.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.wraps
    }
}

/// Answers requests for one block at a time. Keep one per thread: it reuses its memory.
#[derive(Debug, Default)]
pub struct BlockSearch {
    candidates: Candidates,
    lists: Lists,
    selector: Selector,
    found: Found,
    /// By request and member, the place of its list.
    answers: Vec<[Range<usize>; BLOCK]>,
    /// The requests that ask anything, widest first, with the members that ask.
    order: Vec<(usize, Members, f32)>,
    wraps: bool,
    tested: u64,
}

impl BlockSearch {
    /// Answers `requests` for the members of `block`. A query that fits inside another is cut from
    /// that one's answer. `heading` gives the unit heading of a slot, for fields of view.
    ///
    /// # Panics
    /// If the index has no such block, or a request's `among` is shorter than the index.
    pub fn run(
        &mut self,
        index: &Index,
        block: usize,
        requests: &[Request],
        heading: impl Fn(usize) -> Vec3,
    ) {
        self.run_erased(index, block, requests, &heading);
    }

    /// Not generic, so that the search is compiled once, with this crate's optimization.
    fn run_erased(
        &mut self,
        index: &Index,
        block: usize,
        requests: &[Request],
        heading: &dyn Fn(usize) -> Vec3,
    ) {
        let slots = index.block(block);
        index.simd.run(Run { search: self, index, block, slots, requests, heading });
    }

    /// What the last [`run`](Self::run) found for a member, under the request of that number.
    #[inline]
    pub fn neighbors(&self, request: usize, member: usize) -> Neighbors<'_> {
        let list = &self.answers[request][member];
        Neighbors {
            slots: &self.lists.slots[list.clone()],
            distances_squared: &self.lists.distances_squared[list.clone()],
            wraps: self.wraps,
        }
    }

    /// How many point-to-candidate distances the last [`run`](Self::run) tested in bulk.
    pub fn candidates_tested(&self) -> u64 {
        self.tested
    }
}

/// A set of a block's members.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Members(u64);

impl Members {
    #[inline(always)]
    fn insert(&mut self, member: usize) {
        self.0 |= 1 << member;
    }

    #[inline(always)]
    fn remove(&mut self, member: usize) {
        self.0 &= !(1 << member);
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl Iterator for Members {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let member = self.0.trailing_zeros() as usize % BLOCK;
            self.0 &= self.0 - 1;
            member
        })
    }
}

struct Run<'a> {
    search: &'a mut BlockSearch,
    index: &'a Index,
    block: usize,
    slots: Range<usize>,
    requests: &'a [Request<'a>],
    heading: &'a dyn Fn(usize) -> Vec3,
}

impl Kernel for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        self.plan();
        for turn in 0..self.search.order.len() {
            let (request, mut pending, _) = self.search.order[turn];
            for earlier in 0..turn {
                let (outer, ..) = self.search.order[earlier];
                pending = self.cut_from(lanes, outer, request, pending);
            }
            if !pending.is_empty() {
                self.answer(lanes, request, pending);
            }
        }
    }
}

impl<'a> Run<'a> {
    #[inline(always)]
    fn query(&self, request: usize, member: usize) -> &'a Query {
        self.requests[request].queries[member].expect("only members that ask are answered")
    }

    #[inline(always)]
    fn plan(&mut self) {
        let search = &mut *self.search;
        (search.lists.len, search.wraps, search.tested) = (0, false, 0);
        search.answers.clear();
        search.answers.resize(self.requests.len(), [const { 0..0 }; BLOCK]);
        search.order.clear();
        for (number, request) in self.requests.iter().enumerate() {
            let (mut asking, mut widest) = (Members::default(), 0.0);
            for (member, query) in request.queries[..self.slots.len()].iter().enumerate() {
                if let Some(query) = query {
                    asking.insert(member);
                    if query.range > widest {
                        widest = query.range;
                    }
                }
            }
            if !asking.is_empty() {
                let place = search.order.partition_point(|other| other.2 >= widest);
                search.order.insert(place, (number, asking, widest));
            }
        }
    }

    /// Answers the members whose query fits inside their query of `outer`, and returns the rest.
    #[inline(always)]
    fn cut_from<L: Lanes>(
        &mut self,
        lanes: L,
        outer: usize,
        request: usize,
        mut pending: Members,
    ) -> Members {
        let among = |request: usize| self.requests[request].among.map(<[bool]>::as_ptr);
        if among(outer) != among(request) {
            return pending;
        }
        for member in pending {
            let query = self.query(request, member);
            let Some(wider) = self.requests[outer].queries[member] else { continue };
            if wider.contains(query) {
                let BlockSearch { lists, answers, selector, .. } = &mut *self.search;
                let mut list = answers[outer][member].clone();
                if query.range < wider.range {
                    list = lists.within(lanes, list, query.range);
                }
                answers[request][member] =
                    selector.select(lanes, self.index, lists, list, query.nearest);
                pending.remove(member);
            }
        }
        pending
    }

    /// A capped query starts with a short reach and widens it until it has enough neighbors.
    #[inline(always)]
    fn answer<L: Lanes>(&mut self, lanes: L, request: usize, mut pending: Members) {
        let mut reach = [0.0; BLOCK];
        let mut guess = (usize::MAX, f32::INFINITY);
        for member in pending {
            let query = self.query(request, member);
            if query.nearest != guess.0 {
                guess = (query.nearest, guess_reach(self.index, self.block, query.nearest));
            }
            reach[member] = if guess.1 < query.range { guess.1 } else { query.range };
        }

        while !pending.is_empty() {
            let (batch, area, most_blocks) = self.next_batch(request, pending, &reach);
            pending.0 &= !batch.0;
            if !self.search.candidates.collect(lanes, self.index, &area, most_blocks) {
                self.answer_singly(request, batch);
                continue;
            }
            self.search.wraps |= self.search.candidates.wraps;
            for member in batch {
                self.scan(lanes, request, member, reach[member]);
            }
            for member in batch {
                let query = self.query(request, member);
                let BlockSearch { lists, answers, selector, .. } = &mut *self.search;
                let list = &mut answers[request][member];
                if list.len() < query.nearest && reach[member] < query.range {
                    reach[member] = (reach[member] * 2.0).min(query.range);
                    pending.insert(member);
                } else {
                    *list = selector.select(lanes, self.index, lists, list.clone(), query.nearest);
                }
            }
        }
    }

    /// The members that reach farthest, so that one far-sighted member does not slow the others.
    /// Also the area they search, and the number of blocks in it above which they had better
    /// search singly.
    #[inline(always)]
    fn next_batch(
        &self,
        request: usize,
        pending: Members,
        reach: &[f32; BLOCK],
    ) -> (Members, Area, usize) {
        const BLOCKS_WORTH_SCANNING: usize = 192;
        let mut area = Area { bounds: Aabb::EMPTY, reach: 0.0, group_bits: 0 };
        for member in pending {
            if reach[member] > area.reach {
                area.reach = reach[member];
            }
        }
        let (mut batch, mut most_wanted) = (Members::default(), 0);
        for member in pending {
            if reach[member] * 3.0 >= area.reach {
                let query = self.query(request, member);
                batch.insert(member);
                area.group_bits |= query.groups.bits();
                most_wanted = query.nearest.max(most_wanted);
            }
        }
        area.bounds = if batch.0.count_ones() as usize == self.slots.len() {
            self.index.blocks[self.block].bounds
        } else {
            Aabb::around(batch.map(|member| self.index.position(self.slots.start + member)))
        };
        (batch, area, most_wanted.saturating_mul(4).saturating_add(BLOCKS_WORTH_SCANNING))
    }

    #[inline(always)]
    fn scan<L: Lanes>(&mut self, lanes: L, request: usize, member: usize, reach: f32) {
        let (index, query, slot) =
            (self.index, self.query(request, member), self.slots.start + member);
        let (group, sift_groups) = match query.groups.0 {
            Selection::All => (None, false),
            Selection::One(group) if index.only_group().is_none() => (Some(group), false),
            _ => (None, true),
        };
        let view = query.view.map(|view| ((self.heading)(slot), view));
        let scan = Scan { slot: slot as u32, position: index.position(slot), reach, view, group };
        let search = &mut *self.search;
        let mut list = search.lists.scan(lanes, &search.candidates, &scan, index.period);
        if sift_groups {
            list = search.lists.retain(list, |slot, _| query.groups.contains(index.groups[slot]));
        }
        if let Some(among) = self.requests[request].among {
            list = search.lists.retain(list, |slot, _| among[slot]);
        }
        search.answers[request][member] = list;
        search.tested += search.candidates.len as u64;
    }

    fn answer_singly(&mut self, request: usize, members: Members) {
        let among = self.requests[request].among;
        for member in members {
            let (query, me) = (self.query(request, member), self.slots.start + member);
            let admits = |slot: usize| slot != me && among.is_none_or(|among| among[slot]);
            let search = &mut *self.search;
            self.index.find(
                self.index.position(me),
                (self.heading)(me),
                query,
                admits,
                &mut search.found,
            );
            search.answers[request][member] =
                search.lists.append(search.found.neighbors.iter().copied());
        }
        self.search.wraps |= self.index.period != crate::Period::NONE;
    }
}
