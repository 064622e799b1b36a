//! `flockwork run`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use flockwork_scenario::{
    Behaviors, Error, Metric, OutputFile, RenderSettings, Renderer, Sample, Simulation,
};

use crate::console;
use crate::start::{Outcome, Start};

/// A GIF has about this many frames at most, unless `--every` says otherwise.
const MOST_FRAMES: u64 = 250;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    start: Start,
    /// Write the state after the last tick, as CSV
    #[arg(long, value_name = "FILE")]
    final_state: Option<PathBuf>,
    /// Draw the last tick as a .png, or the whole run as a .gif
    #[arg(long, value_name = "FILE")]
    render: Option<PathBuf>,
    /// The size of the picture, in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "800x600", value_parser = parse_size, requires = "render")]
    size: [u32; 2],
    /// How many ticks lie between frames [default: enough for at most 250]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.ok_or("expected a width and a height, such as 800x600")
}

impl Run {
    pub fn execute(self, behaviors: Behaviors) -> Result<(), Error> {
        let scenario = self.start.scenario("flock")?;
        let mut outputs = Outputs { taken: self.start.scenario.as_deref().into_iter().collect() };
        let final_state = outputs.create(self.final_state.as_deref())?;
        let picture = outputs.create(self.render.as_deref())?;
        let mut simulation = Simulation::with_options(&scenario, &self.start.options(behaviors)?)?;

        let ticks = simulation.planned_ticks();
        let every = self.every.unwrap_or(ticks.div_ceil(MOST_FRAMES).max(1));
        let mut settings = RenderSettings::default();
        settings.size = self.size;
        settings.frame_time = simulation.dt().saturating_mul(every.try_into().unwrap_or(u32::MAX));
        let mut renderer = picture.map(|file| Renderer::new(file, &settings)).transpose()?;

        let started = Instant::now();
        let progress = console::progress(ticks, "ticks");
        while simulation.tick() < ticks {
            if let Some(renderer) = &mut renderer
                && renderer.is_animated()
                && simulation.tick().is_multiple_of(every)
            {
                renderer.draw(&simulation.sample())?;
            }
            simulation.step()?;
            progress.inc(1);
        }
        drop(progress);
        let seconds = started.elapsed().as_secs_f64();

        let sample = simulation.sample();
        if let Some(mut renderer) = renderer {
            renderer.draw(&sample)?;
            renderer.finish()?;
        }
        final_state.map_or(Ok(()), |file| sample.write_state(file))?;

        let outcome = Outcome::of(&simulation, &sample);
        let simulated = simulation.dt().as_secs_f64() * ticks as f64;
        // The metrics build an index of their own, which should not add to the peak of memory.
        drop(simulation);
        if self.start.json {
            return console::print_json(&outcome.json(&sample));
        }
        let title = format!(
            "{}: {} boids, {ticks} ticks, {simulated:.1} s simulated in {seconds:.1} s",
            scenario.name(),
            outcome.boids
        );
        console::print(&format!(
            "{title}\n\n{}",
            console::table(metric_rows(&sample).chain(outcome.rows()))
        ))
    }
}

fn metric_rows(sample: &Sample) -> impl Iterator<Item = (String, String)> {
    Metric::STANDARD.iter().map(|&metric| {
        let decimals = if matches!(metric, Metric::Count | Metric::Clusters) { 0 } else { 3 };
        (
            metric.name().to_owned(),
            sample.measure(metric).map_or("none".to_owned(), |value| format!("{value:.decimals$}")),
        )
    })
}

/// Keeps one output from replacing another, or the scenario.
struct Outputs<'a> {
    taken: Vec<&'a Path>,
}

impl<'a> Outputs<'a> {
    fn create(&mut self, path: Option<&'a Path>) -> Result<Option<OutputFile>, Error> {
        let Some(path) = path else { return Ok(None) };
        let file = OutputFile::create(path)?;
        if self.taken.iter().any(|other| file.replaces(other)) {
            return Err(Error::input(
                "this is the scenario or another output, which would be lost",
            )
            .at(path.display()));
        }
        self.taken.push(path);
        Ok(Some(file))
    }
}
