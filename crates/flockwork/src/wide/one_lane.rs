//! Runs a wide formula for one boid, so that the built-in behaviors are `NeighborBehavior`s too.

use flockwork_spatial::{OneLane, Period};

use super::{Boids, WideAccumulator, WideBehavior, WidePair, WideView};
use crate::snapshot::LaneSettings;
use crate::steering::{Accumulator, BoidView, Pair, VelocityResult};

/// The accumulator of a wide behavior, for one boid.
pub struct Single<B: WideBehavior>(B::Accumulator<OneLane>);

impl<B: WideBehavior> Accumulator for Single<B> {
    #[inline]
    fn init() -> Self {
        Self(WideAccumulator::init())
    }
}

impl<B: WideBehavior> Single<B> {
    #[inline(always)]
    pub(crate) fn start(behavior: &B, boid: &BoidView) -> Self {
        Self(behavior.init(&widen(boid)))
    }

    #[inline(always)]
    pub(crate) fn execute(&mut self, behavior: &B, pair: &Pair<B::Other>) {
        let pair = WidePair {
            boids: &widen(pair.boid),
            neighbor: pair.neighbor,
            other: pair.other,
            profiles: pair.profiles,
            wraps: pair.boid.context.period != Period::NONE,
            distance_squared: pair.distance_squared.into(),
        };
        behavior.execute(&pair, &mut self.0);
    }

    #[inline(always)]
    pub(crate) fn finalize(
        self,
        behavior: &B,
        boid: &BoidView,
        state: &mut B::State,
    ) -> VelocityResult {
        behavior.finalize(&widen(boid), std::slice::from_mut(state), self.0).single()
    }
}

#[inline(always)]
fn widen<'a>(boid: &'a BoidView) -> WideView<'a, OneLane> {
    WideView::new(Boids {
        states: std::slice::from_ref(boid.state),
        lanes: 1,
        settings: LaneSettings::Same(boid.settings),
        ranges: std::slice::from_ref(&boid.range),
        context: boid.context,
        world: boid.world,
        stream: boid.stream,
    })
}

/// Implements `NeighborBehavior` for a built-in wide behavior, with the same formula.
macro_rules! serve_single_pairs {
    ($behavior:ident) => {
        const _: () = {
            use $crate::steering::{BoidView, NeighborBehavior, Pair, VelocityResult};

            impl NeighborBehavior for $behavior {
                type Accumulator = Single<Self>;
                type Other = ();

                #[inline]
                fn query(&self, boid: &$crate::BoidSettings) -> $crate::Perception {
                    WideBehavior::query(self, boid)
                }

                #[inline]
                fn init(&self, boid: &BoidView) -> Single<Self> {
                    Single::start(self, boid)
                }

                #[inline]
                fn execute(&self, pair: &Pair, accumulator: &mut Single<Self>) {
                    accumulator.execute(self, pair);
                }

                #[inline]
                fn finalize(
                    &self,
                    boid: &BoidView,
                    state: &mut Self::State,
                    accumulator: Single<Self>,
                ) -> VelocityResult {
                    accumulator.finalize(self, boid, state)
                }
            }
        };
    };
}

pub(crate) use serve_single_pairs;
