//! Writing boids as the rows of a state file.

use flockwork_loader::Error;
use flockwork_loader::internal::{COLUMNS, name_cell};

use crate::output::{CsvFile, OutputFile};
use crate::sample::Sample;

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

/// Writes a row for each boid. `start_row` writes any cells that go before the [`COLUMNS`].
pub(super) fn write_boids(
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
