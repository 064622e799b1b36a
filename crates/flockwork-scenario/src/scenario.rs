use std::path::{Path, PathBuf};

use crate::document::Document;
use crate::error::excerpt;
use crate::{BuiltIn, Error, limits, text};

/// A scenario file, parsed but not yet checked. [`Simulation::new`](crate::Simulation::new) checks
/// and starts it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) document: Document,
    /// What the paths in it are relative to.
    pub(crate) directory: PathBuf,
}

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
            return Self::built_in(&name);
        }
        if crate::output::extension(path) == "csv" {
            return Err(Error::input("this is a state file, not a scenario")
                .in_file(path)
                .with_help("name it in a scenario: `spawn = { file = \"start.csv\" }`"));
        }
        let scenario = Self::parse(&name, &text::read(path, limits::SCENARIO_BYTES)?)?;
        Ok(Self { directory: path.parent().unwrap_or(Path::new("")).to_owned(), ..scenario })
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
        Ok(Self { document: Document::parse(name, text)?, directory: PathBuf::new() })
    }

    /// The path or the built-in name.
    pub fn name(&self) -> &str {
        &self.document.name
    }

    /// Applies `KEY=VALUE`, where the key is dotted and the value is TOML or a bare word. A number
    /// in the key picks from a list.
    ///
    /// # Errors
    /// If the assignment is malformed. An unknown key is found when the simulation starts.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        let Some((key, value)) = assignment.split_once('=') else {
            return Err(Error::input(format_args!("`{}` has no `=`", excerpt(assignment)))
                .with_help("write KEY=VALUE, such as `world.dt=0.01`"));
        };
        self.document.set(key, value.trim(), &format!("--set {assignment}"))
    }
}
