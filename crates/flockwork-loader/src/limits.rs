//! The largest inputs that are accepted. Each is checked before the memory for it is taken.

use std::fmt::Display;

use crate::error::Error;

/// Boids in one process.
pub(crate) const BOIDS: u64 = 200_000_000;

/// Flocks in a scenario.
pub(crate) const FLOCKS: usize = 10_000;

/// Times that one flock applies one behavior.
pub(crate) const RULES: usize = 100;

/// Bytes in a scenario file.
pub(crate) const SCENARIO_BYTES: u64 = 8 << 20;

/// Bytes in a file that a scenario names.
pub(crate) const DATA_BYTES: u64 = 4 << 30;

/// Bytes in one of its lines or rows.
pub(crate) const LINE_BYTES: usize = 16 << 20;

/// Tables and lists inside each other, and parts in a dotted key.
pub(crate) const NESTING: usize = 32;

/// Ticks before tick 0, which show no progress and cannot be saved.
pub(crate) const SETTLE_TICKS: u64 = 1_000_000;

/// Asks for the address space that `what` needs without touching it, since running out later would
/// abort.
pub fn check_memory(what: impl Display, bytes: u64) -> Result<(), Error> {
    let mut probe = Vec::<u8>::new();
    let fits = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&probe);
    if fits {
        return Ok(());
    }
    let megabytes = bytes / 1_000_000;
    Err(Error::input(format_args!(
        "{what} would need about {megabytes} MB, which this process cannot have"
    )))
}
