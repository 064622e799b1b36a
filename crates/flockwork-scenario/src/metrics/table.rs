//! Metrics over time, as CSV.

use flockwork_loader::Error;
use flockwork_loader::front_end::name_cell;

use super::metric::Metric;
use crate::output::{CsvFile, OutputFile};
use crate::sample::Sample;

/// Writes `tick,time,flock` and a column per metric, with a row for each flock of each sample. A
/// metric that has too few boids leaves its cell empty.
pub struct MetricsWriter {
    file: CsvFile,
    metrics: Vec<Metric>,
}

impl MetricsWriter {
    /// Starts the file with its header.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn new(file: OutputFile, metrics: &[Metric]) -> Result<Self, Error> {
        let names = ["tick", "time", "flock"].map(String::from).into_iter();
        let file = CsvFile::new(file, names.chain(metrics.iter().map(Metric::to_string)))?;
        Ok(Self { file, metrics: metrics.to_vec() })
    }

    /// Measures `sample`, and writes a row for each flock.
    ///
    /// # Errors
    /// If the file cannot be written, or a metric has no value for a single flock.
    pub fn record(&mut self, sample: &Sample) -> Result<(), Error> {
        self.metrics.iter().try_for_each(|metric| metric.check_per_flock(sample.flocks.len()))?;
        for (number, name) in sample.flock_names().enumerate() {
            self.file.tick_and_time(sample.tick(), sample.time())?;
            self.file.cell(name_cell(name))?;
            let flock = sample.narrowed_to(Some(number));
            self.metrics.iter().try_for_each(|metric| self.file.value(flock.measure(metric)))?;
            self.file.end_row()?;
        }
        Ok(())
    }

    /// Makes the rows so far outlast a crash or a failure, in a file named `.NAME.*.part`.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn persist(&mut self) -> Result<(), Error> {
        self.file.persist()
    }

    /// Finishes the file, and gives it its real name.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn finish(self) -> Result<(), Error> {
        self.file.finish()
    }
}
