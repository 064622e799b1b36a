//! Meshes that list a face more than once, as two-sided exports do with every face.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use smallvec::SmallVec;

pub(super) type Triangle = [Vec3; 3];

/// The ends of an edge, with the lower first.
type Edge = [[u32; 3]; 2];

/// Corners are matched by position, since exporters split vertices along seams. Adding zero makes -0
/// and 0 the same.
pub(super) fn key(corner: Vec3) -> [u32; 3] {
    (corner + 0.0).to_array().map(f32::to_bits)
}

/// Each edge that has a length, whether the triangle runs it from its lower end, and the unit vector
/// from it into the triangle.
pub(super) fn edges_of(&[a, b, c]: &Triangle) -> impl Iterator<Item = (Edge, bool, Vec3)> + use<> {
    [[a, b, c], [b, c, a], [c, a, b]].into_iter().filter(|[from, to, _]| from != to).map(
        |corners| {
            let ([from, to, third], ends) = (corners.map(Vec3::as_dvec3), corners.map(key));
            let inward = (third - from).reject_from(to - from).normalize_or_zero().as_vec3();
            ([ends[0].min(ends[1]), ends[0].max(ends[1])], ends[0] < ends[1], inward)
        },
    )
}

/// Leaves out each triangle that lies on an earlier one, and turns those that remain to face as their
/// neighbors do if any lay back to back. Also returns whether any did.
///
/// Two copies of a face may be cut along different diagonals, so whole triangles are not compared. One
/// lies on another if the two share an edge and leave it in nearly the same direction.
pub(super) fn single_sided(triangles: &[Triangle]) -> (Vec<Triangle>, bool) {
    let mut users = HashMap::<Edge, SmallVec<[(usize, bool, Vec3); 2]>>::new();
    let (mut kept, mut has_two_sides) = (Vec::new(), false);
    let mut whole = HashSet::new();
    for triangle in triangles {
        let under = edges_of(triangle).find_map(|(edge, is_forward, inward)| {
            let (_, other_is_forward, _) =
                users.get(&edge)?.iter().find(|other| other.2.dot(inward) > 0.99)?;
            Some(*other_is_forward != is_forward)
        });
        has_two_sides |= under == Some(true);
        // A sliver without area has no direction, and is told by its corners.
        let mut corners = triangle.map(key);
        corners.sort_unstable();
        if under.is_none() && whole.insert(corners) {
            for (edge, is_forward, inward) in edges_of(triangle) {
                users.entry(edge).or_default().push((kept.len(), is_forward, inward));
            }
            kept.push(*triangle);
        }
    }
    if has_two_sides {
        let mut turns = vec![None; kept.len()];
        for first in 0..kept.len() {
            let mut open = vec![(first, false)];
            while let Some((number, is_turned)) = open.pop() {
                if turns[number].is_none() {
                    turns[number] = Some(is_turned);
                    for (edge, is_forward, _) in edges_of(&kept[number]) {
                        // Neighbors that face alike run their edge in opposite directions.
                        let others = users[&edge].iter().filter(|other| turns[other.0].is_none());
                        open.extend(
                            others.map(|other| (other.0, is_turned ^ (other.1 == is_forward))),
                        );
                    }
                }
            }
        }
        kept.iter_mut()
            .zip(turns)
            .filter(|(_, turn)| *turn == Some(true))
            .for_each(|(it, _)| it.reverse());
    }
    (kept, has_two_sides)
}
