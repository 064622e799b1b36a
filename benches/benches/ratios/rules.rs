//! Rules and neighbors other than the usual ones, against those.

use bevy_ecs::bundle::Bundle;
use flockwork::behaviors::{Formation, FormationShape, Surface};
use flockwork::prelude::*;
use flockwork_benches::walkers::Dealing;
use flockwork_benches::{race, workload};
use flockwork_loader::Scenario;
use flockwork_scenario::Simulation;
use glam::Vec3;

use crate::own_cohesion::OwnCohesion;
use crate::wide_cohesion::WideCohesion;
use crate::{BOIDS, GRID, TICKS, TREE};

/// The examples' cohesions against the built-in one, alone and beside the other two rules.
pub fn own_rule() {
    fn with_own(mut simulation: Simulation, rule: impl Bundle) -> Simulation {
        let flock = simulation.flock("boids").expect("a workload has this flock");
        let app = simulation.app_mut();
        app.add_neighbor_behavior::<OwnCohesion>().add_wide_behavior::<WideCohesion>();
        app.world_mut().entity_mut(flock).remove::<Rule<Cohesion>>().insert(rule);
        simulation
    }
    let alone = ["flocks.boids.alignment=[]", "flocks.boids.separation=[]"];
    for (name, settings) in [("cohesion alone", &alone[..]), ("all three rules", &[])] {
        let start = || workload("classic", BOIDS, settings);
        let mut own = with_own(start(), Rule::new(OwnCohesion));
        let mut wide = with_own(start(), Rule::new(WideCohesion));
        let [built_in, own, wide] = race([&mut start(), &mut own, &mut wide], 5 * TICKS);
        println!(
            "{name:15}  built in {:.2} ms; own {:.2} ms, {:.2} of the time; wide {:.2} ms, {:.2}",
            built_in.median, own.median, own.relative, wide.median, wide.relative,
        );
    }
}

pub fn formulas() {
    let file =
        include_str!("../../../crates/flockwork-scenario/tests/scenario/classic-formulas.toml");
    let definitions = Scenario::parse("formulas", file)
        .ok()
        .and_then(|it| it.get("behaviors"))
        .expect("the file has them");
    let behaviors = format!("behaviors={definitions}");
    for index in [TREE, GRID] {
        let rules = [
            "flocks.boids.cohesion={ weight = 0.3 }",
            "flocks.boids.alignment={ weight = 0.5 }",
            "flocks.boids.separation={ priority = 120, range = 2 }",
        ];
        let mut typed = workload("classic", BOIDS, &[&[index, &behaviors], &rules[..]].concat());
        let [built_in, typed] =
            race([&mut workload("classic", BOIDS, &[index]), &mut typed], 2 * TICKS);
        println!(
            "{index:19} {:.2} of the built-in {:.2} ms, with {:.1} neighbors for {:.1}",
            typed.relative, built_in.median, typed.mean_neighbors, built_in.mean_neighbors
        );
    }
}

/// The other kinds of neighbors, and a field without boids, against a tick with the seven nearest.
pub fn senses() {
    let with = |key: &str| workload("planar", BOIDS, &[&format!("flocks.boids.perception.{key}")]);
    let [mut nearest, mut voronoi, mut visible] =
        ["nearest=7", "kind=voronoi", "kind=visible"].map(with);
    let [mut plain, mut growing] = ["", "next = 'value + dt * value * (1 - value)'"].map(|next| {
        let text = format!(
            "world = {{ space = 'xy', bounds = {{ kind = 'wrap', min = [0, 0], max = [250, 250] }} }}
            [fields.scent]
            cell = 0.25
            diffusion = 0.5
            decay = 0.05
            start = 'sin(position.x)^2'
            {next}"
        );
        Scenario::parse("field", &text).and_then(|it| Simulation::new(&it)).expect("it is valid")
    });
    let [nearest, others @ ..] =
        race([&mut nearest, &mut voronoi, &mut visible, &mut plain, &mut growing], TICKS);
    println!("the seven nearest {:.1} ms", nearest.median);
    for (name, it) in ["voronoi", "visible", "a million cells", "with `next`"].iter().zip(others) {
        println!("{name:16} {:.2} of that, with {:.1} neighbors", it.relative, it.mean_neighbors);
    }
}

pub fn formation() {
    let named = |shape| Formation::around(Vec3::X * 100.0).with_shape(shape).with_spacing(1.0);
    let corners = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_ONE];
    let surface = || {
        Surface::new(&corners, &[[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])
            .expect("the mesh is valid")
    };
    let logo = || Formation::around(Vec3::ZERO).with_surface(surface()).with_scale(150.0);
    let mut classic = workload("classic", BOIDS, &[]);
    let mut dealt = Dealing::new(BOIDS, vec![named(FormationShape::Grid), logo()]);
    let mut held = Dealing::new(BOIDS, vec![named(FormationShape::Grid)]);
    let [_, dealt, held] = race([&mut classic, &mut dealt, &mut held], TICKS);
    println!(
        "in `classic` ticks, one that deals all places takes {:.1}, and one that holds them {:.2}",
        dealt.relative, held.relative
    );
    // Each of these surfaces is new to the tick that uses it, so that its places have yet to be spread.
    let mut fresh =
        Dealing::new(BOIDS, (0..10).flat_map(|_| [logo(), named(FormationShape::Grid)]).collect());
    let [classic, fresh] = race([&mut classic, &mut fresh], 6);
    println!(
        "one that also spreads them over a new mesh takes {:.1}",
        fresh.slowest_percent / classic.median
    );
}
