//! The bits of a few small scenarios change only on purpose.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::{Fault, FlockworkPlugin, Simd, WorldSettings};
use flockwork_loader::{Behaviors, MemoryFiles, Scenario};

const SCENARIOS: [(&str, &str); 3] = [
    ("sky", include_str!("sky.toml")),
    ("torus", include_str!("torus.toml")),
    ("yard", include_str!("yard.toml")),
];

fn final_hash(text: &str, settings: &[String], simd: Simd) -> u64 {
    let files = MemoryFiles::default()
        .with_file("it.toml", text)
        .with_file("gem.obj", include_str!("gem.obj"));
    let mut scenario = Scenario::read("it.toml", Arc::new(files)).unwrap();
    settings.iter().for_each(|setting| scenario.set(setting).unwrap());
    let mut app = App::new();
    let plugin = FlockworkPlugin::new(WorldSettings::default().with_simd(simd));
    let world = app.add_plugins(plugin).world_mut();
    let mut loaded = scenario.set_up(world, &Behaviors::default()).unwrap();
    for _ in 0..loaded.planned_ticks() {
        loaded.play_events(world).unwrap();
        flockwork::step(world, loaded.dt());
    }
    assert!(world.resource::<Messages<Fault>>().is_empty());
    flockwork::state_hash(world)
}

fn listing(simd: Simd) -> String {
    let mut lines = String::new();
    for (name, text) in SCENARIOS {
        for index in ["kd-tree", "grid"] {
            let hash = final_hash(text, &[format!("world.index={index}")], simd);
            lines += &format!("{name} {index} {hash:016x}\n");
        }
    }
    lines
}

#[test]
fn the_state_hashes_are_the_pinned_ones() {
    if std::env::var_os("FLOCKWORK_ACCEPT_BITS").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/loader/pinned/hashes.txt");
        return std::fs::write(path, listing(Simd::Detect)).unwrap();
    }
    let pinned = include_str!("hashes.txt").replace('\r', "");
    for simd in [Simd::Detect, Simd::Portable] {
        let found = listing(simd);
        assert!(
            found == pinned,
            "With the instructions `{}`, the state hashes are\n{found}and should be\n{pinned}\
             If you have changed a formula or an order of sums on purpose, run `just accept-bits`, \
             or these tests with FLOCKWORK_ACCEPT_BITS=1, and say why in the commit of hashes.txt.",
            simd.name(),
        );
    }
}

/// A behavior or a shape that is in no scenario, or that moves no boid there, would not be pinned.
#[test]
fn every_behavior_and_every_shape_shows_in_a_hash() {
    let (mut behaviors, mut shapes) = (Vec::new(), Vec::new());
    for (name, text) in SCENARIOS {
        let (file, whole): (toml::Table, _) =
            (text.parse().unwrap(), final_hash(text, &[], Simd::Detect));
        let assert_shows = |settings: &[String]| {
            assert_ne!(final_hash(text, settings, Simd::Detect), whole, "{name}: {settings:?}");
        };
        for (flock, keys) in file["flocks"].as_table().unwrap() {
            for behavior in Behaviors::default().names().filter(|key| keys.get(key).is_some()) {
                assert_shows(&[format!("flocks.{flock}.{behavior}=[]")]);
                behaviors.push(behavior);
            }
        }
        for (obstacle, keys) in
            file.get("obstacles").and_then(toml::Value::as_table).into_iter().flatten()
        {
            assert_shows(
                &["solid=false", "layers=[]"].map(|key| format!("obstacles.{obstacle}.{key}")),
            );
            shapes.push(keys["shape"].as_str().unwrap().to_owned());
        }
    }
    for behavior in Behaviors::default().names() {
        assert!(behaviors.contains(&behavior), "no pinned scenario has `{behavior}`");
    }
    let schema: serde_json::Value = serde_json::from_str(&Behaviors::default().schema()).unwrap();
    let forms = schema["properties"]["obstacles"]["additionalProperties"]["anyOf"].as_array();
    for shape in forms.unwrap().iter().map(|form| &form["properties"]["shape"]["const"]) {
        assert!(shapes.iter().any(|used| shape == used), "no pinned scenario has a {shape}");
    }
}
