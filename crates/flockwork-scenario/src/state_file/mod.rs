//! State files: one CSV row per boid.

mod header;
mod numbers;
mod read;

use std::borrow::Cow;
use std::fmt::Write as _;

pub(crate) use self::read::{Row, read};
use crate::{Error, OutputFile, Sample};

const COLUMNS: [&str; 8] = ["id", "flock", "x", "y", "z", "vx", "vy", "vz"];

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
    pub fn write_state(&self, mut file: OutputFile) -> Result<(), Error> {
        self.write_rows(&mut file).map_err(|error| file.failed(error))?;
        file.finish()
    }

    fn write_rows(&self, file: &mut OutputFile) -> csv::Result<()> {
        let names: Vec<_> = self.flock_names().map(name_cell).collect();
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(COLUMNS)?;
        let mut cell = String::new();
        for boid in &self.boids {
            writer.write_field(boid.id.to_string())?;
            writer.write_field(names[boid.flock].as_bytes())?;
            for number in [boid.position, boid.velocity].iter().flat_map(glam::Vec3::to_array) {
                cell.clear();
                write!(cell, "{number:?}").expect("a string takes any text");
                writer.write_field(&cell)?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        Ok(writer.flush()?)
    }
}
