//! Which triangles of a mesh have a solid inside.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::doubled::{Triangle, edges_of, key, single_sided};

/// Sorts `triangles` into those of the closed parts, and the others. A part is all that hangs
/// together by edges, and is closed if each is run as often one way as the other. If no closed part
/// faces outward, they are rooms, and count with the others.
pub(super) fn closed_and_open(triangles: &[Triangle]) -> [Vec<Triangle>; 2] {
    let (mut sorted, mut any_solid) = ([Vec::new(), Vec::new()], false);
    for mut part in parts(triangles) {
        if !is_closed(&part) || has_crowded_edge(&part) {
            // It may be a solid that has some faces twice, or all of them from both sides.
            let (single, had_two_sides) = single_sided(&part);
            let mut pieces = if single.len() < part.len() { parts(&single) } else { Vec::new() };
            pieces.retain(|piece| is_closed(piece) && volume_sign(piece) != 0);
            for piece in pieces.iter_mut().filter(|piece| had_two_sides && volume_sign(piece) < 0) {
                piece.iter_mut().for_each(|triangle| triangle.reverse());
            }
            // What is left of a doubled face lies within the solid's own faces, and can go.
            if covers(&pieces, &part) {
                part = pieces.concat();
            }
        }
        let is_closed = is_closed(&part);
        any_solid |= is_closed && volume_sign(&part) > 0;
        sorted[usize::from(!is_closed)].extend(part);
    }
    if any_solid { sorted } else { [Vec::new(), triangles.into()] }
}

/// Whether `pieces` have every corner that `part` has.
fn covers(pieces: &[Vec<Triangle>], part: &[Triangle]) -> bool {
    let corners = |triangle: &Triangle| triangle.map(key);
    let kept: HashSet<_> = pieces.iter().flatten().flat_map(corners).collect();
    part.iter().flat_map(corners).all(|corner| kept.contains(&corner))
}

/// The triangles of each part, in the order of their first ones.
fn parts(triangles: &[Triangle]) -> Vec<Vec<Triangle>> {
    let (mut roots, mut edges): (Vec<usize>, _) = ((0..triangles.len()).collect(), HashMap::new());
    for (number, triangle) in triangles.iter().enumerate() {
        for (edge, ..) in edges_of(triangle) {
            let [a, b] =
                [*edges.entry(edge).or_insert(number), number].map(|it| root(&mut roots, it));
            roots[a.max(b)] = a.min(b);
        }
    }
    let mut parts = BTreeMap::<usize, Vec<Triangle>>::new();
    for (number, triangle) in triangles.iter().enumerate() {
        parts.entry(root(&mut roots, number)).or_default().push(*triangle);
    }
    parts.into_values().collect()
}

fn is_closed(part: &[Triangle]) -> bool {
    let mut balances = HashMap::<_, i32>::new();
    for (edge, is_forward, _) in part.iter().flat_map(edges_of) {
        *balances.entry(edge).or_default() += if is_forward { 1 } else { -1 };
    }
    balances.into_values().all(|balance| balance == 0)
}

/// Whether more than two triangles meet at some edge.
fn has_crowded_edge(part: &[Triangle]) -> bool {
    let mut users = HashMap::<_, u32>::new();
    for (edge, ..) in part.iter().flat_map(edges_of) {
        *users.entry(edge).or_default() += 1;
    }
    users.into_values().any(|count| count > 2)
}

/// It is 1 for a closed part that faces outward, -1 for one that faces inward, and 0 without a volume.
fn volume_sign(part: &[Triangle]) -> i8 {
    let (mut volume, mut terms) = (0.0, 0.0);
    for triangle in part {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3() - part[0][0].as_dvec3());
        volume += a.dot(b.cross(c));
        terms += a.length() * b.length() * c.length();
    }
    i8::from(volume > 1e-9 * terms) - i8::from(volume < -1e-9 * terms)
}

/// The first triangle of a triangle's part.
fn root(parts: &mut [usize], mut triangle: usize) -> usize {
    while parts[triangle] != triangle {
        parts[triangle] = parts[parts[triangle]];
        triangle = parts[triangle];
    }
    triangle
}
