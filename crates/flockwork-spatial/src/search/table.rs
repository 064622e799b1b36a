//! The neighbors of a packet as a table, for code in which each lane takes its own next one.
//!
//! To go through [`Pairs`](super::Pairs) is to visit all that any lane sees. If each sees few, those are several times as many.

use crate::buffer::grow;
use crate::simd::{Lanes, MOST_LANES, WideBool, WideInt};

/// The memory of one [`Table`] at a time.
#[derive(Debug, Default)]
pub struct Tabulator(Vec<u32>);

/// Slots, with a column for each lane.
pub struct Table<'a, L: Lanes> {
    /// It has a row more than can be filled.
    cells: &'a mut [u32],
    /// No length exceeds the number of slots that have been added.
    lengths: WideInt<L>,
    added: usize,
    blank: u32,
}

impl Tabulator {
    /// Starts a table of no more than `most` slots, whose short columns are to be filled up with `blank`.
    #[inline(always)]
    pub fn begin<L: Lanes>(&mut self, most: usize, blank: usize) -> Table<'_, L> {
        let cells = grow(&mut self.0, (most + 1) * L::COUNT);
        for row in cells.chunks_exact_mut(L::COUNT) {
            WideInt::<L>::splat(blank as u32).store(row);
        }
        Table { cells, lengths: WideInt::splat(0), added: 0, blank: blank as u32 }
    }
}

impl<'a, L: Lanes> Table<'a, L> {
    /// Puts `slot` into the columns of these `lanes`.
    #[inline(always)]
    pub fn add(&mut self, slot: usize, lanes: WideBool<L>) {
        self.write_after_each(slot as u32);
        self.lengths.count(lanes);
        self.added += 1;
    }

    /// The table, row by row.
    #[inline(always)]
    pub fn finish(mut self) -> &'a [u32] {
        self.write_after_each(self.blank);
        let mut lengths = [0; MOST_LANES];
        self.lengths.store(&mut lengths);
        let rows = lengths.into_iter().fold(0, u32::max) as usize;
        &self.cells[..rows * L::COUNT]
    }

    /// Writes `value` after the end of each column, which takes no branch.
    #[inline(always)]
    fn write_after_each(&mut self, value: u32) {
        assert!(self.added < self.cells.len() / L::COUNT, "the table is full");
        let mut lengths = [0; MOST_LANES];
        self.lengths.store(&mut lengths);
        // Reading them back from memory is quicker than taking the vector apart.
        let lengths = &std::hint::black_box(&lengths)[..L::COUNT];
        for (lane, &length) in lengths.iter().enumerate() {
            debug_assert!(length as usize * L::COUNT + lane < self.cells.len());
            #[expect(unsafe_code, reason = "bounds checks would be half of this loop")]
            // SAFETY: no length exceeds `added`, and there is a whole row of that number.
            unsafe {
                *self.cells.get_unchecked_mut(length as usize * L::COUNT + lane) = value;
            }
        }
    }
}
