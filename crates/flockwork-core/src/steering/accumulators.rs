use std::ops::{AddAssign, Mul};

use glam::{Vec3, Vec4};

/// What a [`NeighborBehavior`](super::NeighborBehavior) gathers from a boid's neighbors.
///
/// `()` gathers nothing, an `f32` is a plain sum from 0, an `Option` starts empty, and a tuple
/// gathers several things.
pub trait Accumulator {
    /// The value before the first neighbor.
    fn init() -> Self;
}

impl Accumulator for f32 {
    #[inline]
    fn init() -> Self {
        0.0
    }
}

macro_rules! tuples {
    ($(($($part:ident),*))*) => {$(
        impl<$($part: Accumulator),*> Accumulator for ($($part,)*) {
            #[inline]
            fn init() -> Self {
                ($($part::init(),)*)
            }
        }
    )*};
}

tuples!((A, B)(A, B, C)(A, B, C, D));

impl<T> Accumulator for Option<T> {
    #[inline]
    fn init() -> Self {
        None
    }
}

impl Accumulator for () {
    fn init() {}
}

/// The weighted mean of some vectors. Add offsets, not positions: they are right across the seam
/// of a wrapped world, and keep their precision far from the origin.
#[derive(Clone, Copy, Debug)]
pub struct Centroid(Vec4);

impl Centroid {
    /// Takes in one vector.
    #[inline]
    pub fn add(&mut self, vector: Vec3, weight: f32) {
        self.0 += vector.extend(1.0) * weight;
    }

    /// The weighted sum of the vectors.
    #[inline]
    pub fn sum(&self) -> Vec3 {
        self.0.truncate()
    }

    /// The sum of the weights.
    #[inline]
    pub fn weight(&self) -> f32 {
        self.0.w
    }

    /// The mean, unless nothing had any weight.
    #[inline]
    pub fn mean(&self) -> Option<Vec3> {
        (self.0.w > 0.0).then(|| (self.0 / self.0.w).truncate())
    }
}

impl Accumulator for Centroid {
    #[inline]
    fn init() -> Self {
        Self(Vec4::ZERO)
    }
}

/// The sum of some values, each times its weight. A `Vec4` sums a vector and a number for the
/// price of one.
#[derive(Clone, Copy, Debug, Default)]
pub struct WeightedSum<T = Vec3>(T);

impl<T: Copy + AddAssign + Mul<f32, Output = T>> WeightedSum<T> {
    /// Takes in one value.
    #[inline]
    pub fn add(&mut self, value: T, weight: f32) {
        self.0 += value * weight;
    }

    /// The sum.
    #[inline]
    pub fn sum(&self) -> T {
        self.0
    }
}

impl<T: Default> Accumulator for WeightedSum<T> {
    #[inline]
    fn init() -> Self {
        Self(T::default())
    }
}

macro_rules! extreme {
    ($(#[$doc:meta])* $name:ident, $better:tt) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<T>(Option<(f32, T)>);

        impl<T> $name<T> {
            /// Takes in one value. A NaN score is ignored, and of equal scores the first stays.
            #[inline]
            pub fn add(&mut self, score: f32, value: T) {
                if self.0.as_ref().map_or(!score.is_nan(), |best| score $better best.0) {
                    self.0 = Some((score, value));
                }
            }

            /// The winning score and its value.
            #[inline]
            pub fn best(self) -> Option<(f32, T)> {
                self.0
            }
        }

        impl<T> Accumulator for $name<T> {
            #[inline]
            fn init() -> Self {
                Self(None)
            }
        }
    };
}

extreme! {
    /// The value with the lowest score.
    MinBy, <
}

extreme! {
    /// The value with the highest score.
    MaxBy, >
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_accumulator_matches_a_case_on_paper() {
        let (mut centroid, mut sum, mut least, mut most) =
            <(Centroid, WeightedSum, MinBy<Vec3>, MaxBy<Vec3>)>::init();
        assert_eq!((centroid.mean(), least.best()), (None, None));
        least.add(f32::NAN, Vec3::ONE);
        for (vector, weight) in [(Vec3::X, 2.0), (Vec3::Y, 1.0), (Vec3::Z, 1.0)] {
            centroid.add(vector, weight);
            sum.add(vector, weight);
            least.add(weight, vector);
            most.add(weight, vector);
        }
        assert_eq!((centroid.mean(), centroid.weight()), (Some(Vec3::new(0.5, 0.25, 0.25)), 4.0));
        assert_eq!(sum.sum(), Vec3::new(2.0, 1.0, 1.0));
        assert_eq!((least.best(), most.best()), (Some((1.0, Vec3::Y)), Some((2.0, Vec3::X))));
    }
}
