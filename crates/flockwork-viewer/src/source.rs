//! The scenario's file, and what has been tuned since it was read.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flockwork_loader::front_end::Key;
use flockwork_loader::{Error, Scenario};
use flockwork_scenario::{Behaviors, OutputFile};

#[derive(Clone)]
pub struct Source {
    /// The path of the file, or the name of a built-in scenario.
    path: PathBuf,
    /// The scenario as the file has it, without any tuning.
    base: Scenario,
    /// The tuned keys and their values, in the order in which they were last set.
    tuning: Vec<(String, String)>,
}

impl Source {
    pub fn open(path: &Path, assignments: &[String]) -> Result<Self, Error> {
        let mut source = Self {
            path: path.to_owned(),
            base: flockwork_scenario::open(path)?,
            tuning: Vec::new(),
        };
        for assignment in assignments {
            // The assignment is tried first, so that a malformed one is reported.
            source.scenario()?.set(assignment)?;
            Key::split_assignment(assignment)
                .inspect(|(key, value)| source.tune(key.trim(), value));
        }
        Ok(source)
    }

    pub fn scenario(&self) -> Result<Scenario, Error> {
        let mut scenario = self.base.clone();
        self.tuning.iter().try_for_each(|(key, value)| scenario.set(&format!("{key}={value}")))?;
        Ok(scenario)
    }

    pub fn tune(&mut self, key: &str, value: &str) {
        self.tuning.retain(|(other, _)| other != key);
        self.tuning.push((key.to_owned(), value.to_owned()));
    }

    pub fn is_tuned(&self) -> bool {
        !self.tuning.is_empty()
    }

    pub fn untuned(&self) -> Self {
        Self { tuning: Vec::new(), ..self.clone() }
    }

    /// Reads the file again. A tuned key keeps its value, unless the file has changed that key too.
    pub fn reread(&self) -> Result<Self, Error> {
        let base = flockwork_scenario::open(&self.path)?;
        let kept = self.tuning.iter().filter(|(key, _)| base.get(key) == self.base.get(key));
        Ok(Self { tuning: kept.cloned().collect(), path: self.path.clone(), base })
    }

    /// Drops each tuned value that the scenario refuses, and also returns the keys of those
    /// dropped.
    pub fn without_refused_tuning(self, behaviors: &Behaviors) -> (Self, Vec<String>) {
        let fits = |source: &Self| {
            source
                .scenario()
                .and_then(|scenario| flockwork_scenario::check(&scenario, behaviors))
                .is_ok()
        };
        if fits(&self) {
            return (self, Vec::new());
        }
        let (mut kept, mut undone) = (self.untuned(), Vec::new());
        for change in self.tuning {
            kept.tuning.push(change);
            if !fits(&kept) {
                undone.extend(kept.tuning.pop().map(|(key, _)| key));
            }
        }
        (kept, undone)
    }

    /// Whether the file on the disk is still the same as when it was read.
    pub fn is_as_on_disk(&self) -> bool {
        flockwork_scenario::open(&self.path).is_ok_and(|now| now.to_toml() == self.base.to_toml())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Suggests a path to save to. It lies beside the original file, so that the paths in the
    /// scenario still hold.
    pub fn suggested_path(&self) -> PathBuf {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        self.path.with_file_name(format!("{}-tuned.toml", stem.trim_end_matches("-tuned")))
    }

    /// Writes the tuned scenario, which is the file to watch from then on.
    pub fn save(&mut self, path: &Path, names_files: bool) -> Result<(), Error> {
        let directory =
            |file: &Path| Path::new(".").join(file).parent().and_then(|up| up.canonicalize().ok());
        if names_files && directory(path) != directory(&self.path) {
            return Err(Error::input(
                "the scenario names files beside it, so it must be saved there too",
            ));
        }
        let mut file = OutputFile::create(path)?;
        let written = file.write_all(self.scenario()?.to_toml().as_bytes());
        written.map_err(|error| {
            Error::failure(format_args!("cannot write {}: {error}", path.display()))
        })?;
        file.finish()?;
        *self = Self::open(path, &[])?;
        Ok(())
    }
}

/// Returns a file's modification time and length, which tell whether it has changed.
pub fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}
