//! Coloring boids by a state of a formula.

use std::f32::consts::TAU;

use flockwork_loader::Error;
use glam::Vec3;

use super::palette::Rgb;
use super::settings::RenderSettings;
use crate::sample::{BoidRecord, Sample, StateName};

/// The number of colors. With their shades, they fit into the palette of a GIF.
const STEPS: u8 = 14;

pub(super) struct Coloring {
    name: String,
    period: Option<f32>,
    state: Option<StateName>,
    /// The least and the greatest value in any frame so far, so that the colors do not flicker.
    span: (f32, f32),
}

impl Coloring {
    pub fn new(settings: &RenderSettings) -> Result<Option<Self>, Error> {
        flockwork::check::positive("color_period", settings.color_period).map_err(Error::input)?;
        let (period, span) = (settings.color_period, (f32::INFINITY, f32::NEG_INFINITY));
        Ok(settings.color_by.clone().map(|name| Self { name, period, state: None, span }))
    }

    /// Takes in the frame that is about to be drawn.
    pub fn follow(&mut self, sample: &Sample) -> Result<(), Error> {
        self.state = Some(sample.states.named(&self.name)?.clone());
        let values = sample.boids.iter().filter_map(|boid| self.value(boid, sample));
        self.span = values.fold(self.span, |(low, high), value| (low.min(value), high.max(value)));
        Ok(())
    }

    /// A vector counts by its length.
    fn value(&self, boid: &BoidRecord, sample: &Sample) -> Option<f32> {
        match *sample.states.get(boid.id, self.state.as_ref()?)? {
            [number] => Some(number),
            ref vector => Some(Vec3::from_slice(vector).length()),
        }
    }

    /// There is none for a boid without the state.
    pub fn of(&self, boid: &BoidRecord, sample: &Sample) -> Option<Rgb> {
        let (value, (low, high)) = (self.value(boid, sample)?, self.span);
        let share = self
            .period
            .map_or((value - low) / (high - low), |period| (value / period).rem_euclid(1.0));
        Some(self.color(((share * f32::from(STEPS)) as u8).min(STEPS - 1)))
    }

    pub fn colors(&self) -> impl Iterator<Item = Rgb> {
        (0..STEPS).map(|step| self.color(step))
    }

    /// The hues go all around for a period, and otherwise from blue over green to red.
    fn color(&self, step: u8) -> Rgb {
        let share = f32::from(step) / f32::from(STEPS);
        let hue = if self.period.is_some() { share } else { 0.64 - 0.69 * share };
        [0.0, 1.0, 2.0].map(|third| (160.0 + 95.0 * libm::cosf(TAU * (hue - third / 3.0))) as u8)
    }
}
