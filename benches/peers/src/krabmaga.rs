//! `planar` in krABMaga: one scheduled agent per boid, in a toroidal `Field2D`.
//!
//! It uses the field's quick, relaxed query and tests the distance itself. That query does not look
//! across the seam, so boids there see a few neighbors fewer. The rules, blend and motion are the
//! baseline's.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};

use flockwork::snapshot::Kinematics;
use flockwork::{Blend, Body, BoidSettings, Motion, Perception, WorldSettings};
use flockwork_benches::{Contender, Sums};
use flockwork_scenario::Simulation;
use glam::Vec3;
use krabmaga::engine::agent::Agent;
use krabmaga::engine::fields::field::Field;
use krabmaga::engine::fields::field_2d::{
    Field2D, Location2D, toroidal_distance, toroidal_transform,
};
use krabmaga::engine::location::Real2D;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;

pub struct Krabmaga {
    model: Model,
    schedule: Schedule,
}

struct Model {
    field: Field2D<Bird>,
    side: f32,
    settings: BoidSettings,
    start: Vec<Bird>,
    pairs: u64,
}

#[derive(Clone, Copy)]
struct Bird {
    id: u32,
    place: Real2D,
    heading: Real2D,
    speed: f32,
}

impl Krabmaga {
    /// Starts from the present state of `planar`, with this many cells per range.
    pub fn from_workload(simulation: &Simulation, cells_per_range: f32) -> Self {
        let world = simulation.world();
        let WorldSettings { space, bounds, .. } = *world.resource();
        let (min, max) = bounds.corners().expect("`planar` is wrapped");
        let flock = world.entity(simulation.flock("boids").expect("a workload has this flock"));
        let (perception, motion, body) = flock.components::<(&Perception, &Motion, &Body)>();
        let settings = BoidSettings::new(
            perception,
            motion,
            body,
            &Default::default(),
            space,
            simulation.dt().as_secs_f32(),
        );

        let side = max.x - min.x;
        let sample = simulation.sample();
        let start = sample.boids().iter().map(|boid| {
            Bird::new(
                boid.id as u32,
                Kinematics::new(boid.position - min, boid.velocity, boid.heading),
                side,
            )
        });
        let mut model = Model {
            field: Field2D::new(side, side, perception.range / cells_per_range, true),
            side,
            settings: settings.expect("the workload is valid"),
            start: start.collect(),
            pairs: 0,
        };
        let mut schedule = Schedule::new();
        model.init(&mut schedule);
        Self { model, schedule }
    }
}

impl Contender for Krabmaga {
    fn run_tick(&mut self) {
        self.model.pairs = 0;
        self.schedule.step(&mut self.model);
    }

    fn mean_neighbors(&self) -> f64 {
        self.model.pairs as f64 / self.model.start.len() as f64
    }
}

impl State for Model {
    fn init(&mut self, schedule: &mut Schedule) {
        for &bird in &self.start {
            self.field.set_object_location(bird, bird.place);
            schedule.schedule_repeating(Box::new(bird), 0.0, 0);
        }
    }

    fn update(&mut self, _: u64) {
        self.field.lazy_update();
    }

    fn reset(&mut self) {
        self.field = Field2D::new(self.side, self.side, self.field.discretization, true);
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }
}

impl Agent for Bird {
    fn step(&mut self, state: &mut dyn State) {
        let model: &mut Model = state.as_any_mut().downcast_mut().expect("the state is the model");
        let (settings, side) = (&model.settings, model.side);
        let range = settings.perception().range;
        let mut sums = Sums::default();
        for other in model.field.get_neighbors_within_relax_distance(self.place, range) {
            let along = |to, from| toroidal_distance(to, from, side);
            let offset = Vec3::new(
                along(other.place.x, self.place.x),
                along(other.place.y, self.place.y),
                0.0,
            );
            if other.id != self.id && offset.length_squared() <= range * range {
                sums.add(
                    offset,
                    offset.length_squared(),
                    vector(other.heading),
                    other.speed,
                    range,
                );
            }
        }
        let heading = vector(self.heading);
        let desired = Blend::by_priority(&sums.results(range), heading, settings);
        let moved = Kinematics::new(vector(self.place), heading * self.speed, heading)
            .advance(desired, settings);
        *self = Self::new(self.id, moved, side);
        model.field.set_object_location(*self, self.place);
        model.pairs += u64::from(sums.count);
    }
}

fn vector(Real2D { x, y }: Real2D) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

impl Bird {
    fn new(id: u32, state: Kinematics, side: f32) -> Self {
        let flat = |vector: Vec3| Real2D { x: vector.x, y: vector.y };
        let place = flat(state.position().map(|coordinate| toroidal_transform(coordinate, side)));
        Self { id, place, heading: flat(state.heading()), speed: state.velocity().length() }
    }
}

impl Location2D<Real2D> for Bird {
    fn get_location(self) -> Real2D {
        self.place
    }

    fn set_location(&mut self, place: Real2D) {
        self.place = place;
    }
}

impl PartialEq for Bird {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Bird {}

impl Hash for Bird {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl fmt::Display for Bird {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "bird {}", self.id)
    }
}
