//! `--render`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use flockwork_loader::Error;
use flockwork_loader::front_end::extension;
use flockwork_scenario::{RenderSettings, Renderer, Sample, Simulation, View};

use crate::outputs;

/// A GIF has about this many frames at most, unless `--every` says otherwise.
const MOST_FRAMES: u64 = 250;

/// A trail has about this many pieces at most.
const TRAIL_PIECES: u64 = 16;

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub struct PictureFlags {
    /// Draw the last tick as a .png, or the whole run as a .gif
    #[arg(long, value_name = "FILE")]
    pub render: Option<PathBuf>,
    /// The size of the picture, in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "800x600", requires = "render")]
    #[arg(value_parser = parse_size)]
    size: [u32; 2],
    /// Look from the `top`, `front` or `side`, or from AZIMUTH,ELEVATION in degrees
    #[arg(long, value_name = "VIEW", requires = "render", allow_hyphen_values = true)]
    camera: Option<View>,
    /// Keep this flock in the picture, rather than the whole world
    #[arg(long, value_name = "FLOCK", requires = "render")]
    follow: Option<String>,
    /// Draw where each boid has been in the last SECONDS
    #[arg(long, value_name = "SECONDS", requires = "render", value_parser = parse_seconds)]
    trails: Option<Duration>,
    /// Color the boids by this state of a formula
    #[arg(long, value_name = "STATE", requires = "render")]
    color_by: Option<String>,
    /// Take that state as a phase with this period
    #[arg(long, value_name = "PERIOD", requires = "color_by")]
    color_period: Option<f32>,
}

impl PictureFlags {
    pub fn animation(&self) -> Option<&std::path::Path> {
        self.render.as_deref().filter(|path| extension(path) == "gif")
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    sides.ok_or("expected a width and a height, such as 800x600")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds, such as 1.5")
}

/// Returns the simulated time that `ticks` ticks of length `dt` take.
pub fn span_of(ticks: u64, dt: Duration) -> Duration {
    dt.saturating_mul(ticks.try_into().unwrap_or(u32::MAX))
}

pub struct Picture {
    renderer: Renderer,
    every: u64,
    last_tick: u64,
    trail_ticks: u64,
}

impl Picture {
    pub fn new(
        flags: &PictureFlags,
        every: Option<u64>,
        simulation: &Simulation,
        last_tick: u64,
    ) -> Result<Option<Self>, Error> {
        let Some(file) = outputs::create(flags.render.as_deref())? else { return Ok(None) };
        flags.follow.as_ref().map(|flock| simulation.flock(flock)).transpose()?;
        let dt = simulation.dt();
        let every = every.unwrap_or((last_tick - simulation.tick()).div_ceil(MOST_FRAMES).max(1));
        let mut settings = RenderSettings::default();
        (settings.size, settings.frame_time) = (flags.size, span_of(every, dt));
        (settings.camera, settings.follow) = (flags.camera, flags.follow.clone());
        flags
            .color_by
            .as_ref()
            .map(|state| simulation.metric(&format!("state:{state}")))
            .transpose()?;
        (settings.color_by, settings.color_period) = (flags.color_by.clone(), flags.color_period);
        settings.trails = flags.trails.unwrap_or_default();
        let trail_ticks = (settings.trails.div_duration_f64(dt).ceil() as u64).min(last_tick);
        Ok(Some(Self { renderer: Renderer::new(file, &settings)?, every, last_tick, trail_ticks }))
    }

    pub fn observe<'a>(&mut self, tick: u64, sample: impl Fn() -> &'a Sample) -> Result<(), Error> {
        let (is_animated, left) = (self.renderer.is_animated(), self.last_tick - tick);
        if left == 0 || is_animated && tick.is_multiple_of(self.every) {
            self.renderer.draw(sample())?;
        }
        let is_in_a_trail = self.trail_ticks > 0 && (is_animated || left <= self.trail_ticks);
        if is_in_a_trail && left.is_multiple_of(self.trail_ticks.div_ceil(TRAIL_PIECES)) {
            self.renderer.trace(sample());
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        self.renderer.finish()
    }
}
