//! The operations on quaternions whose bits differ between processors in glam, which adds up the four
//! parts in whatever order suits each instruction set. Turning a vector is the same everywhere.

use glam::Quat;

/// `rotation` at unit length. It is not finite if `rotation` is zero.
pub fn normalized(rotation: Quat) -> Quat {
    let [x, y, z, w] = rotation.to_array();
    let length = ((x * x + z * z) + (y * y + w * w)).sqrt();
    Quat::from_xyzw(x / length, y / length, z / length, w / length)
}

/// `outer * inner`: the rotation by `inner` and then by `outer`.
pub fn compose(outer: Quat, inner: Quat) -> Quat {
    let (a, b) = (outer.xyz(), inner.xyz());
    let vector = b * outer.w + a * inner.w + a.cross(b);
    Quat::from_xyzw(vector.x, vector.y, vector.z, outer.w * inner.w - a.dot(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_glam() {
        let (a, b) = (Quat::from_xyzw(1.0, -2.0, 3.0, 0.5), Quat::from_xyzw(-0.3, 0.1, 0.7, -2.0));
        assert!(normalized(a).abs_diff_eq(a.normalize(), 1e-6));
        let (a, b) = (a.normalize(), b.normalize());
        assert!(compose(a, b).abs_diff_eq(a * b, 1e-6));
    }
}
