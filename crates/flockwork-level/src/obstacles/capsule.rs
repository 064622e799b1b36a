//! Rays against capsules, and their surfaces.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{DVec3, Vec3};

/// How far a ray goes before it is inside the capsule. parry finds that by iteration, and now and then
/// misses, so this solves for the two balls and the tube between them.
pub(super) fn entry(ends: [Vec3; 2], radius: f32, origin: Vec3, direction: Vec3) -> Option<f32> {
    let [start, end] = ends.map(|end| end.as_dvec3() - origin.as_dvec3());
    let (direction, radius) = (direction.as_dvec3(), f64::from(radius));
    // This is when a point that moves from the origin along `way` comes within the radius of `center`.
    let reaches = |center: DVec3, way: DVec3| {
        let (outside, ahead) = (center.length_squared() - radius * radius, center.dot(way));
        let discriminant = ahead * ahead - way.length_squared() * outside;
        match outside <= 0.0 {
            true => Some(0.0),
            false => (ahead > 0.0 && discriminant >= 0.0)
                .then(|| outside / (ahead + discriminant.sqrt())),
        }
    };
    let tube = (end - start).try_normalize().and_then(|axis| {
        let at =
            reaches(start.reject_from_normalized(axis), direction.reject_from_normalized(axis))?;
        (0.0..=start.distance(end)).contains(&(direction * at - start).dot(axis)).then_some(at)
    });
    let entries = [tube, reaches(start, direction), reaches(end, direction)];
    entries.into_iter().flatten().reduce(f64::min).map(|at| at as f32)
}

/// The surface, facing outward. parry has such a mesh too, but takes its sines from the platform, whose bits differ.
pub(super) fn triangles([start, end]: [Vec3; 2], radius: f32) -> Vec<[Vec3; 3]> {
    const AROUND: usize = 32;
    /// The steps from a pole to its equator.
    const STEPS: usize = 16;
    let axis = (end - start).normalize_or(Vec3::Y);
    let across = axis.any_orthonormal_vector();
    let vertex = |ring: usize, number: usize| {
        let (pole, side, step) =
            if ring <= STEPS { (start, -1.0, ring) } else { (end, 1.0, 2 * STEPS + 1 - ring) };
        let (wide, high) = match step {
            STEPS => (1.0, 0.0),
            _ => libm::sincosf(FRAC_PI_2 * step as f32 / STEPS as f32),
        };
        let (sin, cos) = libm::sincosf(TAU * (number % AROUND) as f32 / AROUND as f32);
        pole + (axis * (side * high) + (across * cos + axis.cross(across) * sin) * wide) * radius
    };
    let cells = (0..=2 * STEPS).flat_map(|ring| (0..AROUND).map(move |number| (ring, number)));
    let triangles = cells.flat_map(|(ring, number)| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, on)| vertex(ring + up, number + on));
        [[a, b, c], [a, c, d]]
    });
    triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use flockwork_core::{Random, Space};

    /// Marches along each ray by the distance to the capsule, which cannot step past it.
    #[test]
    fn rays_enter_where_a_march_finds_the_surface() {
        let (mut random, mut hits) = (Random::keyed([1]), 0);
        for number in 0..20_000 {
            let scale = [0.01, 1.0, 300.0][number % 3];
            let [start, end, origin] =
                [2.0, 2.0, 6.0].map(|size| random.in_ball(Space::Xyz) * size * scale);
            let end = if number % 50 == 0 { start } else { end };
            let (radius, aim) = ((0.02 + random.unit()) * scale, start.lerp(end, random.unit()));
            let direction = match number % 7 {
                0 => (end - start).normalize_or(Vec3::X),
                _ => (aim + random.in_ball(Space::Xyz) * 2.0 * radius - origin).normalize(),
            };
            let gap = |along: f64| {
                let (offset, axis) = (
                    (origin - start).as_dvec3() + direction.as_dvec3() * along,
                    (end - start).as_dvec3(),
                );
                let share = (offset.dot(axis) / axis.length_squared().max(1e-30)).clamp(0.0, 1.0);
                offset.distance(axis * share) - f64::from(radius)
            };
            let (mut along, scale) = (0.0, f64::from(scale));
            while gap(along) > 1e-9 * scale && along < 20.0 * scale {
                along += gap(along);
            }
            match entry([start, end], radius, origin, direction) {
                Some(found) => assert!((f64::from(found) - along).abs() < 1e-3 * scale, "{number}"),
                None => assert!(along >= 20.0 * scale, "{number}"),
            }
            hits += usize::from(along < 20.0 * scale);
        }
        assert!((5000..15_000).contains(&hits), "{hits}");
    }
}
