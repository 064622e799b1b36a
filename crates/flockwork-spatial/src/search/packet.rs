//! The order of work for one packet: which requests share a list, and how far each has to look.

use glam::Vec3;

use super::candidates::{Candidates, Picks};
use super::measure::Packet;
use super::nearest::Selector;
use super::single::{Found, Seeker};
use super::{Answer, BlockSearch, Collect, Request, area};
use crate::query::Selection;
use crate::simd::{Kernel, Lanes, MOST_LANES, WideBool, WideFloat, WideInt, WideVec3};
use crate::{Index, Period};

/// Memory that no answer keeps.
#[derive(Debug, Default)]
pub(super) struct Spare {
    picks: Picks,
    /// What the lanes have found one by one.
    singles: Vec<u32>,
    /// The candidates of a packet that has to look farther than its block did.
    candidates: Candidates,
    selector: Selector,
    found: Found,
}

pub(super) struct PacketSearch<'a> {
    pub search: &'a mut BlockSearch,
    pub index: &'a Index,
    pub requests: &'a [Request<'a>],
    /// The member in the first lane.
    pub first: usize,
    pub heading: &'a dyn Fn(usize) -> Vec3,
}

impl Kernel for PacketSearch<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        for turn in 0..self.search.order.len() {
            let number = self.search.order[turn];
            let (request, first) = (&self.requests[number], self.first);
            let asking = WideBool::<L>::from_bits(request.members.lanes(first, L::COUNT));
            let ranges = request.ranges(first);
            match self.search.answers[number].outer {
                Some(outer) => self.cut(number, outer, asking, ranges),
                None if asking.any() => self.search(number, asking, ranges),
                None => self.search.answers[number].clear::<L>(),
            }
        }
    }
}

impl Answer {
    #[inline(always)]
    fn clear<L: Lanes>(&mut self) {
        self.measured.resize::<L>(0);
        self.seen.clear();
    }
}

impl PacketSearch<'_> {
    #[inline(always)]
    fn cut<L: Lanes>(
        &mut self,
        number: usize,
        outer: usize,
        asking: WideBool<L>,
        ranges: WideFloat<L>,
    ) {
        let [answer, outer] =
            self.search.answers.get_disjoint_mut([number, outer]).expect("they differ");
        let limits = (ranges * ranges).min(WideFloat::load(&outer.seen.limits.0));
        asking.select(limits, (-1.0).into()).store(&mut answer.seen.limits.0);
        if !answer.shares_list {
            answer.seen.select::<L>(&outer.measured);
        }
    }

    #[inline(always)]
    fn search<L: Lanes>(&mut self, number: usize, asking: WideBool<L>, ranges: WideFloat<L>) {
        let (index, request, first) = (self.index, &self.requests[number], self.first);
        let BlockSearch { block, answers, spare, most_neighbors, tested, rows, .. } =
            &mut *self.search;
        let Answer { first_reach, has_candidates, candidates, measured, seen, .. } =
            &mut answers[number];
        let slots = index.block(*block);
        let first_slot = slots.start + first;
        let mut packet = Packet {
            first_slot,
            positions: WideVec3::load(index.axes(), first_slot),
            limits: WideFloat::zero(),
            views: None,
            own_groups: None,
        };
        if request.any_view {
            let headings =
                WideVec3::from_fn(|lane| (self.heading)((first_slot + lane).min(slots.end - 1)));
            packet.views = Some((headings, request.views(first)));
        }
        // If the block has one group with a bit of its own, the picks are all of that group.
        let is_sifted = index.has_few_groups && index.blocks[*block].group_bits.is_power_of_two();
        if request.groups_in(index).0 == Selection::Own && !is_sifted {
            packet.own_groups = Some(WideInt::load(&index.groups[first_slot..]));
        }
        let caps = request.caps(first);

        // Lanes with a cap start with a short reach, and widen it until they have found enough.
        let mut reaches = ranges.min(*first_reach);
        let (mut is_collected, mut is_first_try) = (*has_candidates, true);
        let mut counts = loop {
            reaches = if is_collected { reaches } else { ranges };
            packet.limits = asking.select(reaches * reaches, (-1.0).into());
            let picked = if is_collected {
                let from = if is_first_try { &*candidates } else { &spare.candidates };
                let slots = from.pick::<L>(
                    index,
                    &packet.bounds(),
                    packet.limits.highest(),
                    &mut spare.picks,
                );
                (sift(slots, index, request), from.wraps)
            } else {
                let askers = (first_slot, first, asking.to_bits());
                (
                    spare.find_singly(index, request, askers, self.heading),
                    index.period != Period::NONE,
                )
            };
            let counts = L::apart(
                #[inline(always)]
                || packet.measure(index, picked, *rows, measured, seen),
            );
            *tested += picked.0.len() as u64 * u64::from(asking.to_bits().count_ones());
            let short = asking & reaches.cmplt(ranges) & counts.cmplt(WideInt::load(caps));
            if !short.any() {
                break counts;
            }
            reaches = short.select((reaches * 1.6).min(ranges), reaches);
            let farthest = asking.select(reaches, WideFloat::zero()).highest();
            let area = area(index, *block, request, packet.bounds(), farthest);
            is_collected =
                index.instructions.dispatch(Collect(&mut spare.candidates, index, &area));
            is_first_try = false;
        };
        if request.any_cap() {
            counts = spare.selector.select(index, (measured, seen), caps, counts);
        }
        let mut own = [0; MOST_LANES];
        counts.store(&mut own);
        for (most, count) in most_neighbors.iter_mut().zip(&own[..L::COUNT]) {
            *most = (*most).max(*count);
        }
    }
}

