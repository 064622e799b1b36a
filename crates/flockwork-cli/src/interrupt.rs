//! Stopping in good order when asked to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use flockwork_loader::Error;
use signal_hook::{consts, flag};

/// Interrupts that come within this time count as one. A program such as `timeout` sends its signal
/// both to the process and to the process's group, so that it arrives twice.
const ECHO_TIME: Duration = Duration::from_millis(500);

/// How often the thread that times the echo looks for the first interrupt.
const POLL_PERIOD: Duration = Duration::from_millis(50);

/// Returns a flag that Ctrl-C, a request to terminate or a scheduler's warning raises. A later
/// Ctrl-C ends the process at once.
pub fn watch() -> Result<Arc<AtomicBool>, Error> {
    register().map_err(|error| Error::failure(format_args!("cannot watch for Ctrl-C: {error}")))
}

fn register() -> io::Result<Arc<AtomicBool>> {
    let (stop, is_echo_over) = (Arc::<AtomicBool>::default(), Arc::<AtomicBool>::default());
    flag::register_conditional_default(consts::SIGINT, is_echo_over.clone())?;
    flag::register(consts::SIGINT, stop.clone())?;
    flag::register(consts::SIGTERM, stop.clone())?;
    #[cfg(unix)]
    {
        // `mpirun` passes these on and waits, whereas it kills its ranks soon after the two above.
        flag::register(consts::SIGUSR1, stop.clone())?;
        flag::register(consts::SIGUSR2, stop.clone())?;
        // With this signal caught, a file that outgrows its size limit causes a write error instead
        // of killing the process.
        flag::register(consts::SIGXFSZ, Arc::default())?;
    }

    let is_stopping = stop.clone();
    thread::Builder::new().name("interrupt".into()).spawn(move || {
        while !is_stopping.load(Ordering::Relaxed) {
            thread::sleep(POLL_PERIOD);
        }
        thread::sleep(ECHO_TIME);
        is_echo_over.store(true, Ordering::Relaxed);
    })?;
    Ok(stop)
}
