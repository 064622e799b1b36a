use flockwork_scenario::{Team, Teamwork};

use crate::support::*;

const FLOCK: &str = "[flocks.a]\nspawn = { count = 5 }\n";

#[test]
fn a_mistake_is_named_with_its_line_its_key_and_what_would_be_right() {
    let cases: &[(&str, &[&str])] = &[
        ("cohesoin = {}", &["`flocks.a.cohesoin`", "did you mean `cohesion`?"]),
        ("cohesion = { wieght = 1 }", &["`flocks.a.cohesion.wieght`", "did you mean `weight`?"]),
        ("cohesion = { weight = nan }", &["`flocks.a.cohesion.weight`", "NaN"]),
        ("cohesion = { weight = \"high\" }", &["expected a number"]),
        ("cohesion = { weight = 1e300 }", &["32-bit"]),
        ("cohesion = { priority = 256 }", &["from 0 to 255"]),
        ("cohesion = { falloff = \"non\" }", &["did you mean `none`?"]),
        ("cohesion = { sees = [\"b\"] }", &["`flocks.a.cohesion.sees.0`", "no flock named \"b\""]),
        ("cohesion = true", &["expected a table"]),
        ("separation = [{}, { range = -1 }]", &["`flocks.a.separation.1.range`", "positive"]),
        ("perception = { range = -1 }", &["`flocks.a.perception.range`", "not -1.0"]),
        ("perception = { fov = 361 }", &["at most 360 degrees, not 361"]),
        (
            "motion = { min_speed = 3, max_speed = 2 }",
            &["`flocks.a.motion.max_speed`", "`min_speed`"],
        ),
        ("blend = { drive = 2 }", &["`kind` is missing", "`weighted`"]),
        ("blend = { kind = \"priority\", drive = 2 }", &["`flocks.a.blend.drive`", "unknown key"]),
        ("seek = {}", &["`flocks.a.seek`", "`target` is missing"]),
        ("seek = { target = \"hom\" }", &["`flocks.a.seek.target`", "no target named"]),
        ("seek = { target = [] }", &["at least one"]),
        (
            "seek = { target = [{ name = \"a\", radius = -1 }] }",
            &["`flocks.a.seek.target.0.radius`"],
        ),
        ("seek = { target = { strength = 2 } }", &["`name` or `position`"]),
        ("seek = { target = [0, 0, 0], range = 2 }", &["`flocks.a.seek.range`", "unknown key"]),
        ("follow_path = { path = \"p\" }", &["no path named"]),
        ("vicsek = {}", &["`flocks.a.vicsek`", "plane"]),
        (
            "arrive = { target = [1, 2, 3] }\nmotion.min_speed = 1",
            &["`flocks.a.arrive`", "min_speed"],
        ),
        ("[targets.t]", &["`targets.t`", "exactly one of"]),
        ("[targets.a]\nposition = [0, 0, 0]", &["a flock has this name"]),
        ("radius = 0", &["`flocks.a.radius`"]),
        ("radius = ", &["not valid TOML"]),
        ("radius = 0,5", &["decimal comma"]),
        ("cohesion = { weight = 0,5 }", &["decimal comma"]),
        ("obstacles.a.file = \"C:\\Users\\a.obj\"", &["Windows path"]),
        ("[wrold]", &["did you mean `world`?"]),
    ];
    for (line, parts) in cases {
        assert_refused(
            start_with(format!("{FLOCK}{line}\n"), &[]),
            &[&["test.toml, line 3"], *parts].concat(),
        );
    }
}

