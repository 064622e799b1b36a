//! A scenario from the disk or from the built-in ones.

use std::path::Path;
use std::sync::Arc;

use flockwork_loader::{DiskFiles, Error, Scenario};

use crate::built_in::BuiltIn;

/// Reads the file at `path`, or else the built-in scenario of that name.
///
/// # Errors
/// If there is neither, or the file is not TOML.
pub fn open(path: impl AsRef<Path>) -> Result<Scenario, Error> {
    let path = path.as_ref();
    let is_bare_name = path.extension().is_none() && path.components().count() == 1;
    if is_bare_name && (path.is_dir() || !path.exists()) {
        return built_in(&path.to_string_lossy()).map_err(|error| {
            match path.with_extension("toml") {
                file if file.is_file() => {
                    error.with_help(format_args!("did you mean `{}`?", file.display()))
                }
                _ => error,
            }
        });
    }
    Scenario::read(path, Arc::new(DiskFiles))
}

/// The built-in scenario called `name`.
///
/// # Errors
/// If there is none.
pub fn built_in(name: &str) -> Result<Scenario, Error> {
    Scenario::parse(name, BuiltIn::named(name)?.text())
}
