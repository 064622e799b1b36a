//! The pinned scenarios and their hashes. The crate in the folder `portable` runs them too.

use std::ops::Range;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::{Fault, FlockworkPlugin, Simd, WorldSettings};
use flockwork_loader::front_end::{HostedScenario, Hosting};
use flockwork_loader::{Behaviors, Error, MemoryFiles, Scenario};

pub const HASHES: &str = include_str!("hashes.txt");

pub const SCENARIOS: [(&str, &str); 7] = [
    ("fair", include_str!("fair.toml")),
    ("inn", include_str!("inn.toml")),
    ("pond", include_str!("pond.toml")),
    ("sky", include_str!("sky.toml")),
    ("torus", include_str!("torus.toml")),
    ("valley", include_str!("valley.toml")),
    ("yard", include_str!("yard.toml")),
];

pub fn read(text: &str) -> Scenario {
    let files = MemoryFiles::default()
        .with_file("it.toml", text)
        .with_file("fence.wkt", include_str!("fence.wkt"))
        .with_file("flag.1.obj", include_str!("flag.1.obj"))
        .with_file("flag.2.obj", include_str!("flag.2.obj"))
        .with_file("gem.obj", include_str!("gem.obj"));
    Scenario::read("it.toml", Arc::new(files)).unwrap()
}

pub fn host(scenario: &Scenario, world: &mut World) -> Result<HostedScenario, Error> {
    HostedScenario::new(scenario, &Behaviors::default(), Hosting::default(), world)
}

pub fn start(scenario: &Scenario, settings: WorldSettings) -> (App, HostedScenario) {
    let mut app = App::new();
    let hosted = host(scenario, app.add_plugins(FlockworkPlugin::new(settings)).world_mut());
    (app, hosted.unwrap())
}

/// Runs these `ticks`, each after its events.
pub fn run(hosted: &mut HostedScenario, world: &mut World, ticks: Range<u64>) {
    let dt = hosted.setup().timing.dt;
    for tick in ticks {
        hosted.play_until(tick as f64 * dt.as_secs_f64(), world).unwrap();
        flockwork::step(world, dt);
    }
}

pub fn final_hash(text: &str, settings: &[String], simd: Simd) -> u64 {
    let mut scenario = read(text);
    settings.iter().for_each(|setting| scenario.set(setting).unwrap());
    let (mut app, mut hosted) = start(&scenario, WorldSettings::default().with_simd(simd));
    let world = app.world_mut();
    let ticks = hosted.setup().timing.ticks;
    run(&mut hosted, world, 0..ticks);
    assert!(world.resource::<Messages<Fault>>().is_empty());
    flockwork::state_hash(world)
}

pub fn listing(simd: Simd) -> String {
    let mut lines = String::new();
    for (name, text) in SCENARIOS {
        for index in ["kd-tree", "grid"] {
            let hash = final_hash(text, &[format!("world.index={index}")], simd);
            lines += &format!("{name} {index} {hash:016x}\n");
        }
    }
    lines
}
