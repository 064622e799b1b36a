//! The innermost loop: each member tests eight candidates at a time and keeps the hits.
#![expect(unsafe_code, reason = "bounds checks are a fifth of the innermost loop")]

use std::ops::Range;

use glam::Vec3;

use super::Members;
use super::candidates::Candidates;
use super::lists::Lists;
use crate::buffer::grow;
use crate::simd::{Lanes, WIDTH, window_unchecked_mut};
use crate::{BLOCK, Index};

pub(super) struct Scan<'a> {
    pub index: &'a Index,
    pub first_slot: usize,
    pub members: Members,
    pub reach: f32,
    pub view: Option<f32>,
    pub heading: &'a dyn Fn(usize) -> Vec3,
    pub group: Option<u32>,
}

impl Scan<'_> {
    /// Appends a list for each member, and notes its place in `places`.
    #[inline(always)]
    pub fn run<L: Lanes>(
        &self,
        lanes: L,
        candidates: &mut Candidates,
        lists: &mut Lists,
        places: &mut [Range<usize>; BLOCK],
    ) {
        match (candidates.wraps, self.view, self.group) {
            (false, None, None) => lanes.apart(
                #[inline(always)]
                || self.run_with::<L, false, false>(lanes, candidates, lists, places),
            ),
            (false, None, Some(_)) => lanes.apart(
                #[inline(always)]
                || self.run_with::<L, true, false>(lanes, candidates, lists, places),
            ),
            _ => lanes.apart(
                #[inline(always)]
                || self.run_with::<L, true, true>(lanes, candidates, lists, places),
            ),
        }
    }

    /// The constants leave out tests that are known not to apply.
    #[inline(always)]
    fn run_with<L: Lanes, const GROUP: bool, const VIEW_OR_SEAM: bool>(
        &self,
        lanes: L,
        candidates: &mut Candidates,
        lists: &mut Lists,
        places: &mut [Range<usize>; BLOCK],
    ) {
        let vectors = candidates.len.div_ceil(WIDTH);
        let [xs, ys, zs] = &mut candidates.axes;
        let (ys, zs) = (&ys.as_chunks().0[..vectors], &zs.as_chunks().0[..vectors]);
        let slots = &candidates.slots.as_chunks().0[..vectors];
        let groups = &candidates.groups.as_chunks().0[..vectors];
        let period = lanes.splat3(self.index.period.0.into());
        let limit = lanes.splat(self.reach * self.reach);
        let wraps = VIEW_OR_SEAM && candidates.wraps;
        let view = self.view.filter(|_| VIEW_OR_SEAM);
        let group = self.group.filter(|_| GROUP);

        let room = lists.len + self.members.count() * vectors * WIDTH;
        let (found_slots, found_distances) =
            (grow(&mut lists.slots, room), grow(&mut lists.distances_squared, room));
        let [own_xs, own_ys, own_zs] = &self.index.axes;
        let own = self.first_slot..self.index.len();
        let (own_xs, own_ys, own_zs) = (&own_xs[own.clone()], &own_ys[own.clone()], &own_zs[own]);
        let xs = &mut xs[..candidates.len + 2 * WIDTH];
        let mut len = lists.len;
        for member in self.members {
            let position = Vec3::new(own_xs[member], own_ys[member], own_zs[member]);
            let [x, y, z] = lanes.splat3(position);
            let heading = lanes.splat3(if view.is_some() {
                (self.heading)(self.first_slot + member)
            } else {
                Vec3::ZERO
            });
            // Hiding the member from itself is cheaper than comparing slots in the loop.
            let own = candidates.own[member] as usize;
            xs[own] = f32::NAN;
            let hidden = &xs.as_chunks().0[..vectors];
            let start = len;
            let mut test = inlined(
                #[inline(always)]
                |at: usize| {
                    let mut offset = [
                        x - lanes.load(&hidden[at]),
                        y - lanes.load(&ys[at]),
                        z - lanes.load(&zs[at]),
                    ];
                    if wraps {
                        for axis in 0..3 {
                            offset[axis] = shortest(lanes, offset[axis], period[axis]);
                        }
                    }
                    let distance = lanes.dot(offset, offset);
                    let mut keep = lanes.at_most(distance, limit);
                    if let Some(view) = view {
                        // The offsets point at the member, so this is negative for what lies ahead.
                        let behind = lanes.dot(offset, heading);
                        keep = keep
                            & lanes
                                .at_most(behind * lanes.abs(behind), lanes.splat(-view) * distance);
                    }
                    if let Some(group) = group {
                        keep = keep
                            & lanes.equal(lanes.load_ints(&groups[at]), lanes.splat_int(group));
                    }
                    let mask = lanes.mask(keep);
                    // SAFETY: `len` has grown by at most `WIDTH` for each vector scanned so far, and
                    // `room` has `WIDTH` for each vector of each member.
                    let (to_slots, to_distances) = unsafe {
                        (
                            window_unchecked_mut(found_slots, len),
                            window_unchecked_mut(found_distances, len),
                        )
                    };
                    lanes.pack_ints(lanes.load_ints(&slots[at]), mask, to_slots);
                    lanes.pack(distance, mask, to_distances);
                    len += mask.count_ones() as usize;
                },
            );
            let mut at = 0;
            while at + 1 < vectors {
                test(at);
                test(at + 1);
                at += 2;
            }
            if at < vectors {
                test(at);
            }
            xs[own] = position.x;
            places[member] = start..len;
        }
        lists.len = len;
    }
}

/// [`Period::shortest`](crate::Period::shortest) on one axis.
#[inline(always)]
fn shortest<L: Lanes>(lanes: L, offset: L::Floats, period: L::Floats) -> L::Floats {
    let direct = lanes.abs(offset);
    let around = period - direct;
    // The difference is negative exactly when the way around is shorter, and leads the other way.
    lanes.flip_sign(lanes.flip_sign(lanes.min(around, direct), offset), around - direct)
}

/// An attribute on a closure is stable only in an argument.
#[inline(always)]
fn inlined<F: FnMut(usize)>(closure: F) -> F {
    closure
}
