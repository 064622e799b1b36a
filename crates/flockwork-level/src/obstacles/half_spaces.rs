//! The nearest vector that meets some linear limits, by adding the limits one at a time.

use glam::Vec3;

/// Asks that a vector's part along the unit `normal` be at least `least`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub normal: Vec3,
    pub least: f32,
}

/// The vector nearest to `wish` that meets every limit to within `slack`, if there is one.
pub(super) fn project(wish: Vec3, limits: &[Limit], slack: f32) -> Option<Vec3> {
    within(wish, limits, slack, &[])
}

/// Keeps `wish`'s parts along the orthonormal `held` directions as they are. A limit that is broken
/// must hold exactly in the answer, so it takes away one more direction for those before it.
fn within(wish: Vec3, limits: &[Limit], slack: f32, held: &[Vec3]) -> Option<Vec3> {
    let mut best = wish;
    for (earlier, limit) in limits.iter().enumerate() {
        if best.dot(limit.normal) >= limit.least - slack {
            continue;
        }
        let (free, length) = held
            .iter()
            .fold(limit.normal, |normal, &way| normal.reject_from_normalized(way))
            .normalize_and_length();
        if length < 1e-3 || held.len() == 3 {
            return None;
        }
        let on_limit = wish + free * ((limit.least - wish.dot(limit.normal)) / length);
        let mut ways = [free; 3];
        ways[..held.len()].copy_from_slice(held);
        best = within(on_limit, &limits[..earlier], slack, &ways[..=held.len()])?;
    }
    Some(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wall_a_crease_and_a_squeeze_match_the_cases_on_paper() {
        let limit = |x: f32, y: f32, least| Limit { normal: Vec3::new(x, y, 0.0), least };
        let wish = Vec3::new(-2.0, 0.1, 3.0);
        assert_eq!(project(wish, &[limit(1.0, 0.0, 0.5)], 0.0), Some(Vec3::new(0.5, 0.1, 3.0)));
        let crease =
            project(wish, &[limit(0.28, 0.96, 0.0), limit(0.28, -0.96, 0.0)], 1e-6).unwrap();
        assert!(crease.distance(Vec3::Z * 3.0) < 1e-5);
        assert_eq!(project(wish, &[limit(1.0, 0.0, 0.5), limit(-1.0, 0.0, 0.5)], 1e-6), None);
    }
}
