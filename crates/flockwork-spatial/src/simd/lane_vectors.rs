use glam::Vec3;

use super::{LaneArray, Lanes, MOST_LANES, WideVec3};

/// A vector for each lane, in memory.
#[derive(Clone, Copy, Default)]
pub struct LaneVectors([LaneArray; 3]);

impl LaneVectors {
    /// `vector` in every lane.
    #[inline]
    pub fn splat(vector: Vec3) -> Self {
        Self(vector.to_array().map(|along| LaneArray([along; MOST_LANES])))
    }

    /// The vector of one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0].0[lane], self.0[1].0[lane], self.0[2].0[lane])
    }

    /// Overwrites one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, vector: Vec3) {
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
