use super::WideBehavior;
use crate::{Rule, Sees};

/// Gives the [`Rule`] of a [`WideBehavior`] the methods that set whom it sees.
pub trait WideRule: sealed::Sealed {
    /// Sets [`Rule::range`].
    #[must_use]
    fn with_range(self, range: f32) -> Self;

    /// Sets [`Rule::fov`].
    #[must_use]
    fn with_fov(self, fov: f32) -> Self;

    /// Sets [`Rule::nearest`].
    #[must_use]
    fn with_nearest(self, nearest: u32) -> Self;

    /// Sets [`Rule::sees`].
    #[must_use]
    fn with_sees(self, sees: Sees) -> Self;
}

impl<B: WideBehavior> WideRule for Rule<B> {
    fn with_range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }

    fn with_fov(self, fov: f32) -> Self {
        Self { fov: Some(fov), ..self }
    }

    fn with_nearest(self, nearest: u32) -> Self {
        Self { nearest: Some(nearest), ..self }
    }

    fn with_sees(self, sees: Sees) -> Self {
        Self { sees: Some(sees), ..self }
    }
}

mod sealed {
    pub trait Sealed {}
    impl<B: super::WideBehavior> Sealed for super::Rule<B> {}
}
