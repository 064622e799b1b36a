//! Which triangles of a mesh have a solid inside.

use std::collections::HashMap;

use glam::Vec3;

type Triangle = [Vec3; 3];

/// Sorts `triangles` into those of the closed parts, and the others. A part is all that hangs
/// together by edges, and is closed if each is run as often one way as the other. If no closed part
/// faces outward, they are rooms, and count with the others.
pub(super) fn closed_and_open(triangles: &[Triangle]) -> [Vec<Triangle>; 2] {
    // Edges are matched by position, since exporters split vertices along seams. Adding zero makes
    // -0 and 0 the same.
    let key = |corner: Vec3| (corner + 0.0).to_array().map(f32::to_bits);
    let mut parts: Vec<usize> = (0..triangles.len()).collect();
    let mut edges = HashMap::new();
    for (number, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.map(key);
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            let (first, balance) = edges.entry([from.min(to), from.max(to)]).or_insert((number, 0));
            *balance += if from < to { 1 } else { -1 };
            let roots = [*first, number].map(|triangle| root(&mut parts, triangle));
            parts[roots[0].max(roots[1])] = roots[0].min(roots[1]);
        }
    }
    let mut is_closed = vec![true; triangles.len()];
    for (triangle, _) in edges.into_values().filter(|&(_, balance)| balance != 0) {
        is_closed[root(&mut parts, triangle)] = false;
    }

    let mut sorted = [Vec::new(), Vec::new()];
    let mut volumes = HashMap::<usize, (f64, f64)>::new();
    for (number, triangle) in triangles.iter().enumerate() {
        let part = root(&mut parts, number);
        sorted[usize::from(!is_closed[part])].push(*triangle);
        if is_closed[part] {
            let [a, b, c] =
                triangle.map(|corner| corner.as_dvec3() - triangles[part][0].as_dvec3());
            let (volume, terms) = volumes.entry(part).or_default();
            *volume += a.dot(b.cross(c));
            *terms += a.length() * b.length() * c.length();
        }
    }
    if volumes.into_values().any(|(volume, terms)| volume > 1e-9 * terms) {
        sorted
    } else {
        [Vec::new(), triangles.into()]
    }
}

/// The first triangle of a triangle's part.
fn root(parts: &mut [usize], mut triangle: usize) -> usize {
    while parts[triangle] != triangle {
        parts[triangle] = parts[parts[triangle]];
        triangle = parts[triangle];
    }
    triangle
}
