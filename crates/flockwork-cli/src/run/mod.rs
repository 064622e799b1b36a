//! `flockwork run`.

mod capture;
mod picture;
mod series;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::Args;
use flockwork_loader::Error;
use flockwork_scenario::{Behaviors, Metric, Simulation, Verdict};
use serde_json::json;

pub use self::capture::{Capture, create_checkpoint};
use self::picture::{Picture, PictureFlags};
use self::series::{Series, SeriesFlags};
use crate::outcome::Outcome;
use crate::start::Start;
use crate::{console, interrupt, outputs};

/// The time between checkpoints, unless `--checkpoint-every` says otherwise.
const CHECKPOINT_PERIOD: Duration = Duration::from_secs(300);

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    start: Start,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
    /// Report this metric instead of the standard six; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    measure: Vec<String>,
    /// Leave the scenario's expectations unchecked
    #[arg(long)]
    no_expect: bool,
    /// How many ticks lie between rows or frames [default: 1, and for a GIF enough for 250 frames]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
    /// Write the state after the last tick, as CSV
    #[arg(long, value_name = "FILE")]
    final_state: Option<PathBuf>,
    /// Write the resolved settings, seed, version and state hash, as JSON
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
    /// Save the whole simulation at the end, every five minutes and on Ctrl-C
    #[arg(long, value_name = "FILE", help_heading = "Checkpoints")]
    checkpoint: Option<PathBuf>,
    /// Save it every N ticks instead
    #[arg(long, value_name = "N", requires = "checkpoint", help_heading = "Checkpoints")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    checkpoint_every: Option<u64>,
    /// Let the checkpoint replace one that is further on, or of another scenario
    #[arg(long, requires = "checkpoint", help_heading = "Checkpoints")]
    overwrite: bool,
    /// Carry on from a checkpoint; `--ticks` is still the total from tick 0
    #[arg(long, value_name = "FILE", help_heading = "Checkpoints")]
    resume: Option<PathBuf>,
    #[command(flatten)]
    series: SeriesFlags,
    #[command(flatten)]
    picture: PictureFlags,
}

impl Run {
    pub fn execute(mut self, behaviors: Behaviors) -> Result<(), Error> {
        // With a checkpoint, expectations are measured even under `--no-expect`, since a run that
        // resumes this one may check them.
        let drops_expectations = self.no_expect && self.checkpoint.is_none();
        self.start.set.extend(drops_expectations.then(|| "expect=[]".to_owned()));
        let mut simulation = self.begin(behaviors)?;
        simulation.notes().iter().for_each(|note| console::note(note));
        let metrics = simulation.metrics_or_standard(&self.measure)?;
        let stop = interrupt::watch()?;
        let mut series = Series::new(&self.series, self.every, &metrics, &mut simulation)?;
        let mut picture =
            Picture::new(&self.picture, self.every, &simulation, simulation.planned_ticks())?;
        let final_state = outputs::create(self.final_state.as_deref())?;
        let manifest = outputs::create(self.manifest.as_deref())?;

        let started = Instant::now();
        let outcome = self.simulate(&mut simulation, &mut series, &mut picture, &stop);
        let seconds = started.elapsed().as_secs_f64();
        if let Err(error) = outcome {
            simulation.warnings().iter().for_each(|warning| console::note(warning));
            return Err(if simulation.has_too_many_births() {
                self.cut_short(error, &simulation, series)?
            } else {
                error
            });
        }
        let warnings = simulation.team().gather(simulation.warnings().to_vec());
        BTreeSet::from_iter(warnings.iter().flatten())
            .into_iter()
            .for_each(|warning| console::note(warning));

        // A checkpoint must never be ahead of the rows and frames, since a run that resumes it
        // cannot make up for those. It can write every other output.
        if simulation.tick() < simulation.planned_ticks() {
            let error = Error::failure(format_args!("interrupted at tick {}", simulation.tick()));
            return Err(self.cut_short(error, &simulation, series)?);
        }
        series.finish()?;
        picture.take_if(|_| self.picture.animation().is_some()).map_or(Ok(()), Picture::finish)?;
        self.save(&simulation)?;
        final_state.map_or(Ok(()), |file| simulation.sample().write_state(file))?;
        picture.map_or(Ok(()), Picture::finish)?;
        manifest.map_or(Ok(()), |file| simulation.write_manifest(file))?;
        self.report(simulation, &metrics, seconds)
    }

