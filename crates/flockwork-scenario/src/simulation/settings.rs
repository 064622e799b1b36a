//! Reading and changing the settings of a run.

use flockwork_loader::Error;
use flockwork_loader::front_end::{Arrays, Assignment, Part, Setting};

use super::Simulation;
use crate::expect::Expectation;

impl Simulation {
    /// Applies `KEY=VALUE` from this tick on, as an event's `set` would. It can also change
    /// `world.ticks`, and `expect`.
    ///
    /// # Errors
    /// If the key or the value is wrong. Nothing has changed then.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        let at = |error: Error| error.at(Assignment::place(assignment));
        let change = Assignment::parse(assignment)?;
        let (key, before) =
            (self.setup.document.canonical_key(&change.key), self.setup.document.clone());
        let part = match key.parts()[..] {
            ["world", "ticks"] | ["expect", ..] => None,
            _ => Some(Part::of(&key, &self.setup.names).map_err(at)?),
        };
        let outcome = self.setup.document.set(change).map_err(at).and_then(|()| match &part {
            Some(part) => self.setup.apply(part, self.app.world_mut()),
            None if key.0[0] == "expect" => {
                let (tick, tallies) = (self.tick(), Expectation::tallies(&self.expectations));
                Expectation::read_all(&self.setup)
                    .map(|all| self.expectations = Expectation::with_tallies(all, &tallies, tick))
            }
            None => self.setup.root().nearest(&key.0).read().map(|n| self.setup.timing.ticks = n),
        });
        match (outcome, part) {
            (Ok(()), None) => self.scenario.set(assignment),
            (Ok(()), Some(_)) => {
                self.timeline.cancel_ramps(&key);
                self.changes.push((self.tick(), assignment.to_owned()));
                Ok(())
            }
            (Err(error), part) => {
                self.setup.document = before;
                part.map_or(Ok(()), |part| self.setup.apply(&part, self.app.world_mut()))?;
                Err(error)
            }
        }
    }

    /// Like [`set`](Self::set), for an assignment that may name the `files`, which are given by name. Their
    /// names start with `<`, and they are kept only as long as a setting names them.
    pub fn set_with_files(
        &mut self,
        assignment: &str,
        files: Vec<(String, Arrays)>,
    ) -> Result<(), Error> {
        let has_files = !files.is_empty();
        files.into_iter().for_each(|(name, arrays)| self.setup.files.give(name, arrays));
        let outcome = self.set(assignment);
        if has_files {
            let texts = [&self.setup.document, self.scenario.document()]
                .map(|it| it.root.to_json().to_string());
            self.setup
                .files
                .forget(|name| name.starts_with('<') && !texts.iter().any(|it| it.contains(name)));
        }
        outcome
    }

    /// Whether `assignment` has been made in exactly these words, and its key has not been changed
    /// since.
    pub fn has_assignment(&self, assignment: &str) -> bool {
        let key = |text: &str| {
            Some(self.setup.document.canonical_key(&Assignment::parse(text).ok()?.key))
        };
        let Some(own) = key(assignment) else { return false };
        let overlaps = |other: &&String| key(other).is_some_and(|other| other.overlaps(&own));
        let mut first = self.scenario.assignments().iter().filter(overlaps);
        match (self.changes.iter().map(|(_, text)| text).rfind(overlaps), &own.parts()[..]) {
            (Some(last), _) => last == assignment,
            (None, ["world", "ticks"] | ["expect", ..]) => {
                first.next_back().is_some_and(|last| last == assignment)
            }
            (None, _) => first.any(|text| text == assignment),
        }
    }

    /// The setting at a dotted `key` as it is now, as TOML. It has none if it is off, or only its behavior knows its default.
    ///
    /// # Errors
    /// If there is no such key.
    pub fn get(&self, key: &str) -> Result<Option<String>, Error> {
        self.setup.get(key)
    }

    /// Every key of the world and of each flock, target, path, obstacle, area and link, as it is now.
    pub fn settings(&self) -> Vec<Setting> {
        self.setup.settings()
    }
}
