//! The obstacles in a two-level hierarchy of bounding volumes.
//!
//! Each obstacle has a tree or a grid over its own pieces, which lasts until its shape changes. Above those
//! stand one tree for the fixed obstacles and one for the moving, each rebuilt only if one of its
//! own has changed.

use std::cell::Cell;
use std::sync::OnceLock;

use bevy_ecs::prelude::*;
use flockwork_core::rotation::normalized;
use flockwork_core::steering::{Hit, Ray};
use flockwork_core::{Random, Space};
use glam::{Vec3, Vec3A};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::Bvh;

use super::Obstacle;
use super::grid::Grid;
use super::hierarchy::{corners, cube, hierarchy};
use super::pieces::{Pieces, Store};
use super::pigeonholes::Pigeonholes;
use super::placed::PlacedObstacle;
use super::slabs::Slabs;

/// The obstacles as the last tick saw them, for your own queries.
#[derive(Resource, Default)]
pub struct Geometry {
    pub(super) fixed: Set,
    pub(super) moving: Set,
    /// The corners of the box around them all.
    bounds: (Vec3A, Vec3A),
    /// The speed of the fastest solid obstacle, if there is any.
    fastest: Option<f32>,
}

#[derive(Default)]
pub(super) struct Set {
    /// The obstacles stand in an order that does not depend on how entities are stored.
    pub placed: Vec<PlacedObstacle>,
    pub tree: Bvh,
    /// They are made when first asked for.
    pigeonholes: OnceLock<Option<Pigeonholes>>,
    /// The number of the solid obstacle with the most pieces, if it is too large to stay in the cache.
    pub largest: Option<usize>,
    /// The sum of the [`token`]s of the entities.
    pub members: u64,
    /// The sum of the fingerprints of the solid ones.
    pub fingerprint: u64,
    /// The obstacles as they were when the changes were last taken, if there have been any since.
    pub before_changes: Option<Vec<PlacedObstacle>>,
    /// Whether any has solid walls without a top.
    pub has_topless: bool,
    /// The speed of the fastest solid one.
    fastest: Option<f32>,
    bounds: Option<Aabb>,
}

pub(super) fn is_finite(obstacle: &Obstacle, position: Vec3, velocity: Vec3) -> bool {
    [position, velocity].iter().all(|&vector| flockwork_core::check::vector("", vector).is_ok())
        && normalized(obstacle.rotation).is_finite()
}

/// A number for an entity, such that sums of them tell sets of entities apart.
pub(super) fn token(entity: Entity) -> u64 {
    Random::keyed([entity.to_bits()]).bits()
}

impl Set {
    pub(super) fn update(&mut self, mut placed: Vec<PlacedObstacle>) {
        placed.sort_by_cached_key(|placed| {
            let vectors =
                [placed.bounds.mins, placed.bounds.maxs, placed.position, placed.velocity];
            (vectors.map(|it| it.to_array().map(f32::to_bits)), placed.fingerprint, placed.is_solid)
        });
        if !placed.iter().map(|new| new.bounds).eq(self.placed.iter().map(|old| old.bounds)) {
            self.tree = hierarchy(placed.iter().map(|placed| placed.bounds));
            self.pigeonholes.take();
        }
        let sizes = placed.iter().map(|it| match &it.pieces.store {
            Store::Listed(listed) if it.is_solid => listed.list.len(),
            // This many heights take as much of the cache as one piece.
            Store::Terrain(terrain) if it.is_solid => {
                terrain.counts().as_usizevec2().element_product() / 64
            }
            _ => 0,
        });
        self.largest =
            sizes.zip(0..).max().filter(|&(size, _)| size > 2000).map(|(_, number)| number);
        self.members = placed.iter().map(|it| token(it.entity)).fold(0, u64::wrapping_add);
        self.bounds = placed.iter().map(|it| it.bounds).reduce(|a, b| a.merged(&b));
        let solid = placed.iter().filter(|it| it.is_solid);
        self.fastest = solid.clone().map(PlacedObstacle::speed).reduce(f32::max);
        self.has_topless = solid.clone().any(|it| it.pieces.is_topless());
        self.fingerprint = solid.map(|it| it.fingerprint).fold(0, u64::wrapping_add);
        let before = std::mem::replace(&mut self.placed, placed);
        self.before_changes.get_or_insert(before);
    }

