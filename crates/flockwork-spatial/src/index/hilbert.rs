//! Turns the low bits of a place on the Z-order curve into those on a Hilbert curve.
//!
//! The Hilbert curve never jumps, so a packet of consecutive points has a smaller box and a fifth
//! fewer candidates. Only the scales of packets and blocks gain from that, so the lowest level and
//! those above the sixth keep their Z-order. The steps are those of Hamilton, "Compact Hilbert
//! Indices" (2006).

/// A state is the corner at which the curve enters a cube, plus 8 times the axis that it leaves along.
const STATES: usize = 24;

/// The place of the octant `corner` in a cube, and the state of the curve inside that octant.
const fn step(state: usize, corner: usize) -> (usize, usize) {
    const fn rotate_left(bits: usize, by: usize) -> usize {
        (bits << (by % 3) | bits >> (3 - by % 3)) & 7
    }
    const ENTRIES: [usize; 8] = [0, 0, 0, 3, 3, 6, 6, 5];
    const AXES: [usize; 8] = [0, 1, 1, 2, 2, 1, 1, 0];
    let (entry, axis) = (state % 8, state / 8);
    let gray = rotate_left(corner ^ entry, 3 - (axis + 1) % 3);
    let place = gray ^ gray >> 1 ^ gray >> 2;
    (place, entry ^ rotate_left(ENTRIES[place], axis + 1) | ((axis + AXES[place] + 1) % 3) << 3)
}

/// For three levels of corners from the first state: the places, and above them the next state.
static UPPER: [u16; 512] = {
    let (mut table, mut corners) = ([0; 512], 0);
    while corners < 512 {
        let (high, state) = step(0, corners >> 6);
        let (middle, state) = step(state, corners >> 3 & 7);
        let (low, state) = step(state, corners & 7);
        table[corners] = (state << 9 | high << 6 | middle << 3 | low) as u16;
        corners += 1;
    }
    table
};

/// For a state and two levels of corners: the places. It is padded to a power of two.
static LOWER: [u8; 32 * 64] = {
    let (mut table, mut number) = ([0; 32 * 64], 0);
    while number < STATES * 64 {
        let (high, state) = step(number >> 6, number >> 3 & 7);
        table[number] = (high << 3 | step(state, number & 7).0) as u8;
        number += 1;
    }
    table
};

#[inline(always)]
pub(super) fn from_z_order(key: u64) -> u64 {
    let upper = u64::from(UPPER[(key >> 9) as usize % 512]);
    let lower = u64::from(LOWER[(upper >> 9 << 6 | key >> 3 & 63) as usize % LOWER.len()]);
    key & !0o777_770 | (upper % 512) << 9 | lower << 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_visits_every_cell_and_each_step_is_to_a_neighbor() {
        let mut keys: Vec<u64> = (0..1 << 15).map(|cell| cell << 3).collect();
        keys.sort_by_key(|&key| from_z_order(key));
        assert!(keys.iter().zip(0..).all(|(&key, place)| from_z_order(key) == place << 3));
        let along = |key: u64, axis: u64| {
            (1..6).map(|level| (key >> (3 * level + axis) & 1) << level).sum::<u64>()
        };
        for pair in keys.windows(2) {
            let step: u64 =
                (0..3).map(|axis| along(pair[0], axis).abs_diff(along(pair[1], axis))).sum();
            assert_eq!(step, 2, "{pair:?}");
        }
    }
}
