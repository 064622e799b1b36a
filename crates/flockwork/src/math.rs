//! Turning one direction toward another.
//!
//! Every boid turns on every tick, so the angle functions are short polynomials with no branches.
//! They use only IEEE arithmetic, which gives the same bits everywhere.

use std::f32::consts::{FRAC_PI_2, PI};
use std::hint::select_unpredictable;

use glam::Vec3;

use crate::Space;

/// A vector shorter than this has no direction. Its square is still a normal float.
pub(crate) const TINY: f32 = 1e-18;

/// `value` capped at `most`, as one instruction. NaN becomes `most`.
#[inline(always)]
pub(crate) fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

/// `value` raised to `least`, as one instruction. NaN becomes `least`.
#[inline(always)]
pub(crate) fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
fn choose(first: bool, a: Vec3, b: Vec3) -> Vec3 {
    let pick = |a: f32, b: f32| select_unpredictable(first, a, b);
    Vec3::new(pick(a.x, b.x), pick(a.y, b.y), pick(a.z, b.z))
}

/// The turn that leads from a unit vector to some other vector.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    from: Vec3,
    /// The unit vector at right angles to `from`, on the side to turn to.
    side: Vec3,
    ahead: f32,
    aside: f32,
}

impl Turn {
    /// Straight behind has no side, so the turn goes to the left.
    #[inline(always)]
    pub fn new(from: Vec3, to: Vec3, space: Space) -> Self {
        Self::around(from, to, space.up())
    }

    /// Like [`new`](Self::new), given the space's up.
    #[inline(always)]
    pub fn around(from: Vec3, to: Vec3, up: Vec3) -> Self {
        let ahead = from.dot(to);
        let across = to - from * ahead;
        let aside = across.length();
        let left = up.cross(from);
        let left = choose(left.length_squared() > 1e-12, left, Vec3::X);
        // Nearer to the axis than this, `across` is mostly rounding error.
        let side = choose(aside > at_least(-1e-3 * ahead, TINY), across, left);
        Self { from, side: side * side.length().recip(), ahead, aside }
    }

    /// The whole angle, from 0 to π, within 2e-6.
    #[inline(always)]
    pub fn angle(&self) -> f32 {
        let (x, y) = (self.ahead.abs(), self.aside);
        let t = at_most(x, y) / at_least(at_least(x, y), TINY);
        // A minimax fit of atan on 0..=1.
        let (t2, t4) = (t * t, t * t * (t * t));
        let low = 0.999_977_26 - 0.332_623_47 * t2;
        let middle = 0.193_543_46 - 0.116_432_87 * t2;
        let high = 0.052_653_32 - 0.011_721_2 * t2;
        let angle = t * (low + t4 * (middle + t4 * high));
        let angle = select_unpredictable(y > x, FRAC_PI_2 - angle, angle);
        select_unpredictable(self.ahead < 0.0, PI - angle, angle)
    }

    /// The unit vector `angle` radians along the turn, for an angle from 0 to π.
    #[inline(always)]
    pub fn by(&self, angle: f32) -> Vec3 {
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
    use super::*;

    #[test]
    fn angles_agree_with_the_standard_library() {
        for step in 1..1000 {
            let angle = f64::from(step) / 1000.0 * std::f64::consts::PI;
            let direction = Vec3::new(angle.cos() as f32, angle.sin() as f32, 0.0);
            let turn = Turn::new(Vec3::X, direction * 7.0, Space::Xyz);
            assert!((turn.angle() - angle as f32).abs() < 3e-6, "{angle}");
            assert!(turn.by(angle as f32).distance(direction) < 2e-6, "{angle}");
        }
    }

    #[test]
    fn straight_behind_turns_left() {
        let turn = Turn::new(Vec3::X, Vec3::NEG_X, Space::Xy);
        assert_eq!(turn.angle(), PI);
        assert!(turn.by(FRAC_PI_2).distance(Vec3::Y) < 1e-6);
    }
}
