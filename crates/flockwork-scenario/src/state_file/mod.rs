//! State files: one CSV row per boid.

mod header;
mod numbers;
mod read;

use std::borrow::Cow;

pub(crate) use self::read::{Reader, Row};
use crate::output::CsvFile;
use crate::{Error, OutputFile, Sample};

pub(crate) const COLUMNS: [&str; 8] = ["id", "flock", "x", "y", "z", "vx", "vy", "vz"];

/// A name as a CSV cell. One that a spreadsheet would run as a formula gets a leading apostrophe.
pub(crate) fn name_cell(name: &str) -> Cow<'_, str> {
    if name.starts_with(['=', '+', '-', '@', '\'']) {
        format!("'{name}").into()
    } else {
        name.into()
    }
}

impl Sample {
    /// Writes a state file, whose numbers read back exactly.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_state(&self, file: OutputFile) -> Result<(), Error> {
        let mut file = CsvFile::new(file, COLUMNS)?;
        write_boids(&mut file, self, |_| Ok(()))?;
        file.finish()
    }
}

/// A row for each boid, with the cells of `start_row` before its [`COLUMNS`].
pub(crate) fn write_boids(
    file: &mut CsvFile,
    sample: &Sample,
    start_row: impl Fn(&mut CsvFile) -> Result<(), Error>,
) -> Result<(), Error> {
    let names: Vec<_> = sample.flock_names().map(name_cell).collect();
    for boid in sample.in_order() {
        start_row(file)?;
        file.cell(boid.id)?;
        file.cell(&names[boid.flock])?;
        for number in [boid.position, boid.velocity].iter().flat_map(glam::Vec3::to_array) {
            file.cell(format_args!("{number:?}"))?;
        }
        file.end_row()?;
    }
    Ok(())
}
