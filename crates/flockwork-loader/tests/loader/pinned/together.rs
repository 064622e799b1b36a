//! The scenario `fair` has many features at once, and ends on its pinned hash however it is run. Python and the browser
//! check that hash too.

use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::{Asleep, Checkpoint, Threads, state_hash};
use flockwork_loader::front_end::HostedScenario;
use glam::Vec3;

use super::scenarios::{HASHES, read, run, start};

const FAIR: &str = include_str!("fair.toml");
const TICKS: u64 = 160;

/// The `world` is at the last tick, whose events are still to come.
#[track_caller]
fn assert_pinned(world: &World) {
    let line = format!("fair kd-tree {:016x}", state_hash(world));
    assert!(HASHES.contains(&line), "{line}");
}

fn restore(saved: &Checkpoint, hosted: &mut HostedScenario, world: &mut World) {
    saved.restore(world).unwrap();
    hosted.jump_to(saved.clock().time(), world).unwrap();
}

fn count<C: Component>(world: &mut World) -> usize {
    world.query::<&C>().iter(world).count()
}

#[test]
fn every_feature_comes_into_play_on_any_threads() {
    for threads in [Threads::single(), Threads::new(3).unwrap()] {
        let (mut app, mut hosted) =
            start(&read(FAIR), WorldSettings::default().with_threads(threads));
        let (world, mut crossings) = (app.world_mut(), 0);
        for tick in 0..TICKS {
            run(&mut hosted, world, tick..tick + 1);
            crossings += count::<Crossing>(world);
        }
        assert_pinned(world);
        assert!(crossings > 10 && count::<Asleep>(world) > 1000);
        assert!(Fields::sample(world, "crumbs", Vec3::new(8.0, 0.2, 2.0)).unwrap().x > 0.0);
        // They have gone through both journeys, and the transition between those.
        let born = world.resource::<flockwork::NextBoidId>().0 as usize;
        assert!(born - count::<Boid>(world) >= 3);
    }
}

#[test]
fn a_rollback_after_every_few_ticks_changes_nothing() {
    let (mut app, mut hosted) = start(&read(FAIR), WorldSettings::default());
    let world = app.world_mut();
    for tick in (0..TICKS).step_by(4) {
        let saved = Checkpoint::of(world).unwrap();
        run(&mut hosted, world, tick..tick + 7);
        restore(&saved, &mut hosted, world);
        run(&mut hosted, world, tick..tick + 4);
    }
    assert_pinned(world);
}

#[test]
fn loading_a_file_into_a_fresh_game_changes_nothing() {
    let fresh = || start(&read(FAIR), WorldSettings::default());
    let (mut app, mut hosted) = fresh();
    for tick in (0..TICKS).step_by(20) {
        run(&mut hosted, app.world_mut(), tick..tick + 20);
        let mut file = Vec::new();
        Checkpoint::of(app.world()).unwrap().write(&mut file).unwrap();
        (app, hosted) = fresh();
        restore(&Checkpoint::read(&file[..]).unwrap(), &mut hosted, app.world_mut());
    }
    assert_pinned(app.world());
}
