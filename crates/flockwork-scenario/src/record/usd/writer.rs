//! Adding each sample to the tracks of its attributes.

use std::io::{self, Write};
use std::sync::Arc;

use flockwork_loader::Error;
use glam::Vec3;

use super::binary;
use super::clips::Clips;
use super::rotations::Rotations;
use super::settings::{RecordSettings, UsdPrims};
use super::stage::Stage;
use super::track::Track;
use super::tracks::{Content, Tracks};
use crate::output::OutputFile;
use crate::sample::Sample;

/// Binary samples go into a clip once they take this many bytes of memory.
///
/// The process that writes holds one clip in memory, or three samples if that is more.
const CLIP_SIZE: usize = 16 << 20;
const MOST_POSES: u32 = 64;

pub(crate) struct Usd {
    file: OutputFile,
    stage: Stage,
    frames_per_sample: f64,
    tracks: Tracks,
    rotations: Rotations,
    /// Only a binary file has them.
    clips: Option<Clips>,
    /// The memory that the samples in the tracks take.
    held: usize,
}

impl Usd {
    pub fn new(
        file: OutputFile,
        settings: &RecordSettings,
        is_binary: bool,
    ) -> Result<Self, Error> {
        let seconds = settings.sample_time.as_secs_f64();
        let frames_per_second = settings.frames_per_second.unwrap_or(snap(1.0 / seconds));
        if !(1e-12..=1e9).contains(&frames_per_second) || seconds == 0.0 {
            return Err(Error::input(format_args!(
                "the frame rate must be positive and finite, not {frames_per_second}"
            )));
        } else if let Some(poses) = settings.poses.filter(|it| !(1..=MOST_POSES).contains(it)) {
            return Err(Error::input(format_args!(
                "the number of poses must be from 1 to {MOST_POSES}, not {poses}"
            )));
        } else if settings.poses.is_some() && settings.prims == UsdPrims::Points {
            return Err(Error::input("poses need an instancer, since points have no model"));
        }
        Ok(Self {
            frames_per_sample: snap(frames_per_second * seconds),
            stage: Stage {
                settings: settings.clone(),
                frames_per_second,
                span: None,
                flocks: Arc::default(),
            },
            tracks: Tracks::default(),
            rotations: Rotations::new(&file).map_err(|error| file.failed(error))?,
            clips: is_binary.then(|| Clips::beside(&file)).transpose()?,
            held: 0,
            file,
        })
    }

    pub fn record(&mut self, sample: &Sample) -> Result<(), Error> {
        self.write_sample(sample).map_err(|error| self.file.failed(error))?;
        self.held += self.tracks.latest_size();
        // The latest sample stays, since its spins are not known yet.
        let count = self.tracks[Content::Ids].held().len().saturating_sub(1);
        if self.held > CLIP_SIZE && count > 0 {
            if sample.team.rank() == 0 {
                self.write_clip(count).map_err(|error| self.file.failed(error))?;
            }
            self.tracks.all.iter_mut().for_each(|track| track.release(count));
            self.held = self.tracks.latest_size();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.write_stage().map_err(|error| self.file.failed(error))?;
        self.file.finish()
    }

    fn write_stage(&mut self) -> io::Result<()> {
        if self.stage.span.is_some() {
            self.rotations.end_spins(&mut self.tracks[Content::Spins])?;
        }
        if self.clips.as_ref().is_some_and(|clips| !clips.all.is_empty()) {
            self.write_clip(self.tracks[Content::Ids].held().len())?;
        }
        let Some(clips) = self.clips.take() else {
            return self.stage.write(&mut self.file, &mut self.tracks);
        };
        self.file.write_all(&binary::root(&self.stage, &mut self.tracks, &clips.all)?)?;
        self.file.flush()?;
        if self.file.is_stream() && clips.all.is_empty() { Ok(()) } else { clips.finish() }
    }

    fn write_clip(&mut self, count: usize) -> io::Result<()> {
        let (first, bytes) =
            (&self.tracks[Content::Ids].held()[0], binary::clip(&self.tracks, count)?);
        self.clips.as_mut().map_or(Ok(()), |clips| clips.add(first.code, &bytes))
    }

    fn write_sample(&mut self, sample: &Sample) -> io::Result<()> {
        let Stage { settings, span, flocks, frames_per_second } = &mut self.stage;
        let samples = snap(sample.time() / settings.sample_time.as_secs_f64());
        let code = f64::from(settings.first_frame) + snap(samples * self.frames_per_sample);
        if span.is_none() {
            *flocks = sample.flocks.clone();
            let differ =
                sample.boids.iter().filter(|it| it.radius != flocks[it.flock].settings.radius());
            let has_scales = sample.team.sum(differ.count()) > 0;
            let place = (&self.file, self.clips.is_some());
            self.tracks = Tracks::new(place, settings.prims, &sample.states.names, has_scales)?;
        }
        *span = Some((span.map_or(code, |(first, _)| first), code));

        let (up, tracks) = (settings.up_axis, &mut self.tracks);
        let (mut low, mut high, has_scales) = (Vec3::MAX, Vec3::MIN, tracks.shows(Content::Scales));
        tracks.in_step().try_for_each(|track| track.begin(code))?;
        self.rotations.begin_sample(code, *frames_per_second);
        for (boid, states) in sample.in_order() {
            let (position, width) = (up.place(boid.position), 2.0 * boid.radius);
            (low, high) = (low.min(position - width), high.max(position + width));
            let prototype = settings.poses.map_or(boid.flock as i64, |poses| {
                boid.flock as i64 * i64::from(poses)
                    + (f64::from(sample.phase(&boid)) * f64::from(poses)) as i64
            });
            let rotation = up.turn(sample.rotation(&boid));
            let rotation = self.rotations.follow(boid.id, rotation, &mut tracks[Content::Spins])?;
            tracks[Content::Ids].push(boid.id.cast_signed())?;
            tracks[Content::Flocks].push(boid.flock as i64)?;
            tracks[Content::Prototypes].push(prototype)?;
            tracks[Content::Positions].push(position)?;
            tracks[Content::Velocities].push(up.place(boid.velocity))?;
            tracks[Content::Rotations].push(rotation)?;
            tracks[Content::Widths].push(width)?;
            for (state, track) in tracks.of_states() {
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
            if has_scales {
                let scale = boid.radius / flocks[boid.flock].settings.radius();
                tracks[Content::Scales].push(Vec3::splat(scale))?;
            }
        }
        let corners = if low.x <= high.x { [low, high] } else { [Vec3::ZERO; 2] };
        corners.into_iter().try_for_each(|corner| tracks[Content::Extents].push(corner))?;
        tracks.in_step().try_for_each(Track::end)?;
        self.rotations.end_sample(code, &mut tracks[Content::Spins])
    }
}

/// Rounds a `value` that is very nearly whole. A tick's length is rounded to the nanosecond, which
/// must not move samples off whole frames.
fn snap(value: f64) -> f64 {
    if (value - value.round()).abs() <= (1e-6 * value).min(1e-4) { value.round() } else { value }
}
