//! The memory limit of a container or a cluster job, which Linux sets on a control group.
//!
//! Such a limit lets every allocation succeed, and kills the process once the memory is used.

use std::fs::read_to_string;
use std::path::Path;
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

/// A group with a limit, in bytes.
struct Group {
    limit: u64,
    /// What it and all the groups below it use. Cached files do not count, since the kernel drops them to make room.
    used: u64,
}

impl Group {
    /// What this process has taken since its first reading counts as room, because a request is for
    /// all the boids of a world, including those that exist already.
    fn room(self, used_by_process: u64) -> u64 {
        static USED_AT_FIRST: OnceLock<u64> = OnceLock::new();
        let at_first = *USED_AT_FIRST.get_or_init(|| used_by_process);
        let by_others = self.used.saturating_sub(used_by_process);
        let share = self.limit / SHARERS.load(Ordering::Relaxed);
        let room = share.min(self.limit.saturating_sub(by_others));
        room.saturating_sub(at_first.min(used_by_process))
    }

    /// Reads the group in `directory`, which may be of either version.
    fn read(directory: &Path) -> Option<Self> {
        let text = |name: &str| read_to_string(directory.join(name)).ok();
        let limit =
            text("memory.max").or_else(|| text("memory.limit_in_bytes"))?.trim().parse().ok()?;
        let stat = text("memory.stat").unwrap_or_default();
        Some(Self {
            limit,
            used: number_after("anon", &stat).or(number_after("total_rss", &stat))?,
        })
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
    let room = least_room().unwrap_or(u64::MAX);
    *last = Some((Instant::now(), room));
    (room < bytes).then_some(room)
}

/// The least room that this process has in its own group and in any above it.
fn least_room() -> Option<u64> {
    let text = |name: &str| read_to_string(Path::new("/proc/self").join(name)).ok();
    let (memberships, mounts) = (text("cgroup")?, text("mountinfo")?);
    let used = number_after("RssAnon:", &text("status")?)? * 1024;
    let has_memory = |controllers: &str| controllers.split(',').any(|it| it == "memory");
    let rooms = mounts.lines().filter_map(|mount| {
        let fields = Vec::from_iter(mount.split(' '));
        let (root, top, is_unified) = match fields[..] {
            [_, _, _, root, top, .., "cgroup2", _, _] => (root, top, true),
            [_, _, _, root, top, .., "cgroup", _, options] if has_memory(options) => {
                (root, top, false)
            }
            _ => return None,
        };
        let mut groups =
            memberships.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
        let (_, own) =
            groups.find(|it| if is_unified { it.0.is_empty() } else { has_memory(it.0) })?;
        let own = Path::new(top).join(Path::new(own).strip_prefix(root).unwrap_or(Path::new("")));
        let levels = own.ancestors().take_while(|level| level.starts_with(top));
        levels.filter_map(Group::read).map(|group| group.room(used)).min()
    });
    rooms.min()
}

/// The number that follows `name` on a line of `text`.
fn number_after(name: &str, text: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        words.next().filter(|word| *word == name).and(words.next())?.parse().ok()
    })
}
