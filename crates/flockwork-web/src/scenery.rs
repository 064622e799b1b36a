//! What there is to draw besides the boids.

use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::{Clock, Space};
use flockwork_loader::Error;
use glam::Vec3;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::run::Run;
use crate::values::{Thrown, flat, to_js};

/// A field of vectors is shown by about this many arrows.
const ARROWS: u32 = 1000;

#[wasm_bindgen]
impl Run {
    pub fn scenery(&self) -> JsValue {
        let (world, names) = (self.now().world(), self.now().names());
        let (&WorldSettings { space, bounds, .. }, time) =
            (world.resource(), world.resource::<Clock>().time());
        let targets = names.targets.iter().filter(|it| !names.areas.contains_key(it.0));
        let targets = targets.filter_map(|(name, &entity)| {
            Some(json!({ "name": name, "position": space.flatten(world.get::<Position>(entity)?.0) }))
        });
        let obstacles = names.obstacles.iter().filter_map(|(name, &entity)| {
            let entity = world.entity(entity);
            let (obstacle, position) = (entity.get_ref::<Obstacle>()?, entity.get::<Position>()?.0);
            let turn = entity.get::<Keyframes>().and_then(|it| it.rotation_at(time));
            let outside = position - space.flatten(position);
            // `form` changes whenever `obstacle` would give other corners, so the page can keep those until then.
            let form = (obstacle.last_changed().get(), turn, obstacle.shape.frame_at(time), outside);
            Some(json!({ "name": name, "position": space.flatten(position), "form": format!("{form:?}") }))
        });
        to_js(&json!({
            "space": match space {
                Space::Xy => "xy",
                Space::Xz => "xz",
                _ => "3d",
            },
            "bounds": bounds.corners().map(|(min, max)| [min, max].map(|it| space.flatten(it))),
            "targets": Vec::from_iter(targets),
            "obstacles": Vec::from_iter(obstacles),
        }))
    }

    /// Its triangles, or in a plane the lines of its outline, from its position.
    pub fn obstacle(&self, name: &str, reach: f32) -> Result<Vec<f32>, Thrown> {
        let (world, all) = (self.now().world(), &self.now().names().obstacles);
        let posed = all
            .get(name)
            .and_then(|&it| Obstacle::posed(world.entity(it), world.resource::<Clock>().time()));
        let (obstacle, position) = posed.ok_or_else(|| {
            Error::input("there is no such obstacle").with_choices(name, all.keys())
        })?;
        let space = world.resource::<WorldSettings>().space;
        Ok(flat(match space.is_planar() {
            true => {
                obstacle.outline(position - space.flatten(position), space, reach).into_flattened()
            }
            false => obstacle.triangles(Vec3::ZERO, reach).into_flattened(),
        }))
    }

    pub fn guide_lines(&self) -> Vec<f32> {
        let arrows = self.now().fields().into_iter().flat_map(|it| it.arrows(ARROWS));
        flat(self.sample().guide_lines().into_iter().chain(arrows).flatten())
    }

    pub fn field(&mut self, name: &str) -> Result<Vec<f32>, Thrown> {
        Ok(self.change().field_mut(name)?.values().to_vec())
    }

    /// The fields of numbers, as one who looks from above sees them.
    pub fn field_layers(&self) -> Vec<Layer> {
        let up = self.now().world().resource::<WorldSettings>().space.up();
        let layers = self.now().fields().into_iter().flat_map(|field| {
            field.layers(up).into_iter().map(move |it| Layer {
                frame: flat([it.corner, it.sides[0], it.sides[1]]),
                size: it.size.into(),
                color: field.color.into(),
                opacities: it.opacities,
            })
        });
        layers.collect()
    }
}

#[wasm_bindgen(getter_with_clone)]
pub struct Layer {
    pub frame: Vec<f32>,
    pub size: Vec<u32>,
    pub color: Vec<u8>,
    pub opacities: Vec<u8>,
}
