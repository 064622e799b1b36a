//! Trajectories, written as the run goes by, in memory that does not grow with its length.

mod parquet;
mod state;
mod usd;

use flockwork_loader::Error;
use flockwork_loader::internal::{COLUMNS, extension};

use self::parquet::Parquet;
use self::state::write_boids;
use self::usd::Usd;
pub use self::usd::{RecordSettings, UpAxis, UsdPrims};
use crate::output::{CsvFile, OutputFile};
use crate::sample::Sample;

enum Format {
    Csv(Box<CsvFile>),
    Parquet(Box<Parquet>),
    Usd(Box<Usd>),
}

/// Writes samples to CSV, Parquet or USD.
pub struct Recorder(Format);

impl Recorder {
    /// Starts the format that the extension of the file asks for. A pipe without one gets CSV.
    ///
    /// # Errors
    /// If the extension is not `.csv`, `.parquet` or `.usda`, a setting is out of range, or the
    /// file cannot be written.
    pub fn new(file: OutputFile, settings: &RecordSettings) -> Result<Self, Error> {
        let extension = extension(file.path());
        Ok(Self(match if extension.is_empty() && file.is_stream() { "csv" } else { &extension } {
            "csv" => {
                Format::Csv(CsvFile::new(file, ["tick", "time"].iter().chain(&COLUMNS))?.into())
            }
            "parquet" => Format::Parquet(Parquet::new(file)?.into()),
            "usda" => Format::Usd(Usd::new(file, settings)?.into()),
            _ => {
                let rule = "a recording's name must end in `.csv`, `.parquet` or `.usda`";
                return Err(Error::input(rule).in_file(file.path()));
            }
        }))
    }

    /// Whether the format holds rotations, which are best when the simulation
    /// [tracks them](crate::Simulation::track_orientations).
    pub fn has_orientations(&self) -> bool {
        matches!(self.0, Format::Usd(_))
    }

    /// Adds a sample, which must be later than the last.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn record(&mut self, sample: &Sample) -> Result<(), Error> {
        match &mut self.0 {
            Format::Csv(file) => {
                write_boids(file, sample, |file| file.tick_and_time(sample.tick(), sample.time()))
            }
            Format::Parquet(file) => file.record(sample),
            Format::Usd(file) => file.record(sample),
        }
    }

    /// Makes the rows so far outlast a crash or a failure, in a file named `.NAME.*.part`. Only CSV
    /// can be read unfinished, so for the other formats it does nothing.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn persist(&mut self) -> Result<(), Error> {
        if let Format::Csv(file) = &mut self.0 { file.persist() } else { Ok(()) }
    }

    /// Finishes the file, and gives it its real name.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        match self.0 {
            Format::Csv(file) => file.finish(),
            Format::Parquet(file) => file.finish(),
            Format::Usd(file) => file.finish(),
        }
    }
}
