//! Checks on the paths that a command will write to.

use std::path::{Path, PathBuf};

use flockwork_loader::Error;
use flockwork_loader::front_end::extension;
use flockwork_scenario::{OutputFile, Simulation};

use crate::ranks;

/// Checks that each of `outputs` can be written, and would replace neither another output nor any
/// of `inputs`.
pub fn check(outputs: &[Option<&Path>], inputs: &[PathBuf]) -> Result<(), Error> {
    let outputs: Vec<&Path> =
        outputs.iter().flatten().copied().filter(|_| ranks::is_first()).collect();
    for (number, path) in outputs.iter().enumerate() {
        // A pipe is not tried, since opening and closing it would give its reader the end of the
        // file.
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

/// The same [`check`], where the inputs are a simulation's scenario and the files that it names.
pub fn spare_inputs(outputs: &[Option<&Path>], simulation: &Simulation) -> Result<(), Error> {
    check(outputs, &Vec::from_iter(simulation.files().chain(scenario_file(simulation))))
}

/// The file that a simulation's scenario came from, if any.
pub fn scenario_file(simulation: &Simulation) -> Option<PathBuf> {
    Some(PathBuf::from(simulation.scenario().name())).filter(|path| path.is_file())
}

/// Refuses a name for a CSV file whose extension stands for another format.
pub fn check_csv(path: &Path) -> Result<(), Error> {
    if ["parquet", "usda", "usdc", "json", "xlsx", "tsv", "png", "gif", "svg"]
        .contains(&&*extension(path))
    {
        return Err(Error::input("this file can only be CSV, so its name should end in `.csv`")
            .at(path.display()));
    }
    Ok(())
}

/// Refuses to replace a file that has content. A resumed run writes only from its checkpoint's tick
/// on, so the earlier part would be lost.
pub fn refuse_to_overwrite(path: &Path) -> Result<(), Error> {
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Err(Error::input(
            "this may hold the run before the checkpoint, which would be lost",
        )
        .at(path.display())
        .with_help("give the resumed part a file of its own"));
    }
    Ok(())
}

pub fn create(path: Option<&Path>) -> Result<Option<OutputFile>, Error> {
    path.map(open).transpose()
}

/// Opens an output file. On every rank but 0, what is written to it is discarded.
pub fn open(path: &Path) -> Result<OutputFile, Error> {
    if ranks::is_first() { OutputFile::create(path) } else { OutputFile::sink(path) }
}
