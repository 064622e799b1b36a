//! `[[expect]]`, and the expectations of the built-in scenarios.

use crate::support::*;

fn finish(mut simulation: Simulation) -> Vec<Verdict> {
    let ticks = simulation.planned_ticks();
    run(&mut simulation, ticks);
    simulation.verdicts()
}

/// For each built-in scenario, a change that loses its point, and a metric that must notice.
const SABOTAGE: &[(&str, &str, &str)] = &[
    (
        "flock",
        "flocks.boids={ spawn = { count = 1000, density = 0.004 }, cohesion = {}, separation = {} }",
        "neighbor_alignment",
    ),
    ("flock-2d", "flocks.boids.cohesion.enabled=false", "nearest_neighbor_distance"),
    ("starlings", "flocks.starlings.stay_together={ elongation = 3 }", "tilt"),
    // On about one seed in three, the hawk's overshoots keep it far off even if no bird evades it.
    ("murmuration", "flocks.birds.evade.enabled=false", "nearest_to_target"),
    ("school", "flocks.fish.couzin.orientation=6", "angular_momentum"),
    ("pursuit", "flocks.boids.repel.enabled=false", "nearest_to_target:middle"),
    ("mingle", "flocks.blue.perception.sees=all; flocks.orange.perception.sees=all", "segregation"),
    ("patrol", "flocks.guards.follow_path.enabled=false", "path_distance"),
    ("horde", "flocks.horde.solid=false", "overlap"),
    ("rooms", "flocks.horde.navigate=[]; flocks.horde.arrive.target=player", "arrived"),
    ("castle", "links.ladder.closed_to=raiders", "count:hall"),
    ("circle", "flocks.agents.orca.enabled=false", "closest_approach"),
    ("corridor", "flocks.people.pedestrian=[]", "progress"),
    ("bottleneck", "flocks.people.pedestrian.time_gap=0.5", "crossed:gate"),
    ("counterflow", "flocks.eastward.pedestrian=[]; flocks.westward.pedestrian=[]", "lane_order"),
    ("evacuation", "flocks.people.pedestrian=[]", "count"),
    ("station", "flocks.passengers.journey.2.service=0", "queue:gate_1"),
    ("maze", "flocks.mice.avoid_walls.enabled=false", "touching"),
    ("herd", "obstacles.bridge.solid=false", "arrived"),
    ("wolves-and-sheep", "flocks.sheep.transitions.1.when='count < 0'", "count"),
    ("march", "flocks.company.motion.max_speed=2", "formation_error"),
    ("swarm-shapes", "flocks.drones.motion.cruise_speed=0.3", "formation_error"),
    ("towers", "flocks.birds.avoid_geometry.enabled=false", "touching"),
    ("pillars", "obstacles.f={ shape = 'plane', point = [-1, 0], normal = [-1, 0] }", "enclosure"),
    ("ants", "flocks.ants.forage.marking=0", "forward:short"),
    ("vicsek", "flocks.particles.vicsek.noise=3", "polarization"),
    ("metric-free", "flocks.particles.perception={ range = 0.3 }", "polarization"),
    ("couzin", "flocks.fish.couzin.orientation=1", "angular_momentum"),
    ("cucker-smale", "flocks.birds.cucker_smale.beta=2", "polarization"),
    ("mill", "flocks.particles.morse.attraction=0", "state:circling"),
    ("swarmalators", "flocks.oscillators.swarm={ range = 100, J = 0.1, K = -1 }", "state:"),
    ("ballerini", "flocks.birds.cohesion.range=3.3; flocks.birds.alignment.range=3.3", "clusters"),
    ("classic", "flocks.boids.perception.range=4", "mean_neighbors"),
    ("planar", "flocks.boids.spawn.density=0.05", "mean_neighbors"),
    ("topological", "flocks.boids.perception.nearest=9", "mean_neighbors"),
    ("clumped", "flocks.boids.spawn.clumps.share=0", "nearest_neighbor_distance"),
    ("settled", "world.settle.ticks=0", "neighbor_alignment"),
];

