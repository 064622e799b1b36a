//! The pieces of one obstacle, around its position, and the questions that are the same for all of them.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use flockwork_core::Space;
use flockwork_core::check::LARGEST;
use flockwork_core::rotation::normalized;
use glam::{Vec3, Vec3A};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::TraversalAction;

use super::grid::Grid;
use super::hierarchy::corners;
use super::listed::Listed;
use super::piece::{Gap, Piece, PieceHit};
use super::section;
use super::shape::{Form, Shape};
use super::slabs::{Corners, EVERYWHERE, Slabs, distance_to_box, overlap};
use super::terrain::Terrain;
use super::tiles::Tiles;

pub(super) struct Pieces {
    pub store: Store,
    /// The box around all that is solid.
    pub bounds: Aabb,
    /// A number that is the same for equal shapes, and all but surely differs for others.
    pub fingerprint: u64,
    pub space: Space,
}

pub(super) enum Store {
    Listed(Listed),
    Terrain(Terrain),
    Tiles(Tiles),
}

impl Pieces {
    /// `outside` is the obstacle's coordinate outside a planar space, which decides the cross-section. The
    /// result is `None` if nothing of the shape lies in the space.
    pub fn new(
        shape: &Shape,
        rotation: glam::Quat,
        outside: Vec3,
        space: Space,
    ) -> Option<Arc<Self>> {
        let store = match &shape.form {
            Form::Tiles { grid, layout } => {
                Store::Tiles(Tiles::new(grid, *layout, normalized(rotation), space)?)
            }
            Form::Terrain { grid, min, scale } if !space.is_planar() => {
                Store::Terrain(Terrain::new(grid, *min, *scale, normalized(rotation))?)
            }
            form => {
                let lists = section::pieces_in(shape, rotation, outside, space);
                Store::Listed(Listed::new(lists, matches!(form, Form::Floor { .. }))?)
            }
        };
        let boxed = |(min, max): Corners| Aabb::new(min.into(), max.into());
        let (bounds, fingerprint) = match &store {
            Store::Listed(it) if it.floor.is_some() => {
                (Aabb::new(Vec3::splat(-LARGEST), Vec3::splat(LARGEST)), it.fingerprint())
            }
            Store::Listed(it) => (it.tree.root_aabb(), it.fingerprint()),
            Store::Terrain(it) => (boxed(it.bounds()), it.fingerprint()),
            Store::Tiles(it) => (boxed(it.bounds()), it.fingerprint()),
        };
        Some(Arc::new(Self { store, bounds, fingerprint, space }))
    }

    /// Whether a point can be inside it without being near any piece.
    #[inline]
    pub fn encloses(&self) -> bool {
        match &self.store {
            Store::Listed(listed) => listed.enclosing > 0,
            Store::Terrain(_) => false,
            Store::Tiles(_) => true,
        }
    }

    #[inline]
    pub fn is_floor(&self) -> bool {
        matches!(self.store, Store::Listed(Listed { floor: Some(_), .. }))
    }

    /// Whether it has solid walls without a top.
    #[inline]
    pub fn is_topless(&self) -> bool {
        self.has_backed_walls() && self.bounds.maxs.y >= LARGEST
    }

    /// Whether each wall has a solid behind it, so that only its front can be seen.
    #[inline]
    pub fn has_backed_walls(&self) -> bool {
        matches!(self.store, Store::Tiles(_)) || self.is_floor()
    }

    /// Calls `visit` with each piece whose box reaches into the one given, and with that box, until it returns
    /// false. Returns whether it never did.
    #[inline]
    pub fn each_in(&self, within: Corners, mut visit: impl FnMut(&Piece, Corners) -> bool) -> bool {
        let mut offer = |piece: &Piece| {
            let own = piece.bounds();
            let own = (own.mins.into(), own.maxs.into());
            !overlap(own, within) || visit(piece, own)
        };
        let listed = match &self.store {
            Store::Listed(Listed { list, floor: None, .. }) if list.len() == 1 => {
                let own = (self.bounds.mins.into(), self.bounds.maxs.into());
                return !overlap(own, within) || visit(&list[0], own);
            }
            Store::Listed(listed) => listed,
            Store::Terrain(terrain) => return terrain.pieces_in(within, &mut offer),
            Store::Tiles(tiles) => {
                return tiles.span(within).is_none_or(|span| tiles.faces(span, &mut offer));
            }
        };
        let mut is_complete = true;
        listed.tree.traverse(|node| {
            if !overlap(corners(node), within) {
                return TraversalAction::Prune;
            }
            is_complete = node
                .leaf_data()
                .is_none_or(|piece| visit(&listed.list[piece as usize], corners(node)));
            if is_complete { TraversalAction::Continue } else { TraversalAction::EarlyExit }
        });
        is_complete
    }

