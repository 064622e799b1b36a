//! The largest inputs that are accepted. Each is checked before the memory for it is taken.

/// Boids in one process.
pub const BOIDS: u64 = 200_000_000;

/// Bytes in a scenario file.
pub const SCENARIO_BYTES: u64 = 8 << 20;

/// Bytes in a file that a scenario names.
pub const DATA_BYTES: u64 = 4 << 30;

/// Pixels along one side of a picture.
pub const IMAGE_SIDE: u32 = 8192;

/// Parts in a dotted key. The TOML parser has a like limit on nesting.
pub const KEY_DEPTH: usize = 32;

/// Runs in a sweep.
pub const SWEEP_RUNS: u64 = 1_000_000;
