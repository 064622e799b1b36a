//! Counting who crosses a line, in which direction.

use crate::support::*;

/// 20 boids go toward +X and 5 toward -X. After 4 seconds the 5 turn around.
fn streams(space: &str) -> Simulation {
    start(&format!(
        "world.space = '{space}'
        flocks.east = {{ spawn = {{ count = 20, center = [-5, 0], radius = 2 }}, travel.direction = [1, 0] }}
        flocks.west = {{ spawn = {{ count = 5, center = [5, 0], radius = 2 }}, travel.direction = [-1, 0] }}
        paths.gate.points = [[0, -40], [0, 40]]
        events = {{ at = 4, set.'flocks.west.travel.direction' = [1, 0] }}"
    ))
}

fn counts(simulation: &Simulation, sample: &Sample) -> [f64; 3] {
    ["crossed:gate", "forward:gate", "backward:gate"]
        .map(|name| sample.measure(&simulation.metric(name).unwrap()).unwrap())
}

#[test]
fn opposed_streams_add_up_and_a_boid_that_comes_back_has_not_crossed() {
    for space in ["xy", "xz"] {
        let mut simulation = streams(space);
        let sample = run(&mut simulation, 200);
        assert_eq!(counts(&simulation, &sample), [25.0, 20.0, 5.0]);
        assert_eq!(counts(&simulation, &sample.of_flock("west")), [5.0, 0.0, 5.0]);

        let mut resumed = resume(&saved(&simulation)).unwrap();
        let sample = run(&mut resumed, 300);
        assert_eq!(counts(&resumed, &sample), [20.0, 25.0, 5.0]);
    }
}
