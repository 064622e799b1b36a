use std::path::Path;

use crate::document::{Assignment, Document, Key};
use crate::files::Files;
use crate::plan::Plan;
use crate::{Behaviors, BuiltIn, Contents, Error, limits, text};

/// A scenario file, parsed but not yet checked. [`Simulation::new`](crate::Simulation::new) checks
/// and starts it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) document: Document,
    pub(crate) files: Files,
    assignments: Vec<String>,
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
            return Self::built_in(&name).map_err(|error| match path.with_extension("toml") {
                file if file.is_file() => {
                    error.with_help(format_args!("did you mean `{}`?", file.display()))
                }
                _ => error,
            });
        }
        if crate::output::extension(path) == "csv" {
            return Err(Error::input("this is a state file, not a scenario")
                .in_file(path)
                .with_help("name it in a scenario: `spawn = { file = \"start.csv\" }`"));
        }
        let scenario = Self::parse(&name, &text::read(path, limits::SCENARIO_BYTES)?)?;
        Ok(Self { files: Files::in_directory(path.parent().unwrap_or(Path::new(""))), ..scenario })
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
        let document = Document::parse(name, text)?;
        Ok(Self { document, files: Files::default(), assignments: Vec::new() })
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
        let outcome = self.document.set(Assignment::parse(assignment)?);
        outcome.map_err(|error| error.at(Assignment::place(assignment)))?;
        self.assignments.push(assignment.to_owned());
        Ok(())
    }

    /// The value at a dotted `key`, as TOML, if the file or an assignment gives one.
    pub fn get(&self, key: &str) -> Option<String> {
        let key = self.document.plain_key(&Key::parse(key).ok()?);
        Some(self.document.root.get(&key.0)?.to_text())
    }

    /// The file with what has been [`set`](Self::set) written into it. Its comments and layout stay.
    pub fn to_toml(&self) -> String {
        self.document.to_text()
    }

    /// What has been [`set`](Self::set), in order.
    pub(crate) fn assignments(&self) -> &[String] {
        &self.assignments
    }

    /// Checks the scenario, its events and the files that it names, without spawning any boid.
    ///
    /// # Errors
    /// Names the first thing that is wrong.
    pub fn check(&self, behaviors: &Behaviors) -> Result<Contents, Error> {
        let mut plan = Plan::read(self, behaviors, &crate::team::Team::default())?;
        plan.load_boids()?;
        Ok(plan.contents())
    }
}