#[test]
fn a_mistake_in_a_setting_from_the_command_line_quotes_it() {
    let cases: &[(&str, &str)] = &[
        ("world.dt=0", "from 1e-6"),
        ("world.space=2d", "unknown choice"),
        ("world.bounds={ kind = 'wrap', min = [0, 0, 0] }", "both `min` and `max`"),
        ("world.bounds={ kind = 'wrap', min = [0, 0], max = [1, 1] }", "3 numbers"),
        ("world.bounds={ kind = 'wrap', min = [0, 0, 0], max = [1, 0, 1] }", "above `min`"),
        ("flocks.a.spawn.count=1000000000000", "limit"),
        ("flocks.a.spawn.count=2.5", "whole number"),
        ("flocks.a.spawn={ count = 1, radius = 1, density = 1 }", "beside a size"),
        ("flocks.a.spawn.count.more=1", "has no key"),
        ("flocks.b.cohesion.weight=1", "no flock named \"b\""),
        ("format=2", "newer"),
        ("world..dt=1", "not a dotted key"),
    ];
    for (setting, part) in cases {
        let mut scenario = Scenario::parse("test.toml", FLOCK).unwrap();
        let quoted: String = setting.chars().take(20).collect();
        assert_refused(
            scenario.set(setting).and_then(|()| Simulation::new(&scenario)),
            &[&format!("`{quoted}"), part],
        );
    }
}

#[test]
fn what_is_missing_or_endless_is_refused() {
    assert_refused(start_with("", &[]), &["needs a flock with a `spawn`"]);
    assert_refused(
        start_with("flocks.a.spawn.file = 'gone.csv'", &[]),
        &["line 1", "cannot read", "gone.csv"],
    );
    assert_refused(
        start_with(format!("a = {}", "[".repeat(100_000)), &[]),
        &["line 1", "not valid TOML"],
    );
    assert_refused(start_with([0, 1, 2, 0, 0, 0], &[]), &["NUL"]);
    assert_refused(
        flockwork_scenario::open("clasic").and_then(|scenario| Simulation::new(&scenario)),
        &["did you mean `classic`?"],
    );
}

#[test]
fn a_number_in_a_key_picks_from_a_list() {
    let hash = |rules: &str, setting: Option<&str>| {
        let mut scenario = Scenario::parse(
            "test.toml",
            &format!("[flocks.a]\nspawn.count = 99\nseparation = {rules}"),
        )
        .unwrap();
        setting.into_iter().for_each(|setting| scenario.set(setting).unwrap());
        let mut simulation = Simulation::new(&scenario).unwrap();
        run(&mut simulation, 3);
        simulation.state_hash()
    };
    let expected = hash("[{}, { range = 4 }]", None);
    assert_eq!(hash("[{}, {}]", Some("flocks.a.separation.1.range=4")), expected);
    assert_ne!(hash("[{}, {}]", None), expected);
    assert_eq!(hash("{}", Some("flocks.a.separation.0.range=4")), hash("{ range = 4.0 }", None));
}

/// Stands for a second process, in checks that come before any exchange.
struct Pair;

impl Teamwork for Pair {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        2
    }

    fn exchange(&self, _: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        unreachable!()
    }

    fn regroup(&self, _: &mut bevy_ecs::world::World) -> Result<(), Error> {
        unreachable!()
    }

    fn with_halo(
        &self,
        _: &mut bevy_ecs::world::World,
        _: &[FlockInfo],
        _: &mut dyn FnMut(&mut bevy_ecs::world::World),
    ) {
        unreachable!()
    }
}

#[test]
fn a_team_refuses_a_behavior_that_reads_a_component_of_its_neighbors() {
    use flockwork::steering::{self, BoidView, VelocityResult};

    #[derive(Clone, serde::Deserialize, schemars::JsonSchema)]
    struct Gossip {}
    impl steering::Behavior for Gossip {
        const NAME: &str = "gossip";
        type State = ();
    }
    impl steering::NeighborBehavior for Gossip {
        type Accumulator = ();
        type Other = &'static bevy_ecs::name::Name;
        fn execute(&self, _: &steering::Pair<Self::Other>, (): &mut ()) {}
        fn finalize(&self, _: &BoidView, (): &mut (), (): ()) -> VelocityResult {
            VelocityResult::NONE
        }
    }

    let mut options = Options::default();
    (options.behaviors, options.team) =
        (Behaviors::default().with_neighbor::<Gossip>(), Team::new(std::sync::Arc::new(Pair)));
    let scenario =
        Scenario::parse("test.toml", "flocks.a = { spawn.count = 1, gossip = {} }").unwrap();
    assert_refused(
        Simulation::new_with(&scenario, &options),
        &["`flocks.a.gossip`", "across ranks"],
    );
}
