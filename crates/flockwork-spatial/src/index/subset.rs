use crate::Index;

/// Some of the points of an [`Index`]. A search among them passes over the boxes that have none, so
/// looking far for a few points is quick.
#[derive(Debug, Default)]
pub struct Subset {
    pub(crate) slots: Vec<bool>,
    /// For each node, a bit for each child that has any of the points.
    pub(crate) lanes: Vec<u32>,
}

impl Subset {
    /// Takes the points for which `is_member` holds, until `index` is next rebuilt.
    pub fn rebuild(&mut self, index: &Index, is_member: impl Fn(usize) -> bool) {
        self.slots.clear();
        self.slots.extend((0..index.len()).map(is_member));
        self.lanes.clear();
        // Children come before their parents.
        for (number, node) in index.hierarchy.nodes.iter().enumerate() {
            let has_any = |lane: &usize| match node.first_child as usize + lane {
                block if number < index.hierarchy.lowest_nodes => {
                    self.slots[index.block(block)].contains(&true)
                }
                child => self.lanes[child] != 0,
            };
            let lanes = (0..node.children.count_ones() as usize)
                .filter(has_any)
                .map(|lane| 1 << lane)
                .sum();
            self.lanes.push(lanes);
        }
    }
}
