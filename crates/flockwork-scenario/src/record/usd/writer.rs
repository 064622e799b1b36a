//! Adding each sample to the tracks of its attributes.

use std::io;
use std::sync::Arc;

use flockwork_loader::{Error, FlockInfo};
use glam::Vec3;

use super::rotations::Rotations;
use super::settings::RecordSettings;
use super::track::Track;
use crate::output::OutputFile;
use crate::sample::{Sample, StateName};

pub(crate) struct Usd {
    pub(super) file: OutputFile,
    pub(super) settings: RecordSettings,
    pub(super) frames_per_second: f64,
    frames_per_sample: f64,
    /// The first and the last time code.
    pub(super) span: Option<(f64, f64)>,
    pub(super) flocks: Arc<[FlockInfo]>,
    pub(super) tracks: Tracks,
    pub(super) rotations: Rotations,
}

pub(super) struct Tracks {
    pub(super) ids: Track,
    pub(super) flocks: Track,
    pub(super) positions: Track,
    pub(super) velocities: Track,
    pub(super) rotations: Track,
    pub(super) widths: Track,
    pub(super) extents: Track,
    /// Each boid's size against its flock's, if those differ in the first sample.
    pub(super) scales: Option<Track>,
    /// One for each state of the formulas.
    pub(super) states: Vec<(StateName, Track)>,
}

impl Tracks {
    fn all(&mut self) -> impl Iterator<Item = &mut Track> {
        let Self { ids, flocks, positions, velocities, rotations, widths, extents, scales, states } =
            self;
        [ids, flocks, positions, velocities, rotations, widths, extents]
            .into_iter()
            .chain(scales)
            .chain(states.iter_mut().map(|it| &mut it.1))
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
            scales: None,
            states: Vec::new(),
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
            for state in &sample.states.names {
                self.tracks.states.push((state.clone(), Track::new(self.file.scratch()?)));
            }
            let differ = sample
                .boids
                .iter()
                .filter(|boid| boid.radius != self.flocks[boid.flock].settings.radius());
            if sample.team.sum(differ.count()) > 0 {
                self.tracks.scales = Some(Track::new(self.file.scratch()?));
            }
        }
        self.span = Some((self.span.map_or(code, |(first, _)| first), code));

        let (up, tracks) = (self.settings.up_axis, &mut self.tracks);
        let (mut low, mut high) = (Vec3::MAX, Vec3::MIN);
        tracks.all().try_for_each(|track| track.begin(code))?;
        self.rotations.begin_sample(code, self.frames_per_second);
        for (boid, states) in sample.in_order() {
            let (position, width) = (up.place(boid.position), 2.0 * boid.radius);
            (low, high) = (low.min(position - width), high.max(position + width));
            tracks.ids.push(boid.id.cast_signed())?;
            tracks.flocks.push(boid.flock as i64)?;
            tracks.positions.push(position)?;
            tracks.velocities.push(up.place(boid.velocity))?;
            tracks
                .rotations
                .push(self.rotations.follow(boid.id, up.turn(sample.rotation(&boid)))?)?;
            tracks.widths.push(width)?;
            for (state, track) in &mut tracks.states {
                match *states
                    .get(state.place.clone())
                    .filter(|it| !it[0].is_nan())
                    .unwrap_or(&[0.0; 3][..state.place.len()])
                {
                    [x, y, z] if state.is_spatial => track.push(up.place(Vec3::new(x, y, z)))?,
                    [x, y, z] => track.push(Vec3::new(x, y, z))?,
                    ref numbers => track.push(numbers[0])?,
                }
            }
            if let Some(scales) = &mut tracks.scales {
                scales
                    .push(Vec3::splat(boid.radius / self.flocks[boid.flock].settings.radius()))?;
            }
        }
        let corners = if low.x <= high.x { [low, high] } else { [Vec3::ZERO; 2] };
        corners.into_iter().try_for_each(|corner| tracks.extents.push(corner))?;
        tracks.all().try_for_each(Track::end)?;
        self.rotations.end_sample(code)
    }
}

/// Rounds a `value` that is very nearly whole. A tick's length is rounded to the nanosecond, which
/// must not move samples off whole frames.
fn snap(value: f64) -> f64 {
    if (value - value.round()).abs() <= (1e-6 * value).min(1e-4) { value.round() } else { value }
}
