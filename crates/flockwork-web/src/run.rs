//! A running simulation.

use std::cell::OnceCell;

use flockwork::Clock;
use flockwork_loader::Error;
use flockwork_scenario::{Options, Sample, Simulation};
use glam::Vec3;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::source::Source;
use crate::values::{Thrown, to_js};

#[wasm_bindgen]
pub struct Run {
    simulation: Simulation,
    /// It serves every question until the simulation changes.
    sample: OnceCell<Sample>,
}

impl From<Simulation> for Run {
    fn from(simulation: Simulation) -> Self {
        Self { simulation, sample: OnceCell::new() }
    }
}

impl Run {
    pub(crate) fn now(&self) -> &Simulation {
        &self.simulation
    }

    pub(crate) fn change(&mut self) -> &mut Simulation {
        self.sample.take();
        &mut self.simulation
    }

    pub(crate) fn track_orientations(&mut self) {
        self.simulation.track_orientations();
    }

    pub(crate) fn sample(&self) -> &Sample {
        self.sample.get_or_init(|| self.simulation.sample())
    }
}

#[wasm_bindgen]
impl Run {
    pub fn start(source: &Source) -> Result<Self, Thrown> {
        Ok(Simulation::new(&source.0)?.into())
    }

    pub fn load(checkpoint: &[u8]) -> Result<Self, Thrown> {
        Ok(Simulation::read_checkpoint("the checkpoint", checkpoint, &Options::default())?.into())
    }

    pub fn save(&self) -> Result<Vec<u8>, Thrown> {
        let mut bytes = Vec::new();
        self.now().write_checkpoint(&mut bytes).map_err(Error::failure)?;
        Ok(bytes)
    }

    pub fn reload(&mut self, source: &Source) -> Result<bool, Thrown> {
        Ok(self.change().reload(&source.0)?)
    }

    pub fn step(&mut self, ticks: u32) -> Result<(), Thrown> {
        Ok((0..ticks).try_for_each(|_| self.change().step())?)
    }

    /// The tick, the time, the length of a tick and the scenario's number of them.
    pub fn clock(&self) -> Vec<f64> {
        let (it, time) = (self.now(), self.now().world().resource::<Clock>().time());
        vec![it.tick() as f64, time, it.dt().as_secs_f64(), it.planned_ticks() as f64]
    }

    pub fn state_hash(&self) -> String {
        format!("{:016x}", self.now().state_hash())
    }

    pub fn warnings(&self) -> Vec<String> {
        self.now().warnings().to_vec()
    }

    pub fn metric_names(&self) -> Vec<String> {
        self.now().all_metrics().iter().map(ToString::to_string).collect()
    }

    /// The name and the value of each.
    pub fn metrics(&self, names: Vec<String>, flock: Option<String>) -> Result<JsValue, Thrown> {
        let values = self.now().measure(self.sample(), &names, flock.as_deref())?.into_iter();
        Ok(to_js(&Vec::from_iter(values.map(|(name, value)| (name, value.unwrap_or(f64::NAN))))))
    }

    /// `ends` has the three numbers of the start, and then those of the end.
    pub fn route(&mut self, ends: &[f32], flock: Option<String>) -> Result<JsValue, Thrown> {
        let ([start, end], []) = ends.as_chunks() else {
            return Err(Error::input("a route needs two points of three numbers").into());
        };
        let route = self.change().route(Vec3::from(*start), Vec3::from(*end), flock.as_deref())?;
        Ok(to_js(&route.map(|it| json!({ "points": it.points, "length": it.length }))))
    }
}
