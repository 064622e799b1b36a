//! Stopping in good order when asked to.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use flockwork_scenario::Error;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Returns a flag that Ctrl-C or a request to terminate raises. A second Ctrl-C ends the process at
/// once.
pub fn watch() -> Result<Arc<AtomicBool>, Error> {
    let stop = Arc::new(AtomicBool::new(false));
    let registered = flag::register_conditional_default(SIGINT, stop.clone())
        .and_then(|_| flag::register(SIGINT, stop.clone()))
        .and_then(|_| flag::register(SIGTERM, stop.clone()));
    // With this signal caught, a file that outgrows its size limit causes a write error instead of
    // killing the process.
    #[cfg(unix)]
    let registered =
        registered.and_then(|_| flag::register(signal_hook::consts::SIGXFSZ, Arc::default()));
    registered.map_err(|error| Error::failure(format_args!("cannot watch for Ctrl-C: {error}")))?;
    Ok(stop)
}
