//! The order of work for one block: which queries share a search, and how far each has to look.

use std::ops::Range;

use glam::Vec3;

use super::candidates::Area;
use super::nearest::guess_reach;
use super::scan::Scan;
use super::{BlockSearch, Members, Places, Request};
use crate::aabb::Aabb;
use crate::query::Selection;
use crate::simd::{Kernel, Lanes};
use crate::{BLOCK, Index, Period, Query};

pub(super) struct Run<'a> {
    pub search: &'a mut BlockSearch,
    pub index: &'a Index,
    pub block: usize,
    pub slots: Range<usize>,
    pub cohorts: &'a [Members],
    pub requests: &'a [Request<'a>],
    pub items: Items<'a>,
}

/// The caller's items, by slot.
pub(super) struct Items<'a> {
    pub heading: &'a dyn Fn(usize) -> Vec3,
    pub warm: &'a dyn Fn(&[u32]),
}

/// The cohorts that still have to search, by number.
struct Pending {
    cohorts: Members,
    members: [Members; BLOCK],
    reach: [f32; BLOCK],
}

impl Kernel for Run<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) {
        self.plan();
        let mut pending = Pending {
            cohorts: Members::NONE,
            members: [Members::NONE; BLOCK],
            reach: [0.0; BLOCK],
        };
        let mut guess = (usize::MAX, f32::INFINITY);
        for turn in 0..self.search.order.len() {
            let request = self.search.order[turn].0;
            let mut asking = Members::NONE;
            for (cohort, &members) in self.cohorts.iter().enumerate() {
                let Some(query) = self.requests[request].queries[cohort] else { continue };
                asking = asking.with(members);
                if !self.cut_from_earlier(lanes, turn, cohort, query) {
                    // A capped query starts with a short reach, and widens it if need be.
                    if query.nearest != guess.0 && query.nearest != usize::MAX {
                        guess = (query.nearest, guess_reach(self.index, self.block, query.nearest));
                    }
                    pending.cohorts.insert(cohort);
                    pending.members[cohort] = members;
                    pending.reach[cohort] = if query.nearest == usize::MAX {
                        query.range
                    } else {
                        guess.1.min(query.range)
                    };
                }
            }
            while !pending.cohorts.is_empty() {
                self.search_batch(lanes, request, &mut pending);
            }
            self.search.answers[request].answered = asking;
        }
    }
}

