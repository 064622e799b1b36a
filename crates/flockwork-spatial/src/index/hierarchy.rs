//! Bounding boxes over the blocks, sixteen to a node.

use crate::aabb::Aabb;
use crate::simd::{Lanes, WideVec3};

/// The most children of a node.
pub(crate) const CHILDREN: usize = 16;

/// What a search needs to know about a block, or a subtree, to pass it over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub bounds: Aabb,
    pub lowest_id: u64,
    pub group_bits: u32,
    /// How high in the tree the split before it lies.
    pub height: u8,
}

impl Summary {
    pub const EMPTY: Self =
        Self { bounds: Aabb::EMPTY, lowest_id: u64::MAX, group_bits: 0, height: 0 };

    #[inline]
    pub fn absorb(&mut self, other: &Self) {
        self.bounds = self.bounds.union(other.bounds);
        self.lowest_id = self.lowest_id.min(other.lowest_id);
        self.group_bits |= other.group_bits;
    }
}

#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub min: [[f32; CHILDREN]; 3],
    pub max: [[f32; CHILDREN]; 3],
    pub group_bits: [u32; CHILDREN],
    /// The children are consecutive nodes of the level below, or consecutive blocks.
    pub first_child: u32,
    /// A bit for each lane that holds a child.
    pub children: u32,
    pub lowest_id: [u64; CHILDREN],
}

impl Node {
    /// The low and the high corners of the children from `first` on.
    #[inline(always)]
    pub fn corners<L: Lanes>(&self, first: usize) -> (WideVec3<L>, WideVec3<L>) {
        let ([x, y, z], [high_x, high_y, high_z]) = (&self.min, &self.max);
        (WideVec3::load([x, y, z], first), WideVec3::load([high_x, high_y, high_z], first))
    }
}

/// Every block lies `depth` levels below the root, which is the last node.
#[derive(Debug)]
pub(crate) struct Hierarchy {
    pub nodes: Vec<Node>,
    pub depth: usize,
    /// How many of the first nodes have blocks for children.
    pub lowest_nodes: usize,
    pub whole: Summary,
    levels: [Vec<Summary>; 2],
}

impl Default for Hierarchy {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            depth: 0,
            lowest_nodes: 0,
            whole: Summary::EMPTY,
            levels: Default::default(),
        }
    }
}

impl Hierarchy {
    pub fn root(&self) -> Option<u32> {
        self.nodes.len().checked_sub(1).map(|root| root as u32)
    }

    pub fn rebuild(&mut self, blocks: &[Summary]) {
        let [level, above] = &mut self.levels;
        self.nodes.clear();
        self.depth = 1;
        add_level(blocks, 0, &mut self.nodes, level);
        self.lowest_nodes = self.nodes.len();
        while level.len() > 1 {
            add_level(level, self.nodes.len() - level.len(), &mut self.nodes, above);
            std::mem::swap(level, above);
            self.depth += 1;
        }
        self.whole = level.first().copied().unwrap_or(Summary::EMPTY);
    }
}

/// Groups `children` under new nodes. A group ends at the highest split in reach, so that its box
/// is a subtree's box and overlaps few others.
fn add_level(children: &[Summary], first: usize, nodes: &mut Vec<Node>, level: &mut Vec<Summary>) {
    const FEWEST: usize = 6;
    level.clear();
    let mut start = 0;
    while start < children.len() {
        let rest = &children[start..];
        let count = match rest.len() {
            count @ ..=CHILDREN => count,
            _ => (FEWEST..=CHILDREN).max_by_key(|&count| rest[count].height).unwrap_or(CHILDREN),
        };
        let mut node = Node {
            first_child: (first + start) as u32,
            children: (1 << count) - 1,
            ..Node::default()
        };
        let mut summary = rest[0];
        for (lane, child) in rest[..count].iter().enumerate() {
            for axis in 0..3 {
                node.min[axis][lane] = child.bounds.min[axis];
                node.max[axis][lane] = child.bounds.max[axis];
            }
            node.group_bits[lane] = child.group_bits;
            node.lowest_id[lane] = child.lowest_id;
            summary.absorb(child);
        }
        nodes.push(node);
        level.push(summary);
        start += count;
    }
}
