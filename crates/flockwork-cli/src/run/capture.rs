//! The pictures and recordings of `run`, for a program that runs the ticks itself.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;
use flockwork_loader::Error;
use flockwork_scenario::{OutputFile, Simulation};

use super::picture::{Picture, PictureFlags};
use super::series::{Series, SeriesFlags};
use crate::outputs;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

/// Files that are being written from the ticks of a run.
pub struct Capture(Series, Option<Picture>);

impl Capture {
    /// Begins the files that the `flags` of `run` ask for, which are to cover the next `ticks`.
    pub fn new(flags: &[OsString], simulation: &mut Simulation, ticks: u64) -> Result<Self, Error> {
        let Flags { every, series, picture } = Flags::try_parse_from(flags).map_err(|error| {
            Error::input(
                error
                    .to_string()
                    .trim_start_matches("error: ")
                    .split("\n\n")
                    .next()
                    .unwrap_or_default(),
            )
        })?;
        outputs::spare_inputs(
            &[&series.record, &series.density_map, &picture.render].map(Option::as_deref),
            simulation,
        )?;
        let picture =
            Picture::new(&picture, every, simulation, simulation.tick().saturating_add(ticks))?;
        Ok(Self(Series::new(&series, every, &[], simulation)?, picture))
    }

    /// Takes in the run as it is now. Call it at the start and after each tick.
    pub fn observe(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let sample = std::cell::LazyCell::new(|| simulation.sample());
        self.0.observe(simulation, || &sample)?;
        self.1.as_mut().map_or(Ok(()), |picture| picture.observe(simulation.tick(), || &sample))
    }

    /// Gives the files their names.
    pub fn finish(self) -> Result<(), Error> {
        self.0.finish()?;
        self.1.map_or(Ok(()), Picture::finish)
    }
}

/// Begins a checkpoint's file, unless that would replace the scenario or a file that it names.
pub fn create_checkpoint(path: &Path, simulation: &Simulation) -> Result<OutputFile, Error> {
    outputs::spare_inputs(&[Some(path)], simulation).and_then(|()| outputs::open(path))
}
