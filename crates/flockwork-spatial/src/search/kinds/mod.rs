//! Neighbors that take more than a distance to tell: those whose Voronoi cells touch, and those that nothing hides.
//!
//! Each seeker takes its turn, with the points around it in the lanes.

mod around;
mod contest;
mod screens;
mod shortlist;
mod visible;
mod voronoi;

use glam::Vec3;

use self::around::{Around, Crowd};
use self::contest::Source;
pub(super) use self::screens::NoScreens;
pub use self::screens::Screens;
use self::visible::Shadows;
use self::voronoi::Walk;
use super::single::Found;
use crate::{Index, Kind, Period, Query};

/// Within the distance to about this many points lie all those that shape most cells.
pub(super) const SHAPING: usize = 20;

/// One point that looks for its neighbors.
pub(super) struct Viewer<'a> {
    pub position: Vec3,
    /// Its own slot, if that is among the candidates.
    pub slot: Option<usize>,
    /// The group that all its neighbors have to be of, if the candidates have others.
    pub only_group: Option<u32>,
    pub range: f32,
    /// The candidates take in all the points that matter within this distance.
    pub reach: f32,
    /// Whether the point in a slot has a cell.
    pub has_cell: &'a dyn Fn(usize) -> bool,
}

/// Picks the neighbors of some seekers from one list of candidates. It reuses its memory.
#[derive(Debug, Default)]
pub(super) struct Sieve {
    crowd: Crowd,
    around: Around,
    walk: Walk,
    shadows: Shadows,
    /// For each candidate, a bit for each seeker that has it as a neighbor.
    marks: Vec<u32>,
    /// The neighbors that were no candidates, each with such a bit.
    outsiders: Vec<(u32, u32)>,
    slots: Vec<u32>,
}

impl Sieve {
    /// Starts on the candidates in `slots`, of which some may lie across the seam if it `wraps`.
    pub fn begin(
        &mut self,
        index: &Index,
        slots: &[u32],
        wraps: bool,
        screens: Option<&dyn Screens>,
    ) {
        self.crowd.fill(index, slots, wraps, screens);
        self.marks.clear();
        self.marks.resize(slots.len(), 0);
        self.outsiders.clear();
    }

    /// Marks the neighbors of one `viewer` with a `bit`.
    pub fn add(
        &mut self,
        index: &Index,
        kind: Kind,
        viewer: &Viewer,
        screens: &dyn Screens,
        bit: u32,
    ) {
        let Self { crowd, around, walk, shadows, marks, outsiders, .. } = self;
        around.fill(index, crowd, viewer);
        if kind == Kind::Visible {
            return shadows.each_lit(index, around, viewer, screens, |place| marks[place] |= bit);
        }
        for &source in walk.neighbors(index, crowd, around, viewer) {
            match source {
                Source::Candidate(place) => marks[place as usize] |= bit,
                Source::Slot(slot) => outsiders.push((slot, bit)),
            }
        }
    }

    /// The slots of all the neighbors that are `wanted`, in order, and whether any may lie across the seam.
    pub fn finish(&mut self, index: &Index, wanted: impl Fn(usize) -> bool) -> (&[u32], bool) {
        let Self { crowd, marks, outsiders, slots, .. } = self;
        let wraps = crowd.wraps || !outsiders.is_empty() && index.period != Period::NONE;
        slots.clear();
        slots.extend(crowd.slots());
        for &(slot, bit) in &*outsiders {
            let place = slots.binary_search(&slot).unwrap_or_else(|place| {
                slots.insert(place, slot);
                marks.insert(place, 0);
                place
            });
            marks[place] |= bit;
        }
        let mut count = 0;
        for place in 0..slots.len() {
            let (slot, mark) = (slots[place], marks[place]);
            (slots[count], marks[count]) = (slot, mark);
            count += usize::from((mark != 0) & wanted(slot as usize));
        }
        (&slots[..count], wraps)
    }

    /// The bits of each slot that [`finish`](Self::finish) has given.
    #[inline(always)]
    pub fn marks(&self) -> &[u32] {
        &self.marks
    }
}

/// Finds neighbors of any [`Kind`] from a single position. It reuses its memory.
#[derive(Debug, Default)]
pub struct KindSearch {
    sieve: Sieve,
    candidates: Vec<u32>,
}

impl KindSearch {
    /// Does what [`Index::find`] does, for neighbors of any `kind`. A slot that it does not admit is as good as absent.
    pub fn find(
        &mut self,
        index: &Index,
        (position, heading): (Vec3, Vec3),
        (query, kind, screens): (&Query, Kind, &dyn Screens),
        admits: &dyn Fn(usize) -> bool,
        found: &mut Found,
    ) {
        let (range, most) = (query.range(), 2 * SHAPING);
        let near = match kind {
            Kind::Metric => return index.find(position, heading, query, admits, found),
            Kind::Voronoi => Query::new(range).with_groups(query.groups.clone()).with_nearest(most),
            Kind::Visible => Query::new(range),
        };
        index.find(position, heading, &near, admits, found);
        let farthest = found.iter().map(|it| it.1).fold(0.0, f32::max).sqrt();
        let is_cut_short = kind == Kind::Voronoi && found.iter().len() == most;
        self.candidates.clear();
        self.candidates.extend(found.neighbors.iter().map(|it| it.0));

        let is_wanted = |slot: usize| query.groups.contains(index.groups[slot], 0);
        let viewer = Viewer {
            position,
            slot: None,
            only_group: None,
            range,
            reach: if is_cut_short { 0.999 * farthest } else { range },
            has_cell: &|slot| is_wanted(slot) && admits(slot),
        };
        self.sieve.begin(index, &self.candidates, index.period != Period::NONE, Some(screens));
        self.sieve.add(index, kind, &viewer, screens, 1);
        let chosen = self.sieve.finish(index, is_wanted).0;
        found.neighbors.clear();
        found.neighbors.extend(chosen.iter().filter_map(|&slot| {
            let offset = index.period.shortest(index.position(slot as usize) - position);
            let is_seen = !query.sight.has_view() || query.sight.in_view(heading, offset);
            (is_seen && offset.length_squared() <= range * range)
                .then(|| (slot, offset.length_squared()))
        }));
        index.keep_nearest(&mut found.neighbors, query.sight.nearest as usize);
    }
}
