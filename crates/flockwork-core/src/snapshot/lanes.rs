//! The ways in which the data of several boids get into lanes.

use flockwork_spatial::{LaneArray, Lanes, MOST_LANES, WideFloat, WideVec3};
use glam::Vec3;

use crate::BoidSettings;

/// A vector for each lane, in memory.
#[derive(Clone, Copy, Default)]
pub struct LaneVectors([LaneArray; 3]);

impl LaneVectors {
    /// The vector of one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, vector: Vec3) {
        (self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane]) = vector.into();
    }

    /// The vectors of all lanes.
    #[inline(always)]
    pub fn load<L: Lanes>(&self) -> WideVec3<L> {
        WideVec3::load([&self.0[0].0, &self.0[1].0, &self.0[2].0], 0)
    }

    /// Overwrites all lanes.
    #[inline(always)]
    pub fn store<L: Lanes>(&mut self, vectors: WideVec3<L>) {
        let [xs, ys, zs] = &mut self.0;
        vectors.store([&mut xs.0, &mut ys.0, &mut zs.0], 0);
    }
}

/// The settings of the boid in each lane.
#[derive(Clone, Copy)]
pub enum LaneSettings<'a> {
    /// All lanes have these.
    Same(&'a BoidSettings),
    /// Each lane has its own.
    Each(&'a [&'a BoidSettings; MOST_LANES]),
}

impl<'a> LaneSettings<'a> {
    #[inline(always)]
    pub(crate) fn of(self, lane: usize) -> &'a BoidSettings {
        match self {
            Self::Same(settings) => settings,
            Self::Each(settings) => settings[lane % MOST_LANES],
        }
    }

    /// One of the numbers, in each lane.
    #[inline(always)]
    pub(crate) fn load<L: Lanes>(self, number: impl Fn(&BoidSettings) -> f32) -> WideFloat<L> {
        match self {
            Self::Same(settings) => number(settings).into(),
            Self::Each(settings) => WideFloat::from_fn(|lane| number(settings[lane])),
        }
    }
}

/// The lanes whose bits are set, in rising order.
#[inline(always)]
pub fn lanes_of(mut bits: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % MOST_LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
