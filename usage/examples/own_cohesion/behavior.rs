//! A centroid accumulator and a cohesion job, on nothing but the public traits.

use flockwork::steering::{
    Accumulator, Behavior, BoidView, NeighborBehavior, Pair, VelocityResult,
};
use glam::Vec4;

/// The weighted sum of the offsets, with the sum of the weights in `w`.
pub struct OwnCentroid(Vec4);

impl Accumulator for OwnCentroid {
    fn init() -> Self {
        Self(Vec4::ZERO)
    }
}

#[derive(Clone)]
pub struct OwnCohesion;

impl Behavior for OwnCohesion {
    const NAME: &str = "own_cohesion";
    const WEIGHT: f32 = 0.3;
    type State = ();
}

impl NeighborBehavior for OwnCohesion {
    type Accumulator = OwnCentroid;
    type Other = ();

    #[inline]
    fn execute(&self, pair: &Pair, centroid: &mut OwnCentroid) {
        centroid.0 += pair.offset().extend(1.0) * pair.closeness();
    }

    #[inline]
    fn finalize(
        &self,
        boid: &BoidView,
        _: &mut (),
        OwnCentroid(sum): OwnCentroid,
    ) -> VelocityResult {
        // With no neighbors the mean is NaN, which counts as no opinion.
        let mean = sum.truncate() / sum.w;
        VelocityResult::toward(mean, sum.w.min(1.0) * (2.0 * mean.length() / boid.range()).min(1.0))
    }
}
