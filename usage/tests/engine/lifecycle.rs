use bevy_app::{App, FixedUpdate};
use flockwork::{Clock, Stage};

use crate::support::*;

/// Despawns `entity`, and spawns until its slot is in use again.
fn reuse_slot(sky: &mut Sky, entity: Entity) -> Entity {
    sky.despawn(entity);
    for _ in 0..10_000 {
        let spares: Vec<Entity> = (0..300).map(|_| sky.spawn_empty().id()).collect();
        if let Some(&reused) = spares.iter().find(|spare| spare.index() == entity.index()) {
            return reused;
        }
        spares.into_iter().for_each(|spare| assert!(sky.despawn(spare)));
    }
    panic!("the slot was never reused");
}

#[test]
fn a_despawned_neighbor_is_gone_and_the_boid_in_its_slot_is_new() {
    let mut sky = Sky::new();
    let flock = sky.flock(census());
    let [watcher, doomed] = [0.0, 1.0].map(|x| sky.boid(flock, Vec3::X * x, Vec3::ZERO));
    sky.run(1);
    let newcomer = reuse_slot(&mut sky, doomed);
    sky.run(1);
    assert_eq!(sky.seen(watcher), []);
    sky.entity_mut(newcomer).insert((Boid, Position(Vec3::Y)));
    sky.run(1);
    assert_eq!(sky.seen_ids(watcher), [2]);
}

#[test]
fn a_flock_in_the_slot_of_a_despawned_one_is_not_mistaken_for_it() {
    let mut sky = Sky::new();
    let doomed = sky.flock(Motion::default().with_cruise_speed(1.0));
    let orphan = sky.boid(doomed, Vec3::ZERO, Vec3::X);
    let watcher =
        sky.spawn((Boid, census().with_range(1e3).with_sees(Sees::flocks([doomed])))).id();
    sky.run(1);
    assert_eq!(sky.seen_ids(watcher), [0]);

    let newcomer = reuse_slot(&mut sky, doomed);
    sky.entity_mut(newcomer).insert((Flock::default(), Motion::default().with_cruise_speed(50.0)));
    sky.boid(newcomer, Vec3::Y, Vec3::ZERO);
    sky.run(100);
    assert_eq!(sky.seen(watcher), []);
    assert!(
        (sky.velocity(orphan).length() - 5.0).abs() < 1e-3,
        "an orphan cruises at the default speed"
    );
}

#[test]
fn a_despawned_target_pulls_no_more_and_the_entity_in_its_slot_is_not_mistaken_for_it() {
    let mut sky = Sky::new();
    let doomed = sky.spawn(Position(Vec3::Y * 50.0)).id();
    let boid = sky.spawn((Boid, Velocity(Vec3::X), Rule::new(Seek::toward(doomed)))).id();
    sky.run(50);
    let heading = sky.heading(boid);
    assert!(heading.y > 0.99);
    let newcomer = reuse_slot(&mut sky, doomed);
    sky.entity_mut(newcomer).insert(Position(Vec3::Y * -50.0));
    sky.run(50);
    assert!(sky.heading(boid).distance(heading) < 1e-4);
}

#[test]
fn systems_between_stages_may_despawn_spawn_and_teleport() {
    let mut sky = Sky::new();
    let flock = sky.flock(());
    let [doomed, moved, kept] =
        [Vec3::X, Vec3::Y, Vec3::Z].map(|way| sky.boid(flock, Vec3::ZERO, way * 5.0));
    let meddle = move |world: &mut World| {
        world.despawn(doomed);
        world.spawn((Boid, Position(Vec3::splat(9.0))));
        world.entity_mut(moved).insert(Position(Vec3::X * 100.0));
    };
    sky.0.add_systems(FixedUpdate, meddle.after(Stage::Index).before(Stage::Steer));
    sky.run(1);
    assert!(sky.position(moved).distance(Vec3::new(100.0, 0.1, 0.0)) < 1e-5);
    assert!(sky.position(kept).distance(Vec3::Z * 0.1) < 1e-5);
    let world = sky.0.world_mut();
    assert_eq!(
        world
            .query::<&Position>()
            .iter(world)
            .filter(|position| position.0 == Vec3::splat(9.0))
            .count(),
        1
    );
}

#[test]
fn ids_count_up_and_skip_past_given_ones() {
    let mut app = App::new();
    let early = app.world_mut().spawn(Boid).id();
    app.add_plugins(FlockworkPlugin::default());
    let world = app.world_mut();
    let (second, given, third) =
        (world.spawn(Boid).id(), world.spawn((Boid, BoidId(40))).id(), world.spawn(Boid).id());
    let copy = world.entity_mut(second).clone_and_spawn();
    assert_eq!(
        [early, second, given, third, copy].map(|boid| world.get::<BoidId>(boid).unwrap().0),
        [0, 1, 40, 41, 42]
    );
}

#[test]
fn a_tick_of_no_length_is_skipped() {
    let mut sky = Sky::new();
    let boid = sky.spawn((Boid, Velocity(Vec3::X))).id();
    flockwork::step(&mut sky, std::time::Duration::ZERO);
    assert_eq!((sky.resource::<Clock>().tick(), sky.velocity(boid)), (0, Vec3::X));
    sky.run(50);
    assert_eq!((sky.resource::<Clock>().tick(), sky.resource::<Clock>().time()), (50, 1.0));
}
