use std::path::Path;

use crate::document::{Assignment, Document};
use crate::files::Files;
use crate::plan::Plan;
use crate::setup::world::WorldSection;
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
            return Self::built_in(&name);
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

    /// The number of ticks that it asks for.
    ///
    /// # Errors
    /// If `[world]` has a mistake.
    pub fn ticks(&self) -> Result<u64, Error> {
        Ok(WorldSection::of(&self.document)?.timing.ticks)
    }

    /// What has been [`set`](Self::set), in order.
    pub fn assignments(&self) -> &[String] {
        &self.assignments
    }

    /// Checks the scenario, its events and the files that it names, without spawning any boid.
    ///
    /// # Errors
    /// Names the first thing that is wrong.
    pub fn check(&self, behaviors: &Behaviors) -> Result<Contents, Error> {
        let mut plan = Plan::read(self, behaviors)?;
        plan.load_boids()?;
        Ok(plan.contents())
    }

    /// Whether the two were read from files that say the same, apart from the length of the run
    /// and the expectations. What has been `set` since plays no part.
    pub fn has_same_source(&self, other: &Self) -> bool {
        let essence = |scenario: &Self| {
            let mut source = Self::parse("", &scenario.document.text).ok()?;
            ["world.ticks=0", "expect=[]"].iter().try_for_each(|blank| source.set(blank)).ok()?;
            Some(source.document.root.to_json())
        };
        essence(self) == essence(other)
    }
}
