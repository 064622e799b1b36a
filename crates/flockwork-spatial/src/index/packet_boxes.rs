//! The box around each packet, which is the lowest level of the hierarchy.

use glam::Vec3A;

use super::hierarchy::Summary;
use crate::BLOCK;
use crate::aabb::Aabb;
use crate::query::group_bit;
use crate::simd::{Kernel, Lanes, MOST_LANES, WideBool, WideInt, WideVec3};

/// Each block has a column of boxes for each of these: the three low coordinates, the three high
/// ones, and the bits of the groups inside.
const COLUMNS: usize = 7;

/// The boxes of the blocks of one region.
#[derive(Debug, Default)]
pub(crate) struct PacketBoxes(Vec<u32>);

impl PacketBoxes {
    /// The box around one `packet` of `block`.
    #[inline(always)]
    pub fn bounds<L: Lanes>(&self, block: usize, packet: usize) -> Aabb {
        let height = BLOCK / L::COUNT;
        let words = &self.0[block * COLUMNS * height + packet..][..=5 * height];
        let [x, y, z, high_x, high_y, high_z] =
            std::array::from_fn(|column| f32::from_bits(words[column * height]));
        Aabb { min: Vec3A::new(x, y, z), max: Vec3A::new(high_x, high_y, high_z) }
    }

    /// The low corners, the high corners and the groups of the packets of `block`, from `first` on.
    #[inline(always)]
    pub fn load<L: Lanes>(
        &self,
        block: usize,
        first: usize,
    ) -> (WideVec3<L>, WideVec3<L>, WideInt<L>) {
        let height = BLOCK / L::COUNT;
        let words =
            &self.0[block * COLUMNS * height + first..][..(COLUMNS - 1) * height + L::COUNT];
        let floats: &[f32] = bytemuck::cast_slice(words);
        let columns = [floats, &floats[height..], &floats[2 * height..]];
        (
            WideVec3::load(columns, 0),
            WideVec3::load(columns, 3 * height),
            WideInt::load(&words[6 * height..]),
        )
    }
}

/// Replaces the boxes with those of some blocks, and fills in the blocks' own boxes and groups.
pub(super) struct FindBoxes<'a> {
    pub boxes: &'a mut PacketBoxes,
    /// The blocks' points, with room for a vector beyond the last.
    pub axes: [&'a [f32]; 3],
    pub groups: &'a [u32],
    pub blocks: &'a mut [(u32, Summary)],
}

impl Kernel for FindBoxes<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (Self { boxes, axes, groups, blocks }, height) = (self, BLOCK / L::COUNT);
        boxes.0.resize(blocks.len() * COLUMNS * height + MOST_LANES, 0);
        let mut end = groups.len();
        for (block, (start, summary)) in blocks.iter_mut().enumerate().rev() {
            let words = &mut boxes.0[block * COLUMNS * height..][..COLUMNS * height];
            for (packet, first) in (*start as usize..end).step_by(L::COUNT).enumerate() {
                let members = &groups[first..end.min(first + L::COUNT)];
                let lanes = WideBool::<L>::from_bits((1 << members.len()) - 1);
                let bounds = Aabb::around_lanes(WideVec3::load(axes, first), lanes);
                let group_bits = members.iter().fold(0, |bits, &group| bits | group_bit(group));
                for axis in 0..3 {
                    words[axis * height + packet] = bounds.min[axis].to_bits();
                    words[(3 + axis) * height + packet] = bounds.max[axis].to_bits();
                }
                words[6 * height + packet] = group_bits;
                summary.bounds = summary.bounds.union(bounds);
                summary.group_bits |= group_bits;
            }
            end = *start as usize;
        }
    }
}
