//! Turning one direction toward another.
//!
//! Every boid turns on every tick, so the angle functions are short polynomials with no branches.
//! They use only IEEE arithmetic, which gives the same bits everywhere.

use std::f32::consts::{FRAC_PI_2, PI};

use flockwork_spatial::{Lanes, WideFloat, WideVec3};
use glam::Vec3;

use crate::Space;

/// A vector shorter than this has no direction. Its square is still a normal float.
pub const TINY: f32 = 1e-18;

/// `value` capped at `most`, as one instruction. NaN becomes `most`.
#[inline(always)]
pub(crate) fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

/// `value` raised to `least`, as one instruction. NaN becomes `least`.
#[inline(always)]
pub fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

/// The turn that leads from a unit vector to some other vector, in each lane.
#[derive(Clone, Copy)]
pub struct Turn<L: Lanes> {
    from: WideVec3<L>,
    /// The unit vector at right angles to `from`, on the side to turn to.
    side: WideVec3<L>,
    ahead: WideFloat<L>,
    aside: WideFloat<L>,
}

impl<L: Lanes> Turn<L> {
    /// Straight behind has no side, so the turn goes to the left.
    #[inline(always)]
    pub fn new(from: WideVec3<L>, to: WideVec3<L>, space: Space) -> Self {
        let ahead = from.dot(to);
        let across = to - from * ahead;
        let aside = across.length();
        // Nearer to the axis than this, `across` is mostly rounding error.
        let has_side = aside.cmpgt((-1e-3 * ahead).max(TINY));
        let mut side = across * aside.recip();
        if (!has_side).any() {
            let left = WideVec3::splat(space.up()).cross(from);
            let left = left.length_squared().cmpgt(1e-12).select(left, Vec3::X.into());
            side = has_side.select(side, left.normalize());
        }
        Self { from, side, ahead, aside }
    }

    /// The whole angle, from 0 to π, within 2e-6.
    #[inline(always)]
    pub fn angle(&self) -> WideFloat<L> {
        let (x, y) = (self.ahead.abs(), self.aside);
        let t = x.min(y) / x.max(y).max(TINY);
        // A minimax fit of atan on 0..=1.
        let (t2, t4) = (t * t, t * t * (t * t));
        let low = 0.999_977_26 - 0.332_623_47 * t2;
        let middle = 0.193_543_46 - 0.116_432_87 * t2;
        let high = 0.052_653_32 - 0.011_721_2 * t2;
        let angle = t * (low + t4 * (middle + t4 * high));
        let angle = y.cmpgt(x).select(FRAC_PI_2 - angle, angle);
        self.ahead.cmplt(0.0).select(PI - angle, angle)
    }

    /// The unit vector `angle` radians along the turn, for an angle from 0 to π.
    #[inline(always)]
    pub fn by(&self, angle: WideFloat<L>) -> WideVec3<L> {
        // Taylor series of the half angle.
        let x = angle * 0.5;
        let (x2, x4) = (x * x, x * x * (x * x));
        let sin_tail = (1.0 / 120.0 - x2 * (1.0 / 5040.0))
            + x4 * (1.0 / 362_880.0 - x2 * (1.0 / 39_916_800.0));
        let cos_tail =
            (1.0 / 24.0 - x2 * (1.0 / 720.0)) + x4 * (1.0 / 40_320.0 - x2 * (1.0 / 3_628_800.0));
        let sin = x * (1.0 - x2 * (1.0 / 6.0) + x4 * sin_tail);
        let cos = 1.0 - x2 * 0.5 + x4 * cos_tail;
        self.from * (1.0 - 2.0 * sin * sin) + self.side * (2.0 * sin * cos)
    }
}

#[cfg(test)]
mod tests {
    use flockwork_spatial::OneLane;

    use super::*;

    #[test]
    fn angles_agree_with_the_standard_library() {
        for step in 1..1000 {
            let angle = f64::from(step) / 1000.0 * std::f64::consts::PI;
            let direction = Vec3::new(angle.cos() as f32, angle.sin() as f32, 0.0);
            let turn = Turn::<OneLane>::new(Vec3::X.into(), (direction * 7.0).into(), Space::Xyz);
            assert!((turn.angle().lane(0) - angle as f32).abs() < 3e-6, "{angle}");
            assert!(turn.by((angle as f32).into()).lane(0).distance(direction) < 2e-6, "{angle}");
        }
    }

    #[test]
    fn straight_behind_turns_left() {
        let turn = Turn::<OneLane>::new(Vec3::X.into(), Vec3::NEG_X.into(), Space::Xy);
        assert_eq!(turn.angle().lane(0), PI);
        assert!(turn.by(FRAC_PI_2.into()).lane(0).distance(Vec3::Y) < 1e-6);
    }
}
