use bevy_ecs::prelude::*;

use crate::{Bounds, IndexKind, Simd, Space, Threads};

/// The settings that all boids share. They can change on any tick.
#[derive(Resource, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct WorldSettings {
    /// 3D by default.
    pub space: Space,
    /// Open by default.
    pub bounds: Bounds,
    /// The key to every random number. 0 by default.
    pub seed: u64,
    /// The k-d tree by default.
    pub index: IndexKind,
    /// By default a pool as large as rayon's global one. Results do not depend on it.
    pub threads: Threads,
    /// Detected by default. Results do not depend on it.
    pub simd: Simd,
    /// Moves `Transform`s smoothly between fixed ticks, which shows boids up to one tick late. True
    /// by default. Without it, each tick writes them.
    pub interpolate: bool,
}

impl Default for WorldSettings {
    fn default() -> Self {
        Self {
            space: Space::default(),
            bounds: Bounds::default(),
            seed: 0,
            index: IndexKind::default(),
            threads: Threads::default(),
            simd: Simd::default(),
            interpolate: true,
        }
    }
}

impl WorldSettings {
    setters! {
        with_space => space: Space,
        with_bounds => bounds: Bounds,
        with_seed => seed: u64,
        with_index => index: IndexKind,
        with_threads => threads: Threads,
        with_simd => simd: Simd,
        with_interpolate => interpolate: bool,
    }
}