/// Drops the `slots` that are outside a subset or a list of groups, which the bits in the boxes cannot
/// tell for sure.
#[inline]
fn sift<'a>(slots: &'a mut [u32], index: &Index, request: &Request) -> &'a [u32] {
    let (groups, mut len) = (request.groups(), 0);
    if request.among.is_none() && !matches!(groups.0, Selection::Listed(_)) {
        return slots;
    }
    for place in 0..slots.len() {
        let (slot, group) = (slots[place], index.groups[slots[place] as usize]);
        slots[len] = slot;
        len += usize::from(
            groups.contains(group, group)
                && request.among.is_none_or(|among| among.slots[slot as usize]),
        );
    }
    &slots[..len]
}

impl Spare {
    /// The slots of the nearest points of each asking lane, found by a search of its own.
    /// That passes over most of a crowd, such as a pile at one point.
    #[inline(never)]
    fn find_singly(
        &mut self,
        index: &Index,
        request: &Request,
        (first_slot, first_member, asking): (usize, usize, u32),
        heading: &dyn Fn(usize) -> Vec3,
    ) -> &[u32] {
        let mut last = None;
        self.singles.clear();
        for lane in (0..MOST_LANES).filter(|lane| asking >> lane & 1 != 0) {
            let (slot, sight) = (first_slot + lane, request.sight(first_member + lane));
            let heading = if sight.has_view() { heading(slot) } else { Vec3::X };
            let seeker =
                Seeker { position: index.position(slot), heading, group: index.groups[slot] };
            // The point itself is found too, so that the answer also serves others at the same place.
            if last.replace((seeker, sight)) != Some((seeker, sight)) {
                let sight = sight.with_nearest(sight.nearest as usize + 1);
                let admits = |slot: usize| request.among.is_none_or(|among| among.slots[slot]);
                index.find_as(&seeker, sight, request.groups(), admits, &mut self.found);
                self.singles.extend(self.found.neighbors.iter().map(|&(slot, _)| slot));
            }
        }
        self.singles.sort_unstable();
        self.singles.dedup();
        &self.singles
    }
}
