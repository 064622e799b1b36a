//! The cohesion of the `own_cohesion` example, with one boid in each SIMD lane.

use flockwork::steering::Behavior;
use flockwork::wide::{Lanes, WideBehavior, WideFloat, WidePair, WideResult, WideVec3, WideView};

#[derive(Clone, PartialEq)]
pub struct WideCohesion;

impl Behavior for WideCohesion {
    const NAME: &str = "wide_cohesion";
    const WEIGHT: f32 = 0.3;
    type State = ();
}

impl WideBehavior for WideCohesion {
    const ADDS_ONLY_IF_SEEN: bool = true;
    /// The weighted sum of the offsets, and the sum of the weights.
    type Accumulator<L: Lanes> = (WideVec3<L>, WideFloat<L>);
    type Other = ();

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, (sum, weights): &mut Self::Accumulator<L>) {
        let weight = pair.if_seen(pair.closeness());
        *sum += pair.offset() * weight;
        *weights += weight;
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        (sum, weights): Self::Accumulator<L>,
    ) -> WideResult<L> {
        // With no neighbors the mean is NaN, which counts as no opinion.
        let mean = sum / weights;
        WideResult::toward(mean, weights.min(1.0) * (2.0 * mean.length() / boids.range()).min(1.0))
    }
}
