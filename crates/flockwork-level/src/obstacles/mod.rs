//! The level: shapes that rays hit and that boids cannot pass through.

mod barriers;
mod beside;
mod capsule;
mod changes;
mod clearance;
mod cover;
mod cutting;
mod deformation;
mod doubled;
mod eject;
mod floor_plan;
mod footprint;
mod geometry;
mod grid;
#[cfg(test)]
mod grid_tests;
mod half_spaces;
mod height_grid;
mod hierarchy;
mod lawn;
mod listed;
mod motion;
mod nearby;
mod outlook;
mod piece;
mod pieces;
mod pigeonholes;
mod placed;
mod plan_grid;
mod polygon;
mod rectangle;
mod seams;
mod section;
mod sequence;
mod shape;
mod sheets;
mod shells;
mod slabs;
mod stir;
mod strata;
mod subset;
mod sweep;
mod terrain;
mod tile_grid;
mod tile_rays;
mod tiles;
mod touch;
mod underfoot;
mod upkeep;

use bevy_ecs::prelude::*;
use flockwork_core::rotation::compose;
use flockwork_core::steering::Layers;
use flockwork_core::{Keyframes, Placement, Position, Space, setters};
use glam::{Quat, Vec3};

pub(crate) use self::footprint::{Side, Sight};
pub use self::geometry::Geometry;
pub(crate) use self::lawn::Lawn;
pub(crate) use self::nearby::Nearby;
pub(crate) use self::outlook::Plain;
pub use self::shape::Shape;
pub(crate) use self::sweep::Sweeper;
pub(crate) use self::underfoot::Patch;
pub(crate) use self::upkeep::update_geometry;

/// A shape in the level, placed by the entity's [`Position`], or by its `Transform` with rotation
/// and scale.
///
/// An obstacle whose [`Velocity`](flockwork_core::Velocity) or [`Spin`](flockwork_core::Spin) is not zero counts as moving, and
/// pushes boids along. The tick moves it only if it has [`Keyframes`] or a [`Patrol`](flockwork_core::Patrol).
/// Moving an obstacle is cheap, but turning or scaling it, or changing this component, rebuilds its
/// shape, unless that is a terrain or tiles.
///
/// ```
/// # use flockwork::prelude::*;
/// # use glam::Vec3;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Obstacle::new(Shape::sphere(Vec3::ZERO, 3.0)?), Position(Vec3::X * 20.0)));
/// # Ok::<(), flockwork::SettingError>(())
/// ```
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[require(Position, Placement, upkeep::CachedPieces)]
#[non_exhaustive]
pub struct Obstacle {
    /// Relative to the entity's position. In a planar space, its cross-section counts.
    pub shape: Shape,
    /// Turns the shape about the entity's position. None by default.
    pub rotation: Quat,
    /// Which rays see it. Layer 0 by default. A solid obstacle stops boids whatever its layers.
    pub layers: Layers,
    /// Whether boids are stopped by it, and not just steered. True by default.
    pub solid: bool,
}

impl Obstacle {
    /// A solid obstacle on layer 0.
    pub fn new(shape: Shape) -> Self {
        Self { shape, rotation: Quat::IDENTITY, layers: Layers::only([0]), solid: true }
    }

    setters! {
        with_rotation => rotation: Quat,
        with_layers => layers: Layers,
        with_solid => solid: bool,
    }

    /// The obstacle of `entity` with the frame and the turn of its keyframes that it has at this simulated `time`, and
    /// its position.
    pub fn posed(entity: EntityRef, time: f64) -> Option<(Self, Vec3)> {
        let own: &Self = entity.get()?;
        let turn = entity.get::<Keyframes>().and_then(|it| it.rotation_at(time));
        let rotation = turn.map_or(own.rotation, |turn| compose(turn, own.rotation));
        Some((Self { shape: own.shape.at(time), rotation, ..*own }, entity.get::<Position>()?.0))
    }

    /// Its surface at `position`, to draw it. What is endless is cut off at about `reach` from it.
    /// Tiles and floors without a top get low walls, and a terrain gets at most 512 by 512 cells.
    pub fn triangles(&self, position: Vec3, reach: f32) -> Vec<[Vec3; 3]> {
        let mut pieces = self.shape.pieces(self.rotation, Space::Xyz);
        if matches!(self.shape.form, shape::Form::Floor { .. }) {
            pieces = [floor_plan::drawn(&pieces[0]), Vec::new()];
        }
        pieces
            .iter()
            .flatten()
            .flat_map(|piece| piece.triangles(reach))
            .map(|corners| corners.map(|corner| corner + position))
            .collect()
    }

    /// The outline of its cross-section in a planar `space`, to draw it.
    pub fn outline(&self, position: Vec3, space: Space, reach: f32) -> Vec<[Vec3; 2]> {
        let triangles = section::pieces_in(&self.shape, self.rotation, position, space)
            .into_iter()
            .flatten()
            .flat_map(|piece| piece.triangles(reach));
        let lines = triangles.filter_map(|triangle| section::slice(triangle, space.up(), 0.0));
        lines.map(|ends| ends.map(|end| end + space.flatten(position))).collect()
    }
}