    /// Calls `visit` for each piece within `reach` of `point`.
    #[inline]
    pub fn gaps(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Gap)) {
        let mut offer = |piece: &Piece| {
            let gap = piece.gap(point);
            if gap.distance <= reach {
                visit(gap);
            }
        };
        let (min, max) = (point - reach, point + reach);
        if let Store::Listed(listed) = &self.store {
            if let [only] = &listed.list[..] {
                return offer(only);
            }
            let bounds = Aabb::new(min, max);
            return listed
                .tree
                .intersect_aabb(&bounds)
                .for_each(|it| offer(&listed.list[it as usize]));
        }
        self.each_in((min.into(), max.into()), |piece, _| {
            offer(piece);
            true
        });
    }

    /// Works like [`Grid::search`]. The box that the pieces lie `within` only makes it quicker.
    #[inline(always)]
    fn search(
        &self,
        within: impl FnOnce() -> Corners,
        limit: f32,
        to_box: impl Fn(Corners, f32) -> f32,
        mut to_piece: impl FnMut(&Piece, f32) -> Option<f32>,
    ) {
        match &self.store {
            Store::Listed(Listed { list, tree, .. }) => {
                let to_piece = RefCell::new(to_piece);
                let to_leaf =
                    |piece: u32, least| to_piece.borrow_mut()(&list[piece as usize], least);
                tree.find_best(limit, |node, least| to_box(corners(node), least), to_leaf);
            }
            Store::Terrain(terrain) => terrain.search(within(), limit, &to_box, &mut to_piece),
            Store::Tiles(tiles) => tiles.search(within(), limit, &to_box, &mut to_piece),
        }
    }

    pub fn cast(&self, origin: Vec3, slabs: &Slabs, length: f32) -> Option<PieceHit> {
        if let Store::Tiles(tiles) = &self.store {
            return tiles.cast(origin, slabs.direction, length);
        }
        let best = Cell::new(None);
        let around = || {
            // The margin keeps a ray that ends right on a surface from missing it by rounding.
            let end = origin + slabs.direction * (1.0001 * length.min(8.0 * LARGEST));
            (origin.min(end).into(), origin.max(end).into())
        };
        self.search(
            around,
            length.next_up(),
            |corners, length| slabs.entry(corners, origin, length),
            |piece, length| {
                let hit = piece
                    .cast(origin, slabs.direction, length)
                    .filter(|hit| hit.distance < length)?;
                best.set(Some(hit));
                Some(hit.distance)
            },
        );
        best.get()
    }

    /// Calls `visit`, perhaps more than once, with each piece that the vertical line through `point` may meet.
    #[cold]
    pub fn each_in_line(&self, point: Vec3, mut visit: impl FnMut(&Piece)) {
        let line = (Vec3A::from(point.with_y(f32::MIN)), Vec3A::from(point.with_y(f32::MAX)));
        let to_box = |corners, _| if overlap(corners, line) { 0.0 } else { f32::MAX };
        self.search(
            || line,
            1.0,
            to_box,
            |piece, _| {
                visit(piece);
                None
            },
        );
    }

    /// Whether `point` lies inside the solid.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        match &self.store {
            Store::Listed(listed) => {
                let is_in = |piece: &Piece| piece.gap(point).distance < 0.0;
                listed.list.get(listed.enclosing).is_some_and(is_in)
                    || listed.enclosing > 0 && listed.is_enclosed(point, self.space)
            }
            Store::Terrain(_) => false,
            Store::Tiles(tiles) => tiles.contains(point),
        }
    }

    /// The way out of the nearest piece, if that is less than `within` from `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3, within: f32) -> Option<Gap> {
        if let Store::Listed(Listed { list, .. }) = &self.store
            && let [only] = &list[..]
        {
            return Some(only.gap(point)).filter(|gap| gap.distance < within);
        }
        let mut nearest = None;
        let to_box = |corners: Corners, _| distance_to_box(point, corners);
        let reach = within.min(LARGEST);
        let to_piece = |piece: &Piece, least| {
            let gap = piece.gap(point);
            nearest = if gap.distance < least { Some(gap) } else { nearest };
            Some(gap.distance)
        };
        self.search(|| ((point - reach).into(), (point + reach).into()), within, to_box, to_piece);
        nearest
    }

    /// The way out of the solid, if `point` is inside it.
    pub fn way_out(&self, point: Vec3) -> Option<Gap> {
        if let Store::Listed(listed) = &self.store
            && !(listed.enclosing > 0 && listed.is_enclosed(point, self.space))
        {
            return Some(listed.list.get(listed.enclosing)?.gap(point))
                .filter(|gap| gap.distance < 0.0);
        } else if !matches!(self.store, Store::Listed(_)) && !self.contains(point) {
            return None;
        }
        let mut nearest = None;
        let to_box = |corners: Corners, _| distance_to_box(point, corners);
        self.search(
            || EVERYWHERE,
            f32::MAX,
            to_box,
            |piece, least| {
                // The ground of a floor is no way out of its walls.
                let gap =
                    Some(piece).filter(|it| !matches!(it, Piece::HalfSpace { .. }))?.gap(point);
                nearest = if gap.distance < least { Some(gap) } else { nearest };
                Some(gap.distance)
            },
        );
        let gap = nearest.filter(|gap| gap.distance > 0.0)?;
        Some(Gap { distance: -gap.distance, normal: -gap.normal })
    }
}