    /// Checks the paths, and makes the simulation.
    fn begin(&self, behaviors: Behaviors) -> Result<Simulation, Error> {
        let options = self.start.options(behaviors)?;
        // The new checkpoint may replace the one that is resumed, and the final state may replace
        // the state file that the run starts from, unless that holds more.
        let [state, checkpoint, others @ ..] = [
            &self.final_state,
            &self.checkpoint,
            &self.manifest,
            &self.series.metrics,
            &self.series.record,
            &self.series.trips,
            &self.series.density_map,
            &self.picture.render,
        ]
        .map(Option::as_deref);
        outputs::check(
            &[&[state, checkpoint], &others[..]].concat(),
            self.start.scenario.as_slice(),
        )?;
        outputs::check(&[&[state], &others[..]].concat(), self.resume.as_slice())?;
        [state, self.series.metrics.as_deref(), self.series.trips.as_deref()]
            .into_iter()
            .flatten()
            .try_for_each(outputs::check_csv)?;
        let simulation = match &self.resume {
            Some(path) => {
                let growing = [
                    self.series.metrics.as_deref(),
                    self.series.record.as_deref(),
                    self.series.trips.as_deref(),
                    self.series.density_map.as_deref(),
                    self.picture.animation(),
                ];
                growing.into_iter().flatten().try_for_each(outputs::refuse_to_overwrite)?;
                self.start.resume(path, &options)?
            }
            None => Simulation::new_with(&self.start.scenario("flock")?, &options)?,
        };
        outputs::spare_inputs(&[&[checkpoint], &others[..]].concat(), &simulation)?;
        let source = outputs::scenario_file(&simulation);
        let inputs: Vec<PathBuf> = simulation.irreplaceable_files().chain(source).collect();
        outputs::check(&[state], &inputs).map_err(|error| {
            error.with_help("give it another name: a final state has only the columns `id,flock,x,y,z,vx,vy,vz`")
        })?;
        if let Some(path) = checkpoint.filter(|_| !self.overwrite && crate::ranks::is_first()) {
            let help = format!(
                "`--overwrite` replaces it, and `--resume {}` goes on from a checkpoint",
                path.display()
            );
            simulation.check_supersedes(path).map_err(|error| error.with_help(help))?;
        }
        Ok(simulation)
    }

    /// Runs to the end, or until `stop` is raised.
    fn simulate(
        &self,
        simulation: &mut Simulation,
        series: &mut Series,
        picture: &mut Option<Picture>,
        stop: &AtomicBool,
    ) -> Result<(), Error> {
        let ticks = simulation.planned_ticks();
        let progress = console::progress(ticks, "ticks").with_position(simulation.tick());
        progress.reset_eta();
        let mut last_saved = Instant::now();
        loop {
            let sample = std::cell::LazyCell::new(|| simulation.sample());
            series.observe(simulation, || &sample)?;
            picture
                .as_mut()
                .map_or(Ok(()), |picture| picture.observe(simulation.tick(), || &sample))?;
            drop(sample);
            if simulation.tick() >= ticks || any_rank(stop.load(Ordering::Relaxed)) {
                return Ok(());
            }

            simulation.step()?;
            progress.inc(1);
            let is_due = match self.checkpoint_every {
                Some(every) => simulation.tick().is_multiple_of(every),
                None => {
                    self.checkpoint.is_some() && any_rank(last_saved.elapsed() >= CHECKPOINT_PERIOD)
                }
            };
            if is_due && self.checkpoint.is_some() && simulation.tick() < ticks {
                series.persist()?;
                self.save(simulation)?;
                last_saved = Instant::now();
            }
        }
    }

    fn save(&self, simulation: &Simulation) -> Result<(), Error> {
        let Some(path) = &self.checkpoint else { return Ok(()) };
        // The path was checked when the run began, so an error now is a failure and not bad input.
        simulation.save(outputs::open(path).map_err(Error::failure)?)
    }

    /// Returns the `error` of a run that has stopped between two ticks. If a checkpoint is wanted, the rows so far are
    /// kept as the first part of the result, and then it is written.
    fn cut_short(
        &self,
        error: Error,
        simulation: &Simulation,
        series: Series,
    ) -> Result<Error, Error> {
        let Some(path) = &self.checkpoint else {
            return Ok(error.with_help("with `--checkpoint FILE`, an interrupted run can go on"));
        };
        series.finish()?;
        self.save(simulation)?;
        Ok(error.with_help(format_args!("go on with `--resume {}`", path.display())))
    }

    fn report(
        &self,
        simulation: Simulation,
        metrics: &[Metric],
        seconds: f64,
    ) -> Result<(), Error> {
        let name = simulation.scenario().name().to_owned();
        let outcome = Outcome::of(simulation);
        let verdicts = if self.no_expect { &[] } else { &outcome.verdicts[..] };
        if self.json {
            let mut report = outcome.json(metrics);
            report["expectations"] = json!(verdicts);
            console::print_json(&report)?;
        } else {
            let sample = &outcome.sample;
            let (boids, ticks, time) = (outcome.totals.boids, sample.tick(), sample.time());
            let mut text = format!(
                "{name}: {boids} boids, {ticks} ticks, {time:.1} s simulated in {seconds:.1} s\n\n{}",
                console::table(outcome.rows(metrics))
            );
            if !verdicts.is_empty() {
                text +=
                    &format!("\n{}", console::table(verdicts.iter().map(|one| (word(one), one))));
            }
            console::print(&text)?;
        }

        let failed = verdicts.iter().filter(|verdict| verdict.passed == Some(false));
        let failed: Vec<String> =
            failed.map(|verdict| format!("expected that {verdict}")).collect();
        if failed.is_empty() {
            return Ok(());
        }
        Err(Error::failure(failed.join("\n"))
            .at(name)
            .with_help("`--no-expect` leaves this unchecked"))
    }
}

/// Whether `is_so` holds on any rank. All ranks must make the same decision, whatever their own
/// clocks and signals say.
fn any_rank(is_so: bool) -> bool {
    crate::ranks::team().gather(is_so).contains(&true)
}

fn word(verdict: &Verdict) -> &'static str {
    verdict.passed.map_or("skipped", |passed| if passed { "passed" } else { "FAILED" })
}
