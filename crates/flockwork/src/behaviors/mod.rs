//! The built-in behaviors. Each goes into a [`Rule`].

mod alignment;
mod cohesion;
mod separation;

use bevy_app::App;
use bevy_ecs::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::alignment::Alignment;
pub use self::cohesion::{Cohesion, CohesionState};
pub use self::separation::{Separation, SeparationFalloff};
use crate::behavior::{NeighborBehavior, Pair, SimpleBehavior};
use crate::{AddBehavior, Rule};

/// Something that wants to hear of every behavior that files can name.
pub trait BehaviorVisitor {
    /// Called once per neighbor behavior.
    fn neighbor<B: NeighborBehavior + DeserializeOwned>(&mut self);

    /// Called once per simple behavior.
    fn simple<B: SimpleBehavior + DeserializeOwned>(&mut self);
}

/// Shows `visitor` each built-in behavior.
pub fn visit_built_in(visitor: &mut impl BehaviorVisitor) {
    visitor.neighbor::<Alignment>();
    visitor.neighbor::<Cohesion>();
    visitor.neighbor::<Separation>();
}

pub(crate) fn register(app: &mut App) {
    struct Register<'a>(&'a mut App);
    impl BehaviorVisitor for Register<'_> {
        fn neighbor<B: NeighborBehavior>(&mut self) {
            self.0.add_neighbor_behavior::<B>();
        }

        fn simple<B: SimpleBehavior>(&mut self) {
            self.0.add_simple_behavior::<B>();
        }
    }
    visit_built_in(&mut Register(app));
}

/// [`Cohesion`], [`Alignment`] and [`Separation`] at their defaults.
pub fn classic_rules() -> impl Bundle {
    (Rule::<Cohesion>::default(), Rule::<Alignment>::default(), Rule::<Separation>::default())
}

/// How much each neighbor counts in a mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Falloff {
    /// By its [`closeness`](Pair::closeness).
    #[default]
    Quadratic,
    /// All the same.
    None,
}

impl Falloff {
    #[inline]
    fn weight(self, pair: &Pair) -> f32 {
        match self {
            Self::Quadratic => pair.closeness(),
            Self::None => 1.0,
        }
    }
}
