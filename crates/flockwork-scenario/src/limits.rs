//! The largest pictures and sweeps that are accepted.

/// The most pixels along one side of a picture.
pub(crate) const IMAGE_SIDE: u32 = 8192;

/// The most runs in a sweep.
pub(crate) const SWEEP_RUNS: u64 = 1_000_000;
