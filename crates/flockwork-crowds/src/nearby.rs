//! The bodies and the walls around one boid.

use flockwork_core::snapshot::Snapshot;
use flockwork_core::steering::BoidView;
use flockwork_level::{WallFinder, Walls};
use flockwork_spatial::{Found, Query};
use glam::Vec3;
use smallvec::SmallVec;

/// A range leaves room for a neighbor with up to this many times the boid's radius.
///
/// Looking farther would cost every crowd, and the larger of two still sees the smaller.
pub(crate) const LARGEST_PEER: f32 = 3.0;
/// No more bodies than this fit around one, even if they are half its size.
pub(crate) const RING: usize = 9;

/// Another boid that a boid cannot pass through.
pub(crate) struct Other<'a> {
    pub boid: BoidView<'a>,
    pub offset: Vec3,
    /// The least distance that the two keep between their centers.
    pub width: f32,
}

pub(crate) type Others<'a> = SmallVec<[Other<'a>; RING + 1]>;

/// Half of the distance that `boid` keeps from its like.
#[inline]
pub(crate) fn girth(boid: &BoidView) -> f32 {
    boid.radius().max(boid.spacing() / 2.0)
}

/// The nearest others within a `gap` of `boid`, up to `count`. One that is not hard sees only as far as it keeps apart,
/// which is sure to lie within the halo of its rank.
pub(crate) fn others_near<'a>(boid: &BoidView<'a>, gap: f32, count: usize) -> Others<'a> {
    let (own, spacing, snapshot) = (boid.settings(), boid.spacing(), boid.world().resource());
    let touching = spacing.max((1.0 + LARGEST_PEER) * boid.radius());
    let (mut found, mut others) = (Found::default(), Others::new());
    let range = if own.is_hard() { touching + gap } else { spacing };
    find(snapshot, boid.position(), range, count + 1, &mut found);
    for state in found.iter().map(|(slot, _)| &snapshot.boids[slot]) {
        let (other, offset) =
            (BoidView::new(boid.world(), snapshot, state), boid.offset_to(state.position()));
        let width = spacing.max(boid.radius() + state.radius());
        let blocks = own.is_constrained || spacing > 0.0 || other.settings().is_solid();
        // What lies more steeply above or below a walker than any ramp is on another floor.
        let rise = if own.is_grounded() { state.position().y - boid.position().y } else { 0.0 };
        if blocks && state.id() != boid.id() && rise.abs() < width + offset.length() {
            others.push(Other { boid: other, offset, width });
        }
    }
    others
}

/// Whether no boid has its center within `range` of `place`.
pub(crate) fn is_vacant(snapshot: &Snapshot, place: Vec3, range: f32) -> bool {
    let mut found = Found::default();
    find(snapshot, place, range, 1, &mut found);
    found.iter().next().is_none()
}

fn find(snapshot: &Snapshot, place: Vec3, range: f32, count: usize, found: &mut Found) {
    let (place, query) =
        (snapshot.context.wrap(place.into()), Query::new(range).with_nearest(count));
    snapshot.index.find(place.into(), Vec3::X, &query, |_| true, found);
}

/// The walls within `range` of a boid in a plane or on the ground.
pub(crate) fn walls_near(boid: &BoidView, range: f32) -> Walls {
    let mut walls = Walls::new();
    if boid.space().is_planar() {
        WallFinder::new(boid.world()).find(boid, range, &mut walls);
    }
    walls
}
