//! Constraints in a game: one of its own, and boids that it moves itself.

use flockwork::behaviors::{Orca, Travel};
use flockwork::steering::{Behavior, BoidView, Constraint, Surroundings};
use glam::Vec2;

use crate::support::*;

fn flat() -> WorldSettings {
    WorldSettings::default().with_space(Space::Xz)
}

/// Halves the desired velocity, and writes down each neighbor's share and the distance to each wall.
#[derive(Clone)]
struct Witness;

impl Behavior for Witness {
    const NAME: &str = "witness";
    type State = (Vec<f32>, Vec<f32>);
}

impl Constraint for Witness {
    fn wall_range(&self, _: &flockwork::BoidSettings) -> f32 {
        4.0
    }

    fn constrain(&self, _: &BoidView, state: &mut Self::State, around: &Surroundings) -> Vec2 {
        let mut neighbors = around.neighbors().to_vec();
        neighbors.sort_by(|a, b| a.offset.y.total_cmp(&b.offset.y));
        *state = (
            neighbors.iter().map(|it| it.share).collect(),
            around.walls().iter().map(|it| it.distance()).collect(),
        );
        around.desired() / 2.0
    }
}

#[test]
fn a_constraint_of_ones_own_sees_who_gives_way_and_the_walls_and_has_the_last_word() {
    let mut sky = Sky::with(flat());
    sky.0.add_constraint::<Witness>();
    let unhurried = Motion::default().with_response_time(9.0).with_max_acceleration(f32::INFINITY);
    let flock = sky.flock((Rule::new(Witness), Rule::new(Travel::along(Vec3::X)), unhurried));
    let boids =
        [0.0, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5].map(|z| sky.boid(flock, Vec3::Z * z, Vec3::ZERO));
    sky.entity_mut(boids[2]).insert(flockwork::Individual::default().with_right_of_way(3.0));
    sky.entity_mut(boids[3]).insert(Unsteered);
    sky.entity_mut(boids[4]).insert(Stunned::new(1.0));
    sky.entity_mut(boids[5]).insert(Motion::default().with_cruise_speed(0.0));
    sky.entity_mut(boids[6]).insert(Rule::new(Witness).with_enabled(false));
    for x in [-3.0, 2.0, 6.0] {
        sky.spawn(Obstacle::new(Shape::sphere(Vec3::X * x, 0.5).unwrap()));
    }
    sky.run(1);
    let seen = sky.get::<RuleState<Witness>>(boids[0]).unwrap().get();
    assert_eq!(seen, (vec![0.5, 0.75, 1.0, 1.0, 1.0, 1.0], vec![1.5, 2.5]));
    assert!(sky.velocity(boids[0]).distance(Vec3::X * 2.5) < 1e-5);
    assert!(sky.velocity(boids[6]).x < 0.1);
}

#[test]
fn characters_that_a_game_moves_get_safe_velocities_and_pass_an_unsteered_one() {
    let mut sky = Sky::with(flat());
    let flock = sky.flock(Rule::new(Orca::default()));
    let boids = [(-6.0, 1.0), (6.0, -1.0), (0.0, 0.0)].map(|(x, way)| {
        let boid = sky.boid(flock, Vec3::X * x, Vec3::ZERO);
        match way {
            0.0 => sky.entity_mut(boid).insert(Unsteered).id(),
            _ => sky
                .entity_mut(boid)
                .insert((SteerOnly, Rule::new(Travel::along(Vec3::X * way))))
                .id(),
        }
    });
    for _ in 0..200 {
        sky.run(1);
        for boid in boids {
            let (position, desired) =
                (sky.position(boid), sky.get::<DesiredVelocity>(boid).unwrap().0);
            sky.entity_mut(boid).insert((Position(position + desired * DT), Velocity(desired)));
        }
        let [a, b, c] = boids.map(|boid| sky.position(boid));
        assert!(a.distance(b).min(a.distance(c)).min(b.distance(c)) > 0.499, "{a} {b} {c}");
    }
    // Each has kept to its right, as seen from above.
    let [a, b, _] = boids.map(|boid| sky.position(boid));
    assert!(a.x > 6.0 && b.x < -6.0 && a.z > 0.0 && b.z < 0.0, "{a} {b}");
}

#[test]
fn a_constraint_in_three_dimensions_is_reported_and_skipped() {
    let mut sky = Sky::with(WorldSettings::default());
    let flock = sky.flock(Rule::new(Orca::default()));
    sky.scatter(flock, 0..3, 1.0);
    sky.run(2);
    let faults = sky.faults();
    assert!(
        faults.len() == 1 && faults[0].kind.to_string().contains("`orca` works in a plane"),
        "{faults:?}"
    );
}
