//! How every call into the engine is made.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flockwork_cli::plain_message;
use flockwork_loader::Error;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Does `work` without the GIL. Bad input becomes a `ValueError`, and any other failure a `RuntimeError`.
pub fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    match py.detach(|| catch_unwind(AssertUnwindSafe(work))) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) if error.is_bad_input() => Err(PyValueError::new_err(plain_message(&error))),
        Ok(Err(error)) => Err(PyRuntimeError::new_err(plain_message(&error))),
        Err(_) => Err(PyRuntimeError::new_err(
            "Flockwork has a bug here, which it has described on standard error",
        )),
    }
}

/// Call it only without the GIL, which the holder may be waiting for. A panic has been reported by the call that had it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
