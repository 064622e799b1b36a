//! Helpers for spreading the boids over threads.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_ecs::change_detection::ContiguousComponentTicksMut;
use bevy_ecs::prelude::*;
use flockwork_spatial::{Index, Threads};

/// The number of boids in one task of a stage that does little per boid.
pub const CHUNK: usize = 1024;

/// The number of blocks that a thread takes at a time. Long tasks reuse more of the cache, and short
/// ones share a small flock out evenly.
pub(crate) fn blocks_per_task(index: &Index) -> usize {
    (index.block_count() / 64).clamp(1, 32)
}

/// The blocks of each task.
pub fn block_tasks(index: &Index) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
    let (count, each) = (index.block_count(), blocks_per_task(index));
    (0..count).step_by(each).map(move |first| first..count.min(first + each))
}

/// A panic in a behavior reaches the caller by itself, so a poisoned lock has nothing to add.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Cuts a column into tasks, and marks it as changed, once.
pub fn chunks<T>(mut column: ContiguousMut<'_, T>) -> std::slice::ChunksMut<'_, T> {
    column.mark_all_as_changed();
    unmarked_chunks(column)
}

/// The same, for a column that is marked as changed already.
pub(crate) fn unmarked_chunks<T>(column: ContiguousMut<'_, T>) -> std::slice::ChunksMut<'_, T> {
    ContiguousMut::bypass_change_detection_split(column).0.chunks_mut(CHUNK)
}

/// Columns that are yet to be marked as changed. For a million boids, that is worth sharing out.
#[derive(Default)]
pub(crate) struct Marks<'a> {
    columns: Vec<ContiguousComponentTicksMut<'a>>,
    rows: usize,
}

impl<'a> Marks<'a> {
    /// Cuts a column into tasks, and notes it for [`apply`](Self::apply).
    pub fn chunks<T>(&mut self, column: ContiguousMut<'a, T>) -> std::slice::ChunksMut<'a, T> {
        let (values, ticks) = ContiguousMut::bypass_change_detection_split(column);
        self.columns.push(ticks);
        self.rows += values.len();
        values.chunks_mut(CHUNK)
    }

    pub fn apply(self, threads: &Threads) {
        // Marking a row takes a hundredth of the time that moving it does.
        let threads = threads.for_size(self.rows / 100);
        threads.for_each(self.columns.into_iter(), |mut ticks| ticks.mark_all_as_changed());
    }
}
