//! Finding the neighbors of a block of points, with one point in each lane.
//!
//! Nothing is copied across the seam of a wrapped world. Blocks near it measure each pair the shorter way around, so every
//! neighbor appears once, whatever the range.
//!
//! The packets near the block's box are collected once. Each packet of the block then picks the
//! points near its own, smaller box, and measures each of them against all its lanes at once.

mod boxes;
mod candidates;
mod kinds;
mod lane_lists;
mod measure;
mod nearest;
mod pack;
mod packet;
mod pairs;
mod request;
mod scan;
mod single;
mod table;

use glam::Vec3;

use self::boxes::{Area, BoxWalk};
use self::candidates::Candidates;
pub use self::kinds::{KindSearch, Screens};
use self::kinds::{NoScreens, SHAPING, Sieve};
pub use self::lane_lists::{LaneLists, Neighbors};
use self::nearest::guess_reach;
use self::packet::{PacketSearch, Spare};
use self::pairs::{Measured, Seen};
pub use self::pairs::{Pair, Pairs};
pub use self::request::{Request, Wanted};
pub use self::single::Found;
pub use self::table::{Table, Tabulator};
use crate::aabb::Aabb;
use crate::index::CHILDREN;
use crate::simd::{LaneVectors, MOST_LANES, RowAddress};
use crate::{Index, Kind, Members, Query, Sight};

/// Answers requests for one block at a time. Keep one per thread: it reuses its memory.
#[derive(Debug, Default)]
pub struct BlockSearch {
    block: usize,
    lanes: usize,
    /// There is an answer for each request, and perhaps more that are left over.
    answers: Vec<Answer>,
    /// The numbers of the requests, with the longest range first.
    order: Vec<usize>,
    spare: Spare,
    sieve: Sieve,
    most_neighbors: [u32; MOST_LANES],
    tested: u64,
    rows: RowAddress,
}

#[derive(Debug, Default)]
struct Answer {
    /// The request whose answer this one is cut from, unless it has a search of its own.
    outer: Option<usize>,
    /// Whether it has no list of its own, and reads that of the outer request.
    shares_list: bool,
    /// How far the members with a cap look at first.
    first_reach: f32,
    /// Whether `candidates` holds those of the block. In a crowd, each packet finds its own.
    has_candidates: bool,
    /// Whether the block is known to find nothing.
    is_empty: bool,
    candidates: Candidates,
    measured: Measured,
    seen: Seen,
}

impl BlockSearch {
    /// Lets the following searches prefetch the `rows` of the points that they measure.
    pub fn prefetch(&mut self, rows: RowAddress) {
        self.rows = rows;
    }

    /// Starts on `requests`, which are made by members of `block`. A request that fits inside another
    /// is cut from that one's answer.
    ///
    /// # Panics
    /// If the index has no such block, a request is made by points that are not its members, or a
    /// request's subset belongs to a smaller index.
    pub fn begin(&mut self, index: &Index, block: usize, requests: &[Request]) {
        let everyone = Members::all(index.block(block).len());
        assert!(requests.iter().all(|request| everyone.includes(request.members)));
        (self.block, self.lanes, self.tested) = (block, index.instructions.lanes(), 0);
        if self.answers.len() < requests.len() {
            self.answers.resize_with(requests.len(), Answer::default);
        }
        self.order.clear();
        for (number, request) in requests.iter().enumerate() {
            let is_longer = |&other: &usize| requests[other].longest_range >= request.longest_range;
            self.order.insert(self.order.partition_point(is_longer), number);
        }
        for (turn, &number) in self.order.iter().enumerate() {
            let request = &requests[number];
            let outer = self.order[..turn].iter().copied().find(|&other| {
                self.answers[other].outer.is_none()
                    && requests[other].contains(request)
                    && self.spare.walk.find_the_same(index, block, [&requests[other], request])
            });
            let answer = &mut self.answers[number];
            (answer.outer, answer.shares_list) = (outer, false);
            match outer {
                // A shorter list is worth making only if it is much shorter.
                Some(outer) => {
                    answer.shares_list =
                        request.longest_range > 0.75 * requests[outer].longest_range;
                }
                None => answer.collect(index, block, request, &mut self.spare.walk),
            }
        }
    }

    /// Answers the `requests` that were given to [`begin`](Self::begin), for the packet that starts
    /// with the member `first`. The unit `headings` of its lanes are for fields of view.
    pub fn search_packet(
        &mut self,
        index: &Index,
        requests: &[Request],
        first: usize,
        headings: &LaneVectors,
    ) {
        self.search_packet_among(index, requests, first, headings, &NoScreens);
    }

