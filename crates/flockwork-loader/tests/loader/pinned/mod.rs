//! The bits of a few small scenarios change only on purpose.

pub mod scenarios;
mod together;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::{Checkpoint, Rules, Simd, state_hash, step};
use flockwork_loader::Behaviors;

use self::scenarios::{HASHES, SCENARIOS, final_hash, listing, read};

#[test]
fn the_state_hashes_are_the_pinned_ones() {
    if std::env::var_os("FLOCKWORK_ACCEPT_BITS").is_some() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/loader/pinned/hashes.txt");
        return std::fs::write(path, listing(Simd::Detect)).unwrap();
    }
    let pinned = HASHES.replace('\r', "");
    for simd in Simd::available() {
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
#[ignore = "slow, so CI runs it"]
fn every_behavior_and_every_shape_shows_in_a_hash() {
    let (mut behaviors, mut shapes) = (Vec::new(), Vec::new());
    // `fair` is slow, and has only what the others have.
    for (name, text) in SCENARIOS.into_iter().filter(|it| it.0 != "fair") {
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

/// The pinned scenarios have every behavior, so this finds one that a file loses, or whose targets it does.
#[test]
fn every_built_in_rule_comes_through_a_checkpoint_file_as_a_boids_own() {
    for (name, text) in SCENARIOS {
        let [mut saved, mut fresh] = [true, false].map(|hands_down| {
            let mut app = App::new();
            let world = app.add_plugins(FlockworkPlugin::default()).world_mut();
            world.spawn_batch(vec![(); if hands_down { 0 } else { 3 }]);
            let loaded = scenarios::host(&read(text), world).unwrap();
            let boids = Vec::from_iter(
                world.query::<(Entity, &InFlock)>().iter(world).map(|it| (it.0, it.1.0)),
            );
            for (boid, flock) in boids.into_iter().filter(|_| hands_down) {
                // A file holds no formula and no surface.
                world.entity_mut(flock).clone_with_opt_out(boid, |it| {
                    _ = it.deny::<(Flock, Name, Vary, Rules, Rule<flockwork::behaviors::Formula>)>()
                });
                world
                    .get_mut::<Rule<Formation>>(boid)
                    .into_iter()
                    .for_each(|mut it| it.behavior.surface = None);
            }
            loaded
                .setup()
                .flocks
                .iter()
                .for_each(|flock| _ = world.entity_mut(flock.entity).retain::<(Flock, Name)>());
            (app, loaded.setup().timing.dt)
        });
        let run = |(app, dt): &mut (App, _)| {
            (0..20).for_each(|_| step(app.world_mut(), *dt));
            state_hash(app.world())
        };
        assert_ne!(run(&mut saved), run(&mut fresh));
        let mut file = Vec::new();
        Checkpoint::of(saved.0.world()).unwrap().write(&mut file).unwrap();
        Checkpoint::read(&file[..]).unwrap().restore(fresh.0.world_mut()).unwrap();
        assert_eq!(run(&mut saved), run(&mut fresh), "{name}");
    }
}
