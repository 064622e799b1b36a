//! Saving and restoring, as a game does it.

use flockwork::{Checkpoint, CheckpointError, state_hash};

use crate::support::*;

#[derive(Component)]
struct Health;

fn level(names: &[&'static str]) -> (Sky, Vec<Entity>) {
    let mut sky = Sky::new();
    let rules = || (classic_rules(), Rule::<Wander>::default(), census());
    let flocks = names.iter().map(|&name| sky.flock((Name::new(name), rules()))).collect();
    (sky, flocks)
}

fn busy() -> (Sky, Vec<Entity>) {
    let (mut sky, flocks) = level(&["red", "blue"]);
    let mut boids = sky.scatter(flocks[0], 0..20, 6.0);
    boids.extend(sky.scatter(flocks[1], 20..40, 6.0));
    sky.spawn((Boid, Orientation::default()));
    sky.despawn(boids.pop().unwrap());
    sky.run(10);
    (sky, boids)
}

fn go_on(sky: &mut Sky) -> (u64, u64) {
    let newcomer = sky.spawn(Boid).id();
    sky.run(10);
    (state_hash(sky), sky.get::<BoidId>(newcomer).unwrap().0)
}

#[test]
fn a_fresh_world_with_its_flocks_in_another_order_goes_on_to_the_bit() {
    let (mut first, _) = busy();
    let mut file = Vec::new();
    Checkpoint::of(&first).unwrap().with_attachment(b"score".into()).write(&mut file).unwrap();

    let (mut second, _) = level(&["blue", "green", "red"]);
    let checkpoint = Checkpoint::read(&file[..]).unwrap();
    assert_eq!(
        (checkpoint.restore(&mut second).unwrap().len(), checkpoint.attachment()),
        (40, &b"score"[..])
    );
    assert_eq!(go_on(&mut second), go_on(&mut first));
    let [a, b] = [first, second].map(|mut sky| *sky.query::<&Orientation>().single(&sky).unwrap());
    assert_eq!(a, b);
}

#[test]
fn rolling_back_keeps_the_survivors_entities_and_brings_back_the_dead() {
    let (mut sky, boids) = busy();
    sky.entity_mut(boids[0]).insert(Health);
    let checkpoint = Checkpoint::of(&sky).unwrap();
    let first_time = go_on(&mut sky);
    sky.despawn(boids[1]);
    sky.entity_mut(boids[2]).remove::<InFlock>();

    let spawned = checkpoint.restore(&mut sky).unwrap();
    assert_eq!(
        spawned.iter().map(|&boid| sky.get::<BoidId>(boid).unwrap().0).collect::<Vec<_>>(),
        [1]
    );
    assert!(sky.entity(boids[0]).contains::<Health>());
    assert_eq!(go_on(&mut sky), first_time);
}

#[test]
fn a_world_that_does_not_fit_is_named_and_left_alone() {
    let checkpoint = Checkpoint::of(&busy().0).unwrap();
    let (mut sky, flocks) = level(&["red"]);
    let boid = sky.boid(flocks[0], Vec3::X, Vec3::ZERO);
    assert!(
        matches!(checkpoint.restore(&mut sky), Err(CheckpointError::UnknownFlock(name)) if name == "blue")
    );
    assert_eq!(sky.position(boid), Vec3::X);

    let mut plain = bevy_app::App::new();
    let world = plain.add_plugins(FlockworkPlugin::default()).world_mut();
    world.spawn_batch(["red", "blue"].map(|name| (Flock::default(), Name::new(name))));
    assert!(
        matches!(checkpoint.restore(world), Err(CheckpointError::State { behavior, .. }) if behavior == "census")
    );

    sky.spawn((Boid, BoidId(0)));
    assert!(matches!(Checkpoint::of(&sky), Err(CheckpointError::SharedId(0))));
    assert!(matches!(
        Checkpoint::of(&level(&["red", "red"]).0),
        Err(CheckpointError::SharedName(_))
    ));
}