    /// The same, where `screens` hide points from the requests for [visible](Kind::Visible) ones.
    #[inline]
    pub fn search_packet_among(
        &mut self,
        index: &Index,
        requests: &[Request],
        first: usize,
        headings: &LaneVectors,
        screens: &dyn Screens,
    ) {
        self.most_neighbors = [0; MOST_LANES];
        if !requests.is_empty() {
            index.instructions.dispatch(PacketSearch {
                search: self,
                index,
                requests,
                first,
                headings,
                screens,
            });
        }
    }

    /// Takes back some of what the last packet found under its `count` requests. `hidden` is given the
    /// slot of a neighbor, and returns a bit for each lane that is not to see it.
    #[inline(always)]
    pub fn hide(&mut self, count: usize, hidden: impl Fn(usize) -> u32) {
        for answer in self.answers[..count].iter_mut().filter(|answer| answer.outer.is_none()) {
            answer.measured.hide(&answer.seen, self.lanes, &hidden);
        }
    }

    /// What the last packet found under the request of that number.
    #[inline(always)]
    pub fn pairs(&self, request: usize) -> Pairs<'_> {
        let answer = &self.answers[request];
        let outer = answer.outer.map_or(answer, |outer| &self.answers[outer]);
        let list = if answer.shares_list { &outer.seen } else { &answer.seen };
        list.pairs(&outer.measured, &answer.seen.limits, self.lanes)
    }

    /// The most neighbors that each lane of the last packet has under any request.
    #[inline]
    pub fn most_neighbors(&self) -> &[u32; MOST_LANES] {
        &self.most_neighbors
    }

    /// How many distances between a member and a candidate have been tested for this block.
    pub fn candidates_tested(&self) -> u64 {
        self.tested
    }
}

impl Answer {
    fn collect(&mut self, index: &Index, block: usize, request: &Request, walk: &mut BoxWalk) {
        (self.has_candidates, self.is_empty) = (false, false);
        if request.members.is_empty() {
            return;
        }
        let (range, slots) = (request.longest_range, index.block(block));
        let bounds = if request.members == Members::all(slots.len()) {
            index.blocks[block].bounds
        } else {
            Aabb::around(request.members.map(|member| index.position(slots.start + member)))
        };
        let whole = Area::new(index, block, request, bounds, range);
        let all_have_caps = request.caps.1 != Sight::NO_CAP;
        let guess = match request.kind {
            Kind::Metric if all_have_caps => guess_reach(index, block, request.caps.1),
            Kind::Voronoi => guess_reach(index, block, SHAPING as u32),
            _ => range,
        };
        // The guess goes by the block's own points, and says nothing of others that are few.
        let wants_others =
            request.among.is_some() || index.blocks[block].group_bits & !whole.group_bits != 0;
        // A guess that saves little is not worth the risk of searching twice.
        let is_guessed = 1.2 * guess < range
            && !(wants_others
                && walk.find_blocks(index, &Area { most_blocks: CHILDREN, ..whole }).is_some());
        self.first_reach = if is_guessed { guess } else { range };
        let area = if is_guessed { Area::new(index, block, request, bounds, guess) } else { whole };
        self.has_candidates = self.candidates.collect(index, &area, walk);
        self.is_empty = self.has_candidates && self.candidates.is_empty() && !is_guessed;
    }
}

impl Index {
    /// Calls `visit` with each slot in turn, and its neighbors under `query`. All points face +X.
    pub fn for_each_neighborhood(&self, query: &Query, mut visit: impl FnMut(usize, Neighbors)) {
        let (mut search, mut lists) = (BlockSearch::default(), LaneLists::default());
        let headings = LaneVectors::splat(Vec3::X);
        for block in 0..self.block_count() {
            let (slots, lanes) = (self.block(block), self.instructions.lanes());
            let requests = [Request::for_all(query, Members::all(slots.len()))];
            search.begin(self, block, &requests);
            for first in slots.clone().step_by(lanes) {
                search.search_packet(self, &requests, first - slots.start, &headings);
                lists.fill(search.pairs(0), self.instructions);
                for slot in first..slots.end.min(first + lanes) {
                    visit(slot, lists.of(slot - first, search.pairs(0)));
                }
            }
        }
    }
}
