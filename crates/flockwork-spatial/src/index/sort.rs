//! Sorts the points of one region by cell, then id. Ids make the order total, so no trace of the
//! input's order is left.

use crate::buffer::grow;

#[derive(Debug, Default)]
pub(super) struct Sorter {
    /// The leading bits of a key in the upper half, and its place in the lower.
    order: [Vec<u64>; 2],
}

impl Sorter {
    /// Fills `sorted` with the places of the points. It radix-sorts on the leading bits in which the keys differ, then
    /// settles what ties remain.
    pub fn sort(&mut self, keys: &[u64], ids: &[u64], sorted: &mut [u32]) {
        const DIGIT: u32 = 9;
        let digit = |value: u64, pass: u32| (value >> (32 + DIGIT * pass)) as usize % (1 << DIGIT);
        let (low, high) = keys.iter().fold((u64::MAX, 0), |(a, b), &key| (a.min(key), b.max(key)));
        let shift =
            (u64::BITS - high.saturating_sub(low).leading_zeros()).saturating_sub(2 * DIGIT);

        let [mut order, mut spare] = self.order.each_mut().map(|order| grow(order, keys.len()));
        let mut cursors = [[0_u32; 1 << DIGIT]; 2];
        for ((value, key), place) in order.iter_mut().zip(keys).zip(0..) {
            *value = (key - low) >> shift << 32 | place;
            cursors[0][digit(*value, 0)] += 1;
            cursors[1][digit(*value, 1)] += 1;
        }
        for (cursors, pass) in cursors.iter_mut().zip(0..) {
            let mut total = 0;
            for count in cursors.iter_mut() {
                total += std::mem::replace(count, total);
            }
            for &value in &*order {
                let cursor = &mut cursors[digit(value, pass)];
                spare[*cursor as usize] = value;
                *cursor += 1;
            }
            std::mem::swap(&mut order, &mut spare);
        }
        for (place, &value) in sorted.iter_mut().zip(&*order) {
            *place = value as u32;
        }

        let mut start = 0;
        for tied in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            if tied.len() > 1 {
                sorted[start..start + tied.len()]
                    .sort_unstable_by_key(|&place| (keys[place as usize], ids[place as usize]));
            }
            start += tied.len();
        }
    }
}
