//! Keeping the [`Geometry`] in step with the entities that are obstacles.

use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use flockwork_core::rotation::{compose, from_scaled_axis, normalized};
use flockwork_core::snapshot::{Snapshot, TickContext};
use flockwork_core::{FaultKind, Faults, Placement, Position, SeenMotions, Space, Velocity};
use glam::{Quat, Vec3};

use super::deformation::Deformation;
use super::geometry::{Geometry, is_finite, token};
use super::pieces::Pieces;
use super::placed::PlacedObstacle;
use super::shape::Form;
use super::stir::Stir;
use super::{Obstacle, Shape};

/// What was last made of an obstacle, and from what.
#[derive(Component, Clone, Default)]
pub(crate) struct CachedPieces {
    inputs: Option<Inputs>,
    pub(super) pieces: Option<Arc<Pieces>>,
    placed: Option<PlacedObstacle>,
}

#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    entity: Entity,
    /// The last change of the obstacle.
    changed: Tick,
    placement: Placement,
    position: Vec3,
    velocity: Vec3,
    spin: Vec3,
    /// For a mesh that deforms, its frames at the start and at the end of the tick.
    frames: Option<[f64; 2]>,
    space: Space,
    dt: f32,
}

type Parts<'a> = (
    Entity,
    (Ref<'a, Obstacle>, &'a Placement),
    &'a Position,
    Option<&'a Velocity>,
    &'a mut CachedPieces,
);

/// Makes the geometry that of the obstacles, with those that move where the last tick saw them.
pub(crate) fn update_geometry(
    mut obstacles: Query<Parts<'static>>,
    (snapshot, seen, faults): (Res<Snapshot>, Res<SeenMotions>, Res<Faults>),
    mut geometry: ResMut<Geometry>,
) {
    let TickContext { space, dt, .. } = snapshot.context;
    // Each of these has one entry for the fixed set, and one for the moving.
    let (mut has_news, mut members) = ([false; 2], [0_u64; 2]);
    for (entity, (obstacle, &placement), position, velocity, mut cached) in &mut obstacles {
        let motion = velocity.and_then(|_| seen.get(entity));
        let place = motion.map_or(position.0, |it| it.position);
        let velocity = motion.map(|it| it.velocity).or(velocity.map(|it| it.0)).unwrap_or_default();
        let (rotation, spin) =
            motion.and_then(|it| it.turn).unwrap_or((placement.rotation, Vec3::ZERO));
        let frame_after = |seconds: f32| obstacle.shape.frame_at(seen.time() + f64::from(seconds));
        let inputs = Inputs {
            entity,
            changed: obstacle.last_changed(),
            placement: Placement { rotation, ..placement },
            position: Vec3::select(space.axes(), place, position.0),
            velocity: space.flatten(velocity),
            // Only a turn within a plane keeps the cross-section.
            spin: if space.is_planar() { spin - space.flatten(spin) } else { spin },
            frames: frame_after(0.0).zip(frame_after(dt)).map(Into::into),
            space,
            dt,
        };
        let is_new = cached.inputs != Some(inputs);
        if is_new && !cached.renew(&obstacle, inputs, seen.time()) {
            faults.report(Some(entity), FaultKind::NotFinite);
        }
        if let Some(placed) = &cached.placed {
            let set = usize::from(placed.is_moving());
            has_news[set] |= is_new;
            members[set] = members[set].wrapping_add(token(entity));
        }
    }
    let known = [geometry.fixed.members, geometry.moving.members];
    let [fixed, moving] = [0, 1].map(|set| {
        (has_news[set] || members[set] != known[set]).then(|| {
            let placed = obstacles.iter().filter_map(|(.., cached)| cached.placed.as_ref());
            placed.filter(|it| usize::from(it.is_moving()) == set).cloned().collect()
        })
    });
    if fixed.is_some() || moving.is_some() {
        geometry.update(fixed, moving);
    }
}

impl CachedPieces {
    /// Returns false if the inputs are not finite. The tick begins at `time`.
    #[cold]
    fn renew(&mut self, obstacle: &Obstacle, inputs: Inputs, time: f64) -> bool {
        let Inputs { entity, changed, placement, position, velocity, spin, frames, space, dt } =
            inputs;
        let is_placed = normalized(placement.rotation).is_finite()
            && [placement.scale, spin]
                .iter()
                .all(|&it| flockwork_core::check::vector("", it).is_ok());
        if !(is_placed && is_finite(obstacle, position, velocity)) {
            *self = Self::default();
            return false;
        }
        // The coordinate outside a planar space decides the cross-section.
        let outside = |position: Vec3| position - space.flatten(position);
        let is_same = self.inputs.replace(inputs).is_some_and(|it| {
            (it.changed, it.placement, it.space, outside(it.position), it.frames)
                == (changed, placement, space, outside(position), frames)
        });
        let shape_after =
            |seconds: f32| obstacle.shape.at(time + f64::from(seconds)).scaled(placement.scale);
        let rotation = compose(placement.rotation, obstacle.rotation);
        if !is_same {
            self.pieces = Pieces::new(&shape_after(0.0), rotation, outside(position), space);
        }
        self.placed = self.pieces.as_ref().map(|pieces| {
            let turn = from_scaled_axis(spin * dt);
            let deformation = frames.filter(|[start, end]| start != end).and_then(|_| {
                let start = faces(&shape_after(0.0), rotation, outside(position));
                let end = faces(&shape_after(dt), compose(turn, rotation), outside(position));
                Deformation::between(start.into_iter().zip(end))
            });
            let stir = match deformation {
                Some(deformation) => Some(Stir::deforming(deformation, pieces.bounds, dt)),
                None => (turn != Quat::IDENTITY).then(|| Stir::turning(turn, pieces.bounds, dt)),
            };
            PlacedObstacle::new(entity, obstacle, pieces, position, (velocity, stir), dt)
        });
        true
    }
}

/// All the triangles of a `mesh`, turned and then moved by an `offset`.
fn faces(mesh: &Shape, rotation: Quat, offset: Vec3) -> Vec<[Vec3; 3]> {
    let (Form::Mesh(parts), rotation) = (&mesh.form, normalized(rotation)) else {
        return Vec::new();
    };
    parts
        .iter()
        .flat_map(|it| it.iter())
        .map(|it| it.map(|corner| rotation * corner + offset))
        .collect()
}
