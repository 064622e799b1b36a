//! The largest pictures and sweeps that are accepted.

/// Pixels along one side of a picture.
pub(crate) const IMAGE_SIDE: u32 = 8192;

/// Runs in a sweep.
pub(crate) const SWEEP_RUNS: u64 = 1_000_000;
