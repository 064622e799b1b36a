//! Scenarios in a plane, turned and scaled, so that no result can rest on an axis or a unit.

use glam::Vec2;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
pub struct Pose {
    pub seed: u64,
    pub degrees: f32,
    pub scale: f32,
}

/// Five seeds, each with an angle and a scale of its own.
pub fn poses() -> impl Iterator<Item = Pose> {
    let all = [(0.0, 1.0), (41.0, 1.0), (90.0, 0.04), (160.0, 9.0), (293.0, 60.0)];
    all.into_iter().zip(0..).map(|((degrees, scale), seed)| Pose { seed, degrees, scale })
}

/// A boid as it would be without the pose.
#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub position: Vec2,
    pub velocity: Vec2,
}

impl Pose {
    /// Starts `text`, in which `<x, y>` is a vector to turn and scale, `<x>` a length to scale, and
    /// `<turn>` the rotation of an obstacle. The flock `a` sees 5 units far.
    pub fn start(self, text: &str) -> Simulation {
        let mut whole = format!("world.space = 'xy'\nworld.seed = {}\n", self.seed);
        for part in text.split('<') {
            let Some((inside, rest)) = part.split_once('>') else {
                whole += part;
                continue;
            };
            let numbers: Vec<f32> =
                inside.split(',').filter_map(|it| it.trim().parse().ok()).collect();
            whole += &match numbers[..] {
                [length] => format!("{:?}", length * self.scale),
                [x, y] => {
                    format!("{:?}", self.turn().rotate(Vec2::new(x, y) * self.scale).to_array())
                }
                _ => format!("[0, 0, {}]", self.degrees),
            };
            whole += rest;
        }
        let mut scenario = Scenario::parse("posed.toml", &whole).unwrap();
        scenario.set(&format!("flocks.a.perception.range={:?}", 5.0 * self.scale)).unwrap();
        Simulation::new(&scenario).unwrap()
    }

    fn turn(self) -> Vec2 {
        Vec2::from_angle(self.degrees.to_radians())
    }

    /// The boids after some more ticks.
    pub fn after(self, simulation: &mut Simulation, ticks: u64) -> Vec<Seen> {
        let back = |vector: Vec3| {
            (self.turn() * Vec2::new(1.0, -1.0)).rotate(vector.truncate()) / self.scale
        };
        let seen = |boid: &BoidRecord| Seen {
            position: back(boid.position),
            velocity: back(boid.velocity),
        };
        run(simulation, ticks).boids().iter().map(seen).collect()
    }

    /// The first boid of `text`, at every fifth of these `ticks`.
    pub fn track(self, text: &str, ticks: u64) -> Vec<Seen> {
        let mut simulation = self.start(text);
        (0..ticks / 5).map(|_| self.after(&mut simulation, 5)[0]).collect()
    }
}

/// The spawn of one boid, as keys of the flock `a`.
pub fn one_boid(position: &str, velocity: &str) -> String {
    format!(
        "[flocks.a]\nspawn = {{ count = 1, center = {position}, radius = 0, velocity = {velocity} }}\n"
    )
}

/// How near a track comes to a point.
pub fn nearest(track: &[Seen], x: f32, y: f32) -> f32 {
    track.iter().map(|seen| seen.position.distance(Vec2::new(x, y))).fold(f32::MAX, f32::min)
}