#[test]
#[ignore = "slow, so CI runs it"]
fn every_built_in_scenario_meets_its_expectations() {
    for scenario in BuiltIn::ALL {
        let verdicts = finish(affordable(scenario.name(), &[]));
        assert!(
            verdicts.iter().all(|verdict| verdict.passed == Some(true)),
            "{}: {verdicts:?}",
            scenario.name()
        );
        assert!(scenario.summary().ends_with('.'), "{}", scenario.name());
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn every_built_in_scenario_fails_when_its_point_is_lost() {
    assert!(SABOTAGE.iter().map(|row| row.0).eq(BuiltIn::ALL.iter().map(BuiltIn::name)));
    for (name, change, metric) in SABOTAGE {
        let verdicts = finish(affordable(name, &change.split("; ").collect::<Vec<_>>()));
        let notices =
            |verdict: &Verdict| verdict.claim.starts_with(metric) && verdict.passed == Some(false);
        assert!(verdicts.iter().any(notices), "{name}: {verdicts:?}");
    }
}

/// A count that is 1 at time 0, and one more at each second up to 4.
fn counting(expect: &str) -> Result<Simulation, Error> {
    let text = format!(
        "world = {{ dt = 1, ticks = 4 }}\nflocks = {{ a = {{}}, b = {{}} }}
         events = {{ every = 1, spawn = {{ flock = 'a', count = 1 }} }}\nexpect = {{ {expect} }}"
    );
    start_with(text, &[])
}

#[test]
fn the_mean_each_value_or_the_last_is_judged() {
    for (expect, value, passed) in [
        ("min = 5", 5.0, true),
        ("max = 4.5", 5.0, false),
        ("after = 2, min = 4", 4.0, true),
        ("after = 1, before = 2, min = 3", 2.5, false),
        ("when = 'mean', every = 3, max = 2.5", 2.5, true),
        ("when = 'always', min = 2, max = 9", 1.0, false),
        ("when = 'always', after = 2, min = 0, max = 5", 5.0, true),
        ("flock = 'b', min = 1", 0.0, false),
    ] {
        let verdict = &finish(counting(&format!("metric = 'count', {expect}")).unwrap())[0];
        assert_eq!((verdict.value, verdict.passed), (Some(value), Some(passed)), "{expect}");
    }
}

#[test]
fn what_has_no_value_fails_and_what_is_not_reached_is_skipped() {
    let lonely = counting("metric = 'nearest_neighbor_distance', when = 'always', min = 0");
    assert_eq!(finish(lonely.unwrap())[0].passed, Some(false));
    assert_eq!(finish(built_in("vicsek", &["world.ticks=5"]))[0].passed, None);
}

#[test]
fn an_expectation_that_is_wrong_or_could_not_fail_is_refused() {
    for (expect, part) in [
        ("metric = 'polarisation', min = 1", "did you mean `polarization`?"),
        ("metric = 'enclosure', min = 1", "needs a target"),
        ("metric = 'enclosure:c', min = 1", "no target named"),
        ("metric = 'count', flock = 'c', min = 1", "no flock named"),
        ("metric = 'mean_neighbors', flock = 'a', min = 1", "all flocks together"),
        ("metric = 'count', max = inf", "needs a finite"),
        ("metric = 'count', min = 2, max = 1", "below `min`"),
        ("metric = 'count', min = 1, after = 5", "past the end"),
        ("metric = 'count', min = 1, after = 3, before = 2", "before `after`"),
        ("metric = 'count', min = 1, after = -1", "from 0 to 1e12"),
    ] {
        assert_refused(counting(expect), &["line 4", part]);
    }
}

#[test]
fn what_ends_with_the_file_is_judged_there_however_long_the_run_is() {
    for (expect, value, passed, when_cut_short) in [
        ("min = 5, max = 5", 5.0, true, None),
        ("max = 4", 5.0, false, None),
        ("after = 1, min = 3.5, max = 3.5", 3.5, true, None),
        ("when = 'always', max = 5", 5.0, true, None),
        ("when = 'always', max = 2", 5.0, false, Some(false)),
    ] {
        let mut simulation =
            counting(&format!("metric = 'count', ends_with = 'file', {expect}")).unwrap();
        simulation.set("world.ticks=9").unwrap();
        run(&mut simulation, 3);
        assert_eq!(simulation.verdicts()[0].passed, when_cut_short, "{expect}");
        for _ in 4..=6 {
            simulation = resume(&saved(&simulation)).unwrap();
            run(&mut simulation, 1);
            let verdict = &simulation.verdicts()[0];
            assert_eq!((verdict.value, verdict.passed), (Some(value), Some(passed)), "{expect}");
        }
    }
}

#[test]
fn no_built_in_scenario_fails_for_its_length_alone() {
    for scenario in BuiltIn::ALL {
        let count = |part: &str| scenario.text().matches(part).count();
        assert_eq!(count("ends_with = \"file\""), count("[[expect]]"), "{}", scenario.name());
    }
    assert_eq!(finish(affordable("classic", &["world.ticks=100"]))[0].passed, Some(true));
    assert_eq!(finish(built_in("vicsek", &["world.ticks=1001"]))[0].passed, None);
}
