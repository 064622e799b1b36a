//! The memory limit of a container or a cluster job, which Linux sets on a control group.
//!
//! Such a limit lets every allocation succeed, and kills the process once the memory is used.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// A request for fewer bytes than this is not worth reading the limit for.
const NEGLIGIBLE_BYTES: u64 = 4 << 20;

/// How long a reading serves to grant requests. A scenario makes one for each of its spawns.
const READING_LIFETIME: Duration = Duration::from_millis(100);

static SHARERS: AtomicU64 = AtomicU64::new(1);

/// Says that this many processes on the machine are about to take as much memory as this one. They
/// all ask before any has taken it, so each may count only on its part of the limit.
pub fn share_memory_limit(processes: u64) {
    SHARERS.store(processes.max(1), Ordering::Relaxed);
}

/// The tightest limit on this process's group and the groups above it, and how much is in use. All
/// are in bytes.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
struct Reading {
    limit: u64,
    /// Cached files do not count, since the kernel drops them to make room.
    used_by_group: u64,
    used_by_process: u64,
}

impl Reading {
    /// What this process has taken since its first reading counts as room, because a request is for
    /// all the boids of a world, including those that exist already.
    fn room(self) -> u64 {
        static USED_AT_FIRST: OnceLock<u64> = OnceLock::new();
        let at_first = *USED_AT_FIRST.get_or_init(|| self.used_by_process);
        let by_others = self.used_by_group.saturating_sub(self.used_by_process);
        let share = self.limit / SHARERS.load(Ordering::Relaxed);
        let room = share.min(self.limit.saturating_sub(by_others));
        room.saturating_sub(at_first.min(self.used_by_process))
    }
}

/// Returns the bytes that the limit leaves to this process, if those are fewer than `bytes`.
pub(crate) fn room_below(bytes: u64) -> Option<u64> {
    static LAST: Mutex<Option<(Instant, u64)>> = Mutex::new(None);
    if !cfg!(target_os = "linux") || bytes < NEGLIGIBLE_BYTES {
        return None;
    }
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.is_some_and(|(time, room)| bytes <= room && time.elapsed() < READING_LIFETIME) {
        return None;
    }
    let room = read().map_or(u64::MAX, Reading::room);
    *last = Some((Instant::now(), room));
    (room < bytes).then_some(room)
}

#[cfg(target_os = "linux")]
fn read() -> Option<Reading> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, memory);
    system.refresh_memory();
    let process = system.process(own)?;
    let limits = process.cgroup_limits()?;
    // A group without a limit is reported as having the machine's memory.
    (limits.total_memory < system.total_memory()).then_some(Reading {
        limit: limits.total_memory,
        used_by_group: limits.rss,
        used_by_process: process.memory(),
    })
}

#[cfg(not(target_os = "linux"))]
fn read() -> Option<Reading> {
    None
}
