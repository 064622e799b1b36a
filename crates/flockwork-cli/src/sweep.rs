//! `flockwork sweep`.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use clap::{ArgMatches, Args};
use flockwork_loader::Error;
use flockwork_scenario::{Axis, Behaviors, SweepResults, SweepSettings};

use crate::start::Start;
use crate::{console, interrupt, outputs};

#[derive(Args)]
#[command(mut_arg("scenario", |scenario| scenario.required(true)))]
pub struct Sweep {
    #[command(flatten)]
    start: Start,
    /// Try each value of a setting: KEY=A,B,C or KEY=FIRST:LAST:STEP; may be repeated for a grid
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// Change another setting in step with the `--vary` before it; may be repeated
    #[arg(long, value_name = "KEY=VALUES")]
    with: Vec<String>,
    /// Run each combination with this many seeds, counting up from the scenario's
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Start each value of the first `--vary` from where the one before it ended
    #[arg(long, requires = "vary")]
    carry: bool,
    /// Report each metric's mean over the ticks after these, rather than its last value
    #[arg(long, value_name = "TICKS")]
    burn_in: Option<u64>,
    /// How many ticks lie between the measurements of a mean
    #[arg(long, value_name = "N", default_value_t = 1, requires = "burn_in")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    /// Report this metric instead of the standard six; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    measure: Vec<String>,
    /// Measure this flock, rather than all boids
    #[arg(long, value_name = "NAME")]
    flock: Option<String>,
    /// Write a CSV row for each run
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Draw each metric of `--measure`, or else polarization, against the first `--vary`, as .svg or .png
    #[arg(long, value_name = "FILE", requires = "vary")]
    plot: Option<PathBuf>,
}

impl Sweep {
    pub fn execute(self, behaviors: Behaviors, matches: &ArgMatches) -> Result<(), Error> {
        let (scenario, settings) = (self.start.scenario("flock")?, self.settings(matches)?);
        let options = self.start.options(behaviors)?;
        let sweep = flockwork_scenario::Sweep::new(&scenario, &settings, &options)?;
        let inputs: Vec<PathBuf> =
            self.start.scenario.iter().cloned().chain(sweep.files()).collect();
        outputs::check(&[Some(&self.out), self.plot.as_deref()], &inputs)?;
        outputs::check_csv(&self.out)?;

        let stop = interrupt::watch()?;
        let (table, plot) = (outputs::open(&self.out)?, outputs::create(self.plot.as_deref())?);
        plot.as_ref().map_or(Ok(()), |plot| sweep.check_plot(plot))?;
        let is_stream = table.is_stream();
        let mut results = match is_stream {
            true => SweepResults::new(&sweep),
            false => SweepResults::open(&sweep, &self.out.with_added_extension("progress"))?,
        };
        let earlier = results.finished_runs();
        work(&sweep, &mut results, &stop)?;
        if !crate::ranks::is_first() {
            return Ok(());
        }

        let (runs, left) = (sweep.runs(), sweep.runs() - results.finished_runs());
        if left > 0 {
            let error =
                Error::failure(format_args!("interrupted with {left} of {runs} runs to go"));
            return Err(if is_stream {
                error
            } else {
                error.with_help("the same command goes on from here")
            });
        }
        results.warning().inspect(|warning| console::note(warning));
        results.write(table)?;
        plot.map_or(Ok(()), |plot| results.plot(plot))?;
        if let Some(journal) = results.discard_journal()? {
            console::note(&format!(
                "{} is kept, as it has runs of another sweep",
                journal.display()
            ));
        }
        let kept =
            if earlier > 0 { format!(", {earlier} of them from before") } else { String::new() };
        if is_stream {
            Ok(())
        } else {
            console::print(&format!("{}: {runs} runs{kept}\n", self.out.display()))
        }
    }

    /// Builds the settings from the flags. A `--with` belongs to the `--vary` before it, which only
    /// their positions in `matches` tell.
    fn settings(&self, matches: &ArgMatches) -> Result<SweepSettings, Error> {
        let places = |flag: &str| matches.indices_of(flag).into_iter().flatten();
        let mut settings = SweepSettings::default();
        settings.axes = self.vary.iter().map(|text| Axis::new(text)).collect::<Result<_, _>>()?;
        for (text, place) in self.with.iter().zip(places("with")) {
            let before =
                settings.axes.iter_mut().zip(places("vary")).filter(|(_, vary)| *vary < place);
            before
                .last()
                .ok_or_else(|| Error::input("`--with` must follow a `--vary`"))?
                .0
                .tie(text)?;
        }
        (settings.seeds, settings.carry) = (self.seeds, self.carry);
        (settings.burn_in, settings.every) = (self.burn_in, self.every);
        (settings.metrics, settings.flock) = (self.measure.clone(), self.flock.clone());
        Ok(settings)
    }
}

/// Does the runs that are left, here or on all ranks.
fn work(
    sweep: &flockwork_scenario::Sweep,
    results: &mut SweepResults,
    stop: &AtomicBool,
) -> Result<(), Error> {
    let bar = console::progress(sweep.runs() as u64, "runs")
        .with_position(results.finished_runs() as u64);
    bar.reset_eta();
    bar.tick();
    let progress = |runs: usize| bar.set_position(runs as u64);
    #[cfg(feature = "mpi")]
    if let Some(cluster) = crate::ranks::CLUSTER.get() {
        return results.run_by(progress, |jobs, record| cluster.sweep(sweep, jobs, stop, record));
    }
    results.run(stop, progress)
}
