//! Thread pools that outlast a fork.

use std::collections::BTreeMap;
use std::sync::Mutex;

use flockwork::Threads;
use flockwork::tasks::lock;
use flockwork_loader::Error;
use flockwork_scenario::Options;

/// This process's pool of `count` threads, or of one for each core.
///
/// A forked child has its parent's pools without their threads, so it starts its own. No pool is ever dropped,
/// since that would wait on locks that those threads may hold.
pub fn pool(count: Option<u16>) -> Result<Threads, Error> {
    static POOLS: Mutex<BTreeMap<(u32, Option<u16>), Threads>> = Mutex::new(BTreeMap::new());
    let key = (std::process::id(), count);
    if let Some(pool) = lock(&POOLS).get(&key) {
        return Ok(pool.clone());
    }
    let count = count
        .map_or_else(|| std::thread::available_parallelism().map_or(1, Into::into), usize::from);
    let pool = Threads::new(count)
        .map_err(|error| Error::failure(format_args!("cannot start {count} threads: {error}")))?;
    Ok(lock(&POOLS).entry(key).or_insert(pool).clone())
}

pub fn options(threads: Option<u16>) -> Result<Options, Error> {
    Ok(Options::default().with_threads(pool(threads)?))
}
