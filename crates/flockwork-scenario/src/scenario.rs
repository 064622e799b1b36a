//! A scenario from the disk or from the built-in ones.

use std::path::Path;
use std::sync::Arc;

use flockwork_loader::internal::{Files, Share};
use flockwork_loader::{Behaviors, DiskFiles, Error};

use crate::built_in::BuiltIn;
use crate::check::{Checked, Contents};

/// A scenario file, parsed but not yet checked. [`Simulation::new`](crate::Simulation::new) checks
/// and starts it.
#[derive(Clone, Debug)]
pub struct Scenario(pub(crate) flockwork_loader::Scenario);

impl Scenario {
    /// Reads the file at `path`, or else the built-in scenario of that name.
    ///
    /// # Errors
    /// If there is neither, or the file is not TOML.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        let is_bare_name = path.extension().is_none() && path.components().count() == 1;
        if is_bare_name && (path.is_dir() || !path.exists()) {
            return Self::built_in(&name).map_err(|error| match path.with_extension("toml") {
                file if file.is_file() => {
                    error.with_help(format_args!("did you mean `{}`?", file.display()))
                }
                _ => error,
            });
        }
        flockwork_loader::Scenario::read(path, Arc::new(DiskFiles)).map(Self)
    }

    /// The built-in scenario called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        Self::parse(name, BuiltIn::named(name)?.text())
    }

    /// Parses `text`, which errors will call `name`. Its paths are relative to the working
    /// directory.
    ///
    /// # Errors
    /// If it is not TOML.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let scenario = flockwork_loader::Scenario::parse(name, text, Arc::new(DiskFiles))?;
        Ok(Self(scenario.with_files(Files::default())))
    }

    /// The path or the built-in name.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Applies `KEY=VALUE`, where the key is dotted and the value is TOML or a bare word. A number
    /// in the key picks from a list.
    ///
    /// # Errors
    /// If the assignment is malformed. An unknown key is found when the simulation starts.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        self.0.set(assignment)
    }

    /// Lets `text` stand for the file called `name`.
    #[doc(hidden)]
    pub fn give_file(&mut self, name: &str, text: &str) {
        self.0.files_mut().give(name, text);
    }

    /// The value at a dotted `key`, as TOML, if the file or an assignment gives one.
    pub fn get(&self, key: &str) -> Option<String> {
        self.0.get(key)
    }

    /// Returns the file's text with what has been [`set`](Self::set) written into it. Its comments
    /// and layout are kept.
    pub fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    /// Checks the scenario, its events and the files that it names, without spawning any boid.
    ///
    /// # Errors
    /// Names the first thing that is wrong.
    pub fn check(&self, behaviors: &Behaviors) -> Result<Contents, Error> {
        let mut checked = Checked::read(&self.0, behaviors, Share::default())?;
        checked.plan.load_boids()?;
        Ok(checked.contents())
    }
}