    /// The numbers of the obstacles that may meet `bounds`, if those are known without the tree.
    #[inline(always)]
    fn listed(&self, bounds: &Aabb) -> Option<&[u32]> {
        let boxes = || Vec::from_iter(self.placed.iter().map(|it| it.bounds));
        const FEW: [u32; 4] = [0, 1, 2, 3];
        FEW.get(..self.placed.len()).or_else(|| {
            self.pigeonholes.get_or_init(|| Pigeonholes::new(&boxes())).as_ref()?.near(bounds)
        })
    }

    #[inline(always)]
    pub fn near<'a: 'b, 'b>(
        &'a self,
        bounds: &'b Aabb,
    ) -> impl Iterator<Item = &'a PlacedObstacle> {
        #[inline(never)]
        fn walk<'b>(tree: &'b Bvh, bounds: &'b Aabb) -> Box<dyn Iterator<Item = u32> + 'b> {
            Box::new(tree.intersect_aabb(bounds))
        }
        let listed = self.listed(bounds);
        let (mut walk, mut listed) =
            (listed.is_none().then(|| walk(&self.tree, bounds)), listed.unwrap_or_default().iter());
        std::iter::from_fn(
            #[inline(always)]
            move || match &mut walk {
                Some(walk) => walk.next().map(|number| &self.placed[number as usize]),
                None => listed
                    .by_ref()
                    .map(|&number| &self.placed[number as usize])
                    .find(|it| it.meets(bounds)),
            },
        )
    }
}

