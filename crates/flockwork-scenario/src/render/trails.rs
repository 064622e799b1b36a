//! Where the boids have just been.

use std::collections::VecDeque;

use glam::Vec3;

use crate::sample::{BoidRecord, Sample};

#[derive(Default)]
pub(super) struct Trails {
    /// How far back the trails reach, in seconds.
    length: f64,
    /// The recorded moments from new to old, each with its time and the boids' positions in id
    /// order.
    traces: VecDeque<(f64, Vec<(u64, Vec3)>)>,
}

impl Trails {
    pub fn new(length: f64) -> Self {
        Self { length, traces: VecDeque::new() }
    }

    pub fn trace(&mut self, sample: &Sample) {
        self.traces.retain(|(time, _)| sample.time() - time < self.length);
        let positions = sample.boids().iter().map(|boid| (boid.id, boid.position));
        self.traces.push_front((sample.time(), positions.collect()));
    }

    /// The pieces of a boid's trail, each with its strength from 1 down to 0. A piece that would
    /// streak across a wrapped world is left out.
    pub fn of(&self, boid: &BoidRecord, sample: &Sample) -> impl Iterator<Item = ([Vec3; 2], f32)> {
        let points = self.traces.iter().map_while(|(time, positions)| {
            let found = positions.binary_search_by_key(&boid.id, |&(id, _)| id).ok()?;
            Some((positions[found].1, sample.time() - time))
        });
        let pieces = points.scan((boid.position, 0.0), |last, point| {
            let (newer, age) = std::mem::replace(last, point);
            Some(([newer, point.0], (1.0 - age / self.length) as f32))
        });
        pieces.filter(|&([newer, older], strength)| {
            let direct = sample.settings.space.flatten(older - newer);
            strength > 0.0 && sample.offset(newer, older).distance(direct) < 0.5 * direct.length()
        })
    }
}