impl<'a> Run<'a> {
    #[inline(always)]
    fn query(&self, request: usize, cohort: usize) -> &'a Query {
        self.requests[request].queries[cohort].expect("only cohorts that ask are answered")
    }

    #[inline(always)]
    fn plan(&mut self) {
        let search = &mut *self.search;
        search.answers.resize_with(self.requests.len(), Places::default);
        search.answers.iter_mut().for_each(|places| places.answered = Members::NONE);
        (search.lists.len, search.wraps, search.tested) = (0, false, 0);
        search.points = self.index.len();
        search.order.clear();
        for (number, request) in self.requests.iter().enumerate() {
            let ranges =
                request.queries[..self.cohorts.len()].iter().flatten().map(|query| query.range);
            if let Some(longest) = ranges.reduce(|a, b| if a > b { a } else { b }) {
                let place = search.order.partition_point(|other| other.1 >= longest);
                search.order.insert(place, (number, longest));
            }
        }
    }

    /// Answers `query` from the answer to an earlier one that contains it, if there is one.
    #[inline(always)]
    fn cut_from_earlier<L: Lanes>(
        &mut self,
        lanes: L,
        turn: usize,
        cohort: usize,
        query: &Query,
    ) -> bool {
        let BlockSearch { lists, answers, selector, order, .. } = &mut *self.search;
        let request = order[turn].0;
        let among = |request: usize| self.requests[request].among.map(std::ptr::from_ref);
        for &(outer, _) in &order[..turn] {
            let Some(wider) = self.requests[outer].queries[cohort] else { continue };
            if among(outer) != among(request) || !wider.contains(query) {
                continue;
            }
            let [from, to] =
                answers.get_disjoint_mut([outer, request]).expect("a request has one turn");
            let members = self.cohorts[cohort];
            if query.range < wider.range {
                lists.within(lanes, members, &from.lists, &mut to.lists, query.range);
            } else {
                members.for_each(|member| to.lists[member] = from.lists[member].clone());
            }
            if query.nearest < wider.nearest {
                for member in members {
                    let list = &mut to.lists[member];
                    *list = selector.select(lanes, self.index, lists, list.clone(), query.nearest);
                }
            }
            return true;
        }
        false
    }

    /// Searches for the cohorts that reach farthest. The others wait for a batch of their own, so
    /// that one far-sighted member does not slow them.
    #[inline(always)]
    fn search_batch<L: Lanes>(&mut self, lanes: L, request: usize, pending: &mut Pending) {
        /// With more blocks than this nearby, capped queries are quicker one by one.
        const BLOCKS_WORTH_SCANNING: usize = 48;
        const MOST_WARMED: usize = 512;
        let reach = pending
            .cohorts
            .map(|cohort| pending.reach[cohort])
            .fold(0.0, |a, b| if a > b { a } else { b });
        let (mut batch, mut members, mut group_bits, mut most_wanted) =
            (Members::NONE, Members::NONE, 0, 0);
        for cohort in pending.cohorts {
            if pending.reach[cohort] * 3.0 >= reach {
                let query = self.query(request, cohort);
                batch.insert(cohort);
                members = members.with(pending.members[cohort]);
                group_bits |= query.groups.bits();
                most_wanted = query.nearest.max(most_wanted);
            }
        }
        pending.cohorts = pending.cohorts.without(batch);
        let bounds = if members == Members::all(self.slots.len()) {
            self.index.blocks[self.block].bounds
        } else {
            Aabb::around(members.map(|member| self.index.position(self.slots.start + member)))
        };
        let area = Area {
            bounds,
            reach,
            group_bits,
            own: self.slots.clone(),
            among: self.requests[request].among,
        };
        let most_blocks = most_wanted.saturating_mul(4).saturating_add(BLOCKS_WORTH_SCANNING);
        if !lanes.apart(
            #[inline(always)]
            || self.search.candidates.collect(lanes, self.index, &area, most_blocks),
        ) {
            return batch
                .for_each(|cohort| self.search_singly(request, cohort, pending.members[cohort]));
        }

        // These arrive while the scan runs, in time for the behaviors that will read them.
        (self.items.warm)(
            &self.search.candidates.slots[..self.search.candidates.len.min(MOST_WARMED)],
        );
        self.search.wraps |= self.search.candidates.wraps;
        self.search.tested += (self.search.candidates.len * members.count()) as u64;
        for cohort in batch {
            let (query, reach) = (self.query(request, cohort), pending.reach[cohort]);
            self.scan(lanes, request, query, pending.members[cohort], reach);
            if query.nearest == usize::MAX {
                continue;
            }
            let BlockSearch { lists, answers, selector, .. } = &mut *self.search;
            let short = &mut pending.members[cohort];
            for member in *short {
                let list = &mut answers[request].lists[member];
                if list.len() >= query.nearest || reach == query.range {
                    *list = selector.select(lanes, self.index, lists, list.clone(), query.nearest);
                    short.remove(member);
                }
            }
            if !short.is_empty() {
                pending.cohorts.insert(cohort);
                pending.reach[cohort] = (reach * 2.0).min(query.range);
            }
        }
    }

    #[inline(always)]
    fn scan<L: Lanes>(
        &mut self,
        lanes: L,
        request: usize,
        query: &Query,
        members: Members,
        reach: f32,
    ) {
        let index = self.index;
        let (group, sift_groups) = match query.groups.0 {
            Selection::All => (None, false),
            Selection::One(group) if index.only_group().is_none() => (Some(group), false),
            _ => (None, true),
        };
        let BlockSearch { lists, answers, candidates, .. } = &mut *self.search;
        let places = &mut answers[request].lists;
        let scan = Scan {
            index,
            first_slot: self.slots.start,
            members,
            reach,
            view: query.view,
            heading: self.items.heading,
            group,
        };
        scan.run(lanes, candidates, lists, places);

        let among = self.requests[request].among;
        if sift_groups || among.is_some() {
            let admits = |slot: usize, _| {
                query.groups.contains(index.groups[slot])
                    && among.is_none_or(|among| among.slots[slot])
            };
            members
                .for_each(|member| places[member] = lists.retain(places[member].clone(), admits));
        }
    }

    fn search_singly(&mut self, request: usize, cohort: usize, members: Members) {
        let (query, among) = (self.query(request, cohort), self.requests[request].among);
        let search = &mut *self.search;
        for member in members {
            let me = self.slots.start + member;
            let admits = |slot: usize| slot != me && among.is_none_or(|among| among.slots[slot]);
            self.index.find(
                self.index.position(me),
                (self.items.heading)(me),
                query,
                admits,
                &mut search.found,
            );
            search.answers[request].lists[member] =
                search.lists.append(search.found.neighbors.iter().copied());
        }
        search.wraps |= self.index.period != Period::NONE;
    }
}
