//! The boids of a run. Arrays go out flat, as copies, and in the order of the ids.

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use flockwork::prelude::*;
use flockwork::{BoidId, Readout};
use flockwork_loader::Error;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::run::Run;
use crate::values::{Thrown, flat, to_js};

fn find(world: &mut World, id: f64) -> Option<Entity> {
    world.query::<(Entity, &BoidId)>().iter(world).find(|it| it.1.0 as f64 == id).map(|it| it.0)
}

#[wasm_bindgen]
impl Run {
    pub fn count(&self) -> usize {
        self.sample().boids().len()
    }

    pub fn ids(&self) -> Vec<f64> {
        self.sample().boids().iter().map(|it| it.id as f64).collect()
    }

    pub fn flock_numbers(&self) -> Vec<u32> {
        self.sample().boids().iter().map(|it| it.flock as u32).collect()
    }

    pub fn radii(&self) -> Vec<f32> {
        self.sample().boids().iter().map(|it| it.radius).collect()
    }

    pub fn positions(&self) -> Vec<f32> {
        flat(self.sample().boids().iter().map(|it| it.position))
    }

    pub fn velocities(&self) -> Vec<f32> {
        flat(self.sample().boids().iter().map(|it| it.velocity))
    }

    pub fn headings(&self) -> Vec<f32> {
        flat(self.sample().boids().iter().map(|it| it.heading))
    }

    /// Banking costs time, so it starts with the first question.
    pub fn orientations(&mut self) -> Vec<f32> {
        self.track_orientations();
        let sample = self.sample();
        sample.boids().iter().flat_map(|it| sample.rotation(it).to_array()).collect()
    }

    pub fn flocks(&self) -> JsValue {
        let all = self.now().flocks().iter();
        to_js(&Vec::from_iter(all.map(|it| json!({ "name": it.name, "color": it.color }))))
    }

    pub fn state(&self, name: &str) -> Result<Vec<f32>, Thrown> {
        let (name, _) = self.now().find_state(name)?;
        Ok(self.now().states().into_iter().filter(|it| it.0 == name).flat_map(|it| it.2).collect())
    }

    pub fn state_file(&self) -> Result<Vec<u8>, Thrown> {
        Ok(self.sample().state_file()?)
    }

    pub fn spawn(&mut self, flock: &str, table: &str) -> Result<Vec<f64>, Thrown> {
        Ok(self.change().spawn(flock, table, Vec::new())?.map(|id| id as f64).collect())
    }

    pub fn despawn(&mut self, ids: &[f64]) -> Result<(), Thrown> {
        match ids.iter().find(|&&id| id as u64 as f64 != id) {
            Some(id) => Err(Error::input(format_args!("no boid has the id {id}")).into()),
            None => Ok(self.change().despawn(&Vec::from_iter(ids.iter().map(|&id| id as u64)))?),
        }
    }

    /// Has the ticks note the rules of the boid with this `id`, and of no other.
    pub fn watch(&mut self, id: Option<f64>) {
        let world = self.change().app_mut().world_mut();
        for boid in Vec::from_iter(world.query_filtered::<Entity, With<Readout>>().iter(world)) {
            world.entity_mut(boid).remove::<Readout>();
        }
        if let Some(boid) = id.and_then(|id| find(world, id)) {
            world.entity_mut(boid).insert(Readout::default());
        }
    }

    pub fn readout(&mut self) -> JsValue {
        type Watched<'a> = (Entity, &'a BoidId, &'a Position, &'a Readout);
        let read = |boid: Single<Watched<'static>>,
                    (others, navigator): (Query<&BoidId>, Navigator)| {
            let (entity, id, position, readout) = *boid;
            let rules = readout.contributions().iter().map(|it| {
                json!({
                    "behavior": it.behavior,
                    "priority": it.result.priority(),
                    "direction": it.result.direction(),
                    "asked": it.result.direction_desire(),
                    "granted": it.direction_share,
                    "range": it.range,
                    "neighbors": Vec::from_iter(others.iter_many(&it.neighbors).map(|it| it.0 as f64)),
                })
            });
            let route = navigator.route_of(entity).map_or(Vec::new(), |it| it.points);
            json!({ "id": id.0 as f64, "position": position.0, "rules": Vec::from_iter(rules), "route": route })
        };
        to_js(&self.change().app_mut().world_mut().run_system_once(read).ok())
    }
}