impl Geometry {
    /// Obstacles at rest at these positions, apart from any world. Hits name a placeholder entity.
    pub fn of<'a>(obstacles: impl IntoIterator<Item = (&'a Obstacle, Vec3)>, space: Space) -> Self {
        let placed = obstacles.into_iter().filter_map(|(obstacle, position)| {
            is_finite(obstacle, position, Vec3::ZERO).then_some(())?;
            let pieces = Pieces::new(
                &obstacle.shape,
                obstacle.rotation,
                position - space.flatten(position),
                space,
            )?;
            Some(PlacedObstacle::new(
                Entity::PLACEHOLDER,
                obstacle,
                &pieces,
                position,
                (Vec3::ZERO, None),
                0.0,
            ))
        });
        let mut geometry = Self::default();
        geometry.update(Some(placed.collect()), Some(Vec::new()));
        geometry
    }

    /// Replaces the sets that are given.
    pub(super) fn update(
        &mut self,
        fixed: Option<Vec<PlacedObstacle>>,
        moving: Option<Vec<PlacedObstacle>>,
    ) {
        fixed.into_iter().for_each(|placed| self.fixed.update(placed));
        moving.into_iter().for_each(|placed| self.moving.update(placed));
        let sets = [&self.fixed, &self.moving];
        let bounds = sets.iter().flat_map(|set| set.bounds);
        let bounds = bounds.fold(Aabb::new_invalid(), |all, one| all.merged(&one));
        self.bounds = (bounds.mins.into(), bounds.maxs.into());
        self.fastest = sets.iter().flat_map(|set| set.fastest).reduce(f32::max);
    }

    /// Forgets all the obstacles, which counts as a change.
    pub(crate) fn clear(&mut self) {
        self.update(Some(Vec::new()), Some(Vec::new()));
    }

    /// The speed of the fastest solid obstacle, if there is any.
    #[inline]
    pub(crate) fn fastest(&self) -> Option<f32> {
        self.fastest
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fixed.placed.is_empty() && self.moving.placed.is_empty()
    }

    /// The solid obstacles, the fixed ones first.
    #[inline]
    pub(super) fn solids(&self) -> impl Iterator<Item = &PlacedObstacle> {
        self.fixed.placed.iter().chain(&self.moving.placed).filter(|it| it.is_solid)
    }

    pub(super) fn near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a PlacedObstacle> {
        self.fixed.near(bounds).chain(self.moving.near(bounds))
    }

    /// Calls `visit` with each solid obstacle whose box meets `bounds`, the fixed ones first.
    #[inline(always)]
    pub(super) fn each_solid_in<'a>(
        &'a self,
        bounds: &Aabb,
        mut visit: impl FnMut(&'a PlacedObstacle),
    ) {
        for set in [&self.fixed, &self.moving].into_iter().filter(|set| !set.placed.is_empty()) {
            set.near(bounds).filter(|it| it.is_solid).for_each(&mut visit);
        }
    }

    /// Tells the sleepers of the obstacles, since those that are fixed may change and those that move may push them.
    pub(crate) fn tell(&self, roster: &mut flockwork_core::snapshot::Roster) {
        roster.circumstances = roster.circumstances.wrapping_add(self.fixed.fingerprint);
        let moving = self.moving.placed.iter().filter(|it| it.is_solid);
        roster.commotions.extend(moving.map(|it| (it.bounds.mins, it.bounds.maxs)));
    }

    /// Whether the box from `min` to `max` lies outside the one around all obstacles.
    #[inline(always)]
    pub(crate) fn is_far_from(&self, min: Vec3A, max: Vec3A) -> bool {
        (max.cmplt(self.bounds.0) | min.cmpgt(self.bounds.1)).any()
    }

    /// The nearest hit of `ray`, which does not wrap around the world.
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        let (slabs, best) = (Slabs::new(ray.direction()), Cell::new(None::<Hit>));
        for set in [&self.fixed, &self.moving].into_iter().filter(|set| !set.placed.is_empty()) {
            let length = best.get().map_or(ray.length(), |hit| hit.distance());
            set.tree.find_best(
                length.next_up(),
                |node, length| slabs.entry(corners(node), ray.origin(), length),
                |number, length| {
                    let placed = Some(&set.placed[number as usize])
                        .filter(|placed| placed.layers.intersects(ray.layers()))?;
                    let hit = placed.cast(ray.origin(), &slabs, length.next_down())?;
                    best.set(Some(placed.hit(hit.distance, hit.normal)));
                    Some(hit.distance)
                },
            );
        }
        best.get()
    }

    /// The distance from `point` to the nearest surface, if one lies `within` it. It is negative
    /// inside a sphere, a box, a capsule or a plane.
    pub fn distance(&self, point: Vec3, within: f32) -> Option<f32> {
        let mut nearest = None::<f32>;
        for placed in self.near(&cube(point, within)) {
            placed.gaps(point, within, |gap| {
                nearest = Some(nearest.map_or(gap.distance, |nearest| nearest.min(gap.distance)))
            });
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::obstacles::upkeep::CachedPieces;
    use crate::obstacles::{Shape, update_geometry};

    #[test]
    fn a_shape_is_built_once_however_it_and_others_move() {
        let mut world = World::new();
        world.init_resource::<flockwork_core::snapshot::Snapshot>();
        world.init_resource::<flockwork_core::Faults>();
        world.init_resource::<flockwork_core::SeenMotions>();
        world.init_resource::<Geometry>();
        let ball = || Obstacle::new(Shape::sphere(Vec3::Y * 50.0, 1.0).unwrap());
        let balls = [
            world.spawn(ball()).id(),
            world.spawn((ball(), flockwork_core::Velocity(Vec3::X))).id(),
        ];
        let built = |world: &mut World| {
            world.get_mut::<flockwork_core::Position>(balls[1]).unwrap().x += 1.0;
            world.run_system_cached(update_geometry).unwrap();
            balls.map(|ball| world.get::<CachedPieces>(ball).unwrap().pieces.clone().unwrap())
        };
        let before = built(&mut world);
        world.spawn(ball());
        assert!(before.iter().zip(&built(&mut world)).all(|(a, b)| Arc::ptr_eq(a, b)));
        world.entity_mut(balls[0]).insert(ball());
        assert!(!Arc::ptr_eq(&before[0], &built(&mut world)[0]));
    }
}
