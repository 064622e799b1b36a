//! How every call into the engine is made.
//!
//! Lock a run only inside [`detached`], since the thread that holds the lock may be waiting for the GIL.

use std::panic::{AssertUnwindSafe, catch_unwind};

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
