//! Trajectories as USD text.
//!
//! The format keeps all the samples of an attribute together. So each attribute is gathered in a
//! nameless file beside the output, and those are joined at the end.

mod rotations;
mod stage;
mod track;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use glam::{Quat, Vec3};

use self::rotations::Rotations;
use self::track::Track;
use crate::setup::FlockInfo;
use crate::{Error, OutputFile, Sample};

/// How to record. So far, all of it concerns USD.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordSettings {
    /// The simulated time between two samples. 0.02 seconds by default.
    pub sample_time: Duration,
    /// The frame rate. By default each sample is one frame.
    pub frames_per_second: Option<f64>,
    /// The frame of tick 0. 1 by default.
    pub first_frame: i32,
    /// Y by default.
    pub up_axis: UpAxis,
    /// Both by default.
    pub prims: UsdPrims,
}

impl RecordSettings {
    flockwork::setters! {
        with_sample_time => sample_time: Duration,
        with_frames_per_second => frames_per_second: Some(f64),
        with_first_frame => first_frame: i32,
        with_up_axis => up_axis: UpAxis,
        with_prims => prims: UsdPrims,
    }
}

impl Default for RecordSettings {
    fn default() -> Self {
        Self {
            sample_time: Duration::from_millis(20),
            frames_per_second: None,
            first_frame: 1,
            up_axis: UpAxis::Y,
            prims: UsdPrims::Both,
        }
    }
}

/// The axis that points up in an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// As in the simulation.
    Y,
    /// The simulation's (x, y, z) becomes (x, -z, y).
    Z,
}

/// The forms in which the boids are exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UsdPrims {
    /// A `PointInstancer`, with a dart for each flock.
    Instancer,
    /// `Points`, with orientations as a primvar.
    Points,
    /// One of each.
    Both,
}

impl UpAxis {
    fn place(self, vector: Vec3) -> Vec3 {
        if self == Self::Z { Vec3::new(vector.x, -vector.z, vector.y) } else { vector }
    }

    /// The prototypes are modeled in the export's axes too, so only the rotation's axis changes.
    fn turn(self, rotation: Quat) -> Quat {
        Quat::from_vec4(self.place(rotation.xyz()).extend(rotation.w))
    }
}

pub(super) struct Usd {
    file: OutputFile,
    settings: RecordSettings,
    frames_per_second: f64,
    frames_per_sample: f64,
    /// The first and the last time code.
    span: Option<(f64, f64)>,
    flocks: Arc<[FlockInfo]>,
    tracks: Tracks,
    rotations: Rotations,
}

struct Tracks {
    ids: Track,
    flocks: Track,
    positions: Track,
    velocities: Track,
    rotations: Track,
    widths: Track,
    extents: Track,
}

impl Tracks {
    fn all(&mut self) -> [&mut Track; 7] {
        let Self { ids, flocks, positions, velocities, rotations, widths, extents } = self;
        [ids, flocks, positions, velocities, rotations, widths, extents]
    }
}

impl Usd {
    pub fn new(file: OutputFile, settings: &RecordSettings) -> Result<Self, Error> {
        let seconds = settings.sample_time.as_secs_f64();
        let frames_per_second = settings.frames_per_second.unwrap_or(snap(1.0 / seconds));
        if !(1e-12..=1e9).contains(&frames_per_second) || seconds == 0.0 {
            return Err(Error::input(format_args!(
                "the frame rate must be positive and finite, not {frames_per_second}"
            )));
        }
        let track = || file.scratch().map(Track::new).map_err(|error| file.failed(error));
        let tracks = Tracks {
            ids: track()?,
            flocks: track()?,
            positions: track()?,
            velocities: track()?,
            rotations: track()?,
            widths: track()?,
            extents: track()?,
        };
        Ok(Self {
            frames_per_sample: snap(frames_per_second * seconds),
            settings: settings.clone(),
            span: None,
            flocks: Arc::default(),
            rotations: Rotations::new(&file).map_err(|error| file.failed(error))?,
            file,
            frames_per_second,
            tracks,
        })
    }

    pub fn record(&mut self, sample: &Sample) -> Result<(), Error> {
        self.write_sample(sample).map_err(|error| self.file.failed(error))
    }

    fn write_sample(&mut self, sample: &Sample) -> io::Result<()> {
        let samples = snap(sample.time() / self.settings.sample_time.as_secs_f64());
        let frames = snap(samples * self.frames_per_sample);
        let code = f64::from(self.settings.first_frame) + frames;
        if self.span.is_none() {
            self.flocks = sample.flocks.clone();
        }
        self.span = Some((self.span.map_or(code, |(first, _)| first), code));

        let (up, tracks) = (self.settings.up_axis, &mut self.tracks);
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        tracks.all().into_iter().try_for_each(|track| track.begin(code))?;
        for boid in sample.in_order() {
            let (position, width) = (up.place(boid.position), 2.0 * sample.radius(&boid));
            (low, high) = (low.min(position - width), high.max(position + width));
            tracks.ids.push(boid.id.cast_signed())?;
            tracks.flocks.push(boid.flock as i64)?;
            tracks.positions.push(position)?;
            tracks.velocities.push(up.place(boid.velocity))?;
            tracks
                .rotations
                .push(up.turn(self.rotations.follow(boid.id, sample.rotation(&boid))?))?;
            tracks.widths.push(width)?;
        }
        let corners = if low.x <= high.x { [low, high] } else { [Vec3::ZERO; 2] };
        corners.into_iter().try_for_each(|corner| tracks.extents.push(corner))?;
        tracks.all().into_iter().try_for_each(Track::end)?;
        self.rotations.turn_over()
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.write_stage().map_err(|error| self.file.failed(error))?;
        self.file.finish()
    }
}

/// A tick's length is rounded to the nanosecond, which must not move samples off whole frames.
fn snap(value: f64) -> f64 {
    if (value - value.round()).abs() <= (1e-6 * value).min(1e-4) { value.round() } else { value }
}
