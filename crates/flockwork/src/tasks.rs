//! Helpers for spreading the boids over threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_ecs::prelude::*;

/// The number of boids in one task of a stage that does little per boid.
pub(crate) const CHUNK: usize = 2048;

/// A panic in a behavior reaches the caller by itself, so a poisoned lock has nothing to add.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Cuts a column into tasks, and marks it as changed, once.
pub(crate) fn chunks<T>(mut column: ContiguousMut<'_, T>) -> std::slice::ChunksMut<'_, T> {
    column.mark_all_as_changed();
    ContiguousMut::bypass_change_detection_split(column).0.chunks_mut(CHUNK)
}
