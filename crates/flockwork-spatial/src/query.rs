use std::f32::consts::TAU;

use glam::Vec3;
use smallvec::SmallVec;

/// Which points count as neighbors. The filters apply before the cap on their number.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub(crate) range: f32,
    /// `cos * |cos|` of half the field of view, which orders like the cosine and needs no root.
    pub(crate) view: Option<f32>,
    pub(crate) nearest: usize,
    pub(crate) groups: Groups,
}

impl Query {
    /// Every point within `range`, inclusive. A negative or NaN range counts as zero.
    #[inline]
    pub fn new(range: f32) -> Self {
        Self { range: range.max(0.0), view: None, nearest: usize::MAX, groups: Groups::ALL }
    }

    /// Keeps the points within a full angle of `fov` radians around the heading. A point at the
    /// very same position is always in view.
    #[must_use]
    #[inline]
    pub fn with_fov(mut self, fov: f32) -> Self {
        self.view = (fov < TAU).then(|| {
            let cos = libm::cosf(fov / 2.0);
            cos * cos.abs()
        });
        self
    }

    /// Keeps the `count` nearest points, breaking ties by id.
    #[must_use]
    #[inline]
    pub fn with_nearest(mut self, count: usize) -> Self {
        self.nearest = count;
        self
    }

    /// Keeps the points of these groups.
    #[must_use]
    #[inline]
    pub fn with_groups(mut self, groups: Groups) -> Self {
        self.groups = groups;
        self
    }

    /// How far the query reaches.
    #[inline]
    pub fn range(&self) -> f32 {
        self.range
    }

    /// Whether the answer to `inner` can be cut from the answer to this query.
    #[inline]
    pub(crate) fn contains(&self, inner: &Self) -> bool {
        self.range >= inner.range
            && self.nearest >= inner.nearest
            && self.view == inner.view
            && self.groups == inner.groups
    }

    pub(crate) fn in_view(&self, heading: Vec3, offset: Vec3) -> bool {
        let ahead = offset.dot(heading);
        self.view.is_none_or(|view| view * offset.length_squared() <= ahead * ahead.abs())
    }
}

/// A set of the groups that points belong to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups(pub(crate) Selection);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    All,
    One(u32),
    /// Sorted, without repeats.
    Several(SmallVec<[u32; 4]>),
}

impl Groups {
    /// Every group.
    pub const ALL: Self = Self(Selection::All);

    /// A single group.
    pub const fn one(group: u32) -> Self {
        Self(Selection::One(group))
    }

    /// Whether `group` is in the set.
    #[inline]
    pub fn contains(&self, group: u32) -> bool {
        match &self.0 {
            Selection::All => true,
            Selection::One(one) => *one == group,
            Selection::Several(groups) => groups.binary_search(&group).is_ok(),
        }
    }

    /// The union of the members' [`group_bit`]s.
    #[inline]
    pub(crate) fn bits(&self) -> u32 {
        match &self.0 {
            Selection::All => u32::MAX,
            Selection::One(group) => group_bit(*group),
            Selection::Several(groups) => groups.iter().fold(0, |bits, &g| bits | group_bit(g)),
        }
    }
}

impl FromIterator<u32> for Groups {
    fn from_iter<I: IntoIterator<Item = u32>>(groups: I) -> Self {
        let mut groups: SmallVec<[u32; 4]> = groups.into_iter().collect();
        groups.sort_unstable();
        groups.dedup();
        match groups[..] {
            [group] => Self::one(group),
            _ => Self(Selection::Several(groups)),
        }
    }
}

/// Each box of the index carries the bits of the groups inside it, so a search for a rare group
/// passes over the rest. Groups 32 apart share a bit, which costs time but no accuracy.
#[inline]
pub(crate) fn group_bit(group: u32) -> u32 {
    1 << (group % 32)
}
