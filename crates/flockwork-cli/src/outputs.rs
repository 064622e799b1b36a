//! Checks on the paths that a command will write to.

use std::path::{Path, PathBuf};

use flockwork_scenario::{Error, OutputFile};

/// Proves that each of `outputs` can be written, and would replace no other and none of `inputs`.
pub fn check(outputs: &[Option<&Path>], inputs: &[PathBuf]) -> Result<(), Error> {
    let outputs: Vec<&Path> = outputs.iter().flatten().copied().collect();
    for (number, path) in outputs.iter().enumerate() {
        // Opening and closing a pipe would tell its reader that all has been said.
        if path.exists() && !path.is_file() && !path.is_dir() {
            continue;
        }
        let file = OutputFile::create(path)?;
        let mut others =
            inputs.iter().map(PathBuf::as_path).chain(outputs[..number].iter().copied());
        if others.any(|other| file.replaces(other)) {
            let problem = "this is an input or another output, which would be lost";
            return Err(Error::input(problem).at(path.display()));
        }
    }
    Ok(())
}

pub fn create(path: Option<&Path>) -> Result<Option<OutputFile>, Error> {
    path.map(OutputFile::create).transpose()
}
