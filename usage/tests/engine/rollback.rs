//! Going back in time with a player, a level and deaths.

use bevy_app::FixedUpdate;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::system::RunSystemOnce;
use bevy_transform::components::Transform;
use flockwork::{Checkpoint, CheckpointError, Clock, Random, Walk, state_hash};

use crate::arena::{self, Tally};
use crate::support::*;

fn game(seed: u64, count: u64) -> Sky {
    let mut sky = Sky::with(arena::settings(seed));
    arena::build(&mut sky.0, FixedUpdate, count);
    sky
}

fn through_a_file(checkpoint: &Checkpoint) -> Checkpoint {
    let mut file = Vec::new();
    checkpoint.write(&mut file).unwrap();
    Checkpoint::read(&file[..]).unwrap()
}

/// A checkpoint as it is, and as a file gives it back.
const CARRIERS: [fn(&Checkpoint) -> Checkpoint; 2] = [Checkpoint::clone, through_a_file];

#[test]
fn a_game_that_rolls_back_at_random_or_moves_to_a_fresh_app_keeps_to_the_unbroken_run() {
    const TICKS: u64 = 150;
    for seed in 0..6 {
        let mut unbroken = game(seed, 40);
        let hashes = Vec::from_iter((0..TICKS).map(|_| {
            unbroken.run(1);
            state_hash(&unbroken)
        }));
        assert!(
            unbroken.resource::<Tally>().0.iter().all(|&it| it > 15),
            "{:?}",
            unbroken.resource::<Tally>()
        );

        let (mut sky, mut random, mut saved) = (game(seed, 40), Random::keyed([seed]), Vec::new());
        while sky.resource::<Clock>().tick() < TICKS {
            saved.push(Checkpoint::of(&sky).unwrap());
            if random.unit() < 0.12 {
                saved.truncate(saved.len().saturating_sub(random.bits() as usize % 9).max(1));
                let (checkpoint, way) = (saved.last().unwrap(), random.bits() % 3);
                if way == 2 {
                    sky = game(seed, 0);
                }
                CARRIERS[usize::from(way > 0)](checkpoint).restore(&mut sky).unwrap();
            }
            sky.run(1);
            let tick = sky.resource::<Clock>().tick();
            assert_eq!(state_hash(&sky), hashes[tick as usize - 1], "seed {seed}, tick {tick}");
        }
    }
}

fn tick_at(sky: &mut Sky, entity: Entity, x: f32) {
    sky.get_mut::<Transform>(entity).unwrap().translation.x = x;
    sky.run(1);
}

#[test]
fn a_player_or_an_obstacle_that_its_transform_moves_goes_on_at_its_speed() {
    for (carry, is_player) in CARRIERS.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let mut sky = Sky::new();
        let mut mover = sky.spawn((Transform::default(), Velocity::default()));
        match is_player {
            true => mover.insert(Unsteered),
            false => mover.insert(Obstacle::new(Shape::sphere(Vec3::ZERO, 1.0).unwrap())),
        };
        let mover = mover.id();
        [0.0, 1.0].into_iter().for_each(|x| tick_at(&mut sky, mover, x));
        let checkpoint = carry(&Checkpoint::of(&sky).unwrap());
        [2.0, 3.0].into_iter().for_each(|x| tick_at(&mut sky, mover, x));
        checkpoint.restore(&mut sky).unwrap();
        assert_eq!(sky.get::<Transform>(mover).unwrap().translation, Vec3::X);
        for x in [2.0, 3.0] {
            tick_at(&mut sky, mover, x);
            assert_eq!((sky.position(mover).x, sky.velocity(mover).x), (x, 1.0 / DT));
        }
    }
}

#[test]
fn a_velocity_or_a_teleport_that_was_written_just_before_the_checkpoint_still_counts() {
    for carry in CARRIERS {
        let mut sky = Sky::new();
        let [player, boid] = [(); 2].map(|()| sky.spawn((Boid, Transform::default())).id());
        sky.entity_mut(player).insert(Unsteered);
        sky.run(2);
        sky.entity_mut(player).insert(Velocity(Vec3::Z));
        sky.get_mut::<Transform>(boid).unwrap().translation = Vec3::Y * 50.0;
        let checkpoint = carry(&Checkpoint::of(&sky).unwrap());
        sky.run(3);
        checkpoint.restore(&mut sky).unwrap();
        sky.run(1);
        assert_eq!((sky.velocity(player), sky.position(boid).y.round()), (Vec3::Z, 50.0));
    }
}

#[test]
fn two_doors_that_a_file_cannot_tell_apart_are_left_alone_and_get_no_speed_from_a_jump() {
    let mut sky = Sky::new();
    let doors =
        [0.0, 5.0].map(|y| sky.spawn((Transform::from_xyz(0.0, y, 0.0), Velocity::default())).id());
    sky.run(2);
    let checkpoint = through_a_file(&Checkpoint::of(&sky).unwrap());
    tick_at(&mut sky, doors[0], 9.0);
    checkpoint.restore(&mut sky).unwrap();
    tick_at(&mut sky, doors[0], 0.0);
    assert_eq!(
        doors.map(|door| (sky.position(door).y, sky.velocity(door))),
        [(0.0, Vec3::ZERO), (5.0, Vec3::ZERO)]
    );
}

#[test]
fn the_finder_answers_as_it_did_when_the_checkpoint_was_taken() {
    let ask = |sky: &mut Sky| {
        let both =
            |finder: BoidFinder| [finder.within(Vec3::X, 3.0), finder.in_sphere(Vec3::X, 3.0)];
        sky.run_system_once(both).unwrap()
    };
    for carry in CARRIERS {
        let mut sky = Sky::new();
        let flock = sky.flock(classic_rules());
        sky.scatter(flock, 0..200, 5.0);
        sky.run(10);
        let (checkpoint, then) = (carry(&Checkpoint::of(&sky).unwrap()), ask(&mut sky));
        sky.run(30);
        assert!(then[0].len() > 10 && ask(&mut sky) != then);
        checkpoint.restore(&mut sky).unwrap();
        assert_eq!(ask(&mut sky), then);
    }
}

#[test]
fn players_are_known_by_name_in_a_fresh_world_and_one_that_was_not_saved_is_refused() {
    let level = |boids: u64, names: &[&'static str]| {
        let mut sky = Sky::new();
        let flock = sky.flock(());
        sky.scatter(flock, 0..boids, 5.0);
        let at = |name: &str| Position(Vec3::X * name.len() as f32);
        let players = Vec::from_iter(
            names.iter().map(|&it| sky.spawn((Unsteered, Name::new(it), at(it))).id()),
        );
        (sky, players)
    };
    let (saved, _) = level(10, &["red", "green"]);
    let checkpoint = through_a_file(&Checkpoint::of(&saved).unwrap());
    let (mut sky, players) = level(0, &["green", "red"]);
    assert_eq!(checkpoint.restore(&mut sky).unwrap().len(), 10);
    assert_eq!(state_hash(&sky), state_hash(&saved));
    for (player, id) in players.into_iter().zip([11, 10]) {
        let player = sky.entity(player);
        assert!(player.contains::<Unsteered>() && !player.contains::<InFlock>());
        assert_eq!(player.get(), Some(&BoidId(id)));
    }

    let (mut sky, players) = level(10, &["green", "red"]);
    checkpoint.restore(&mut sky).unwrap();
    assert_eq!((sky.get(players[0]), state_hash(&sky)), (Some(&BoidId(11)), state_hash(&saved)));

    let (mut sky, players) = level(0, &["blue"]);
    let before = state_hash(&sky);
    assert!(
        matches!(checkpoint.restore(&mut sky), Err(CheckpointError::UnknownUnsteered(it)) if it == players[0])
    );
    assert_eq!(state_hash(&sky), before);
}

#[test]
fn the_dead_come_back_with_what_they_had_and_the_living_lose_what_they_have_gained() {
    for (carry, is_whole) in CARRIERS.into_iter().zip([true, false]) {
        let mut sky = Sky::new();
        let manual =
            Rule::new(Manual::new(VelocityResult::velocity(Vec3::Z, 0.3))).with_priority(7);
        let walk = Walk::default().with_max_slope(0.61).with_ground_rays(true);
        let own =
            (Body::new(2.0), Perception::new(9.0).with_fov(1.1), walk, manual.clone(), Facing::Z);
        let boss = sky.spawn((Boid, own.clone(), census())).id();
        let fans = sky.flock(Rule::new(Seek::toward(boss)));
        let fan = sky.boid(fans, Vec3::X, Vec3::ZERO);
        let checkpoint = carry(&Checkpoint::of(&sky).unwrap());
        sky.despawn(boss);
        sky.entity_mut(fan).insert((Body::new(1.0), Rule::<Wander>::default(), Disabled));
        sky.spawn((RuleOf(fan), Rule::<Wander>::default()));

        let [boss] = checkpoint.restore(&mut sky).unwrap()[..] else { panic!("one has died") };
        let back = sky
            .entity(boss)
            .get_components::<(&Body, &Perception, &Walk, &Rule<Manual>, &Facing)>()
            .unwrap();
        assert_eq!(back, (&own.0, &own.1, &own.2, &own.3, &own.4));
        assert_eq!(sky.entity(boss).contains::<Rule<Census>>(), is_whole);
        assert_eq!(sky.get::<Rule<Seek>>(fans).unwrap().behavior, Seek::toward(boss));
        let fan = sky.entity(fan);
        assert!(
            !(fan.contains::<Body>()
                || fan.contains::<Rule<Wander>>()
                || fan.contains::<Disabled>())
        );
        assert_eq!(sky.query::<&RuleOf>().iter(&sky).count(), 0);
    }
}

#[test]
fn a_decoy_that_was_born_later_is_not_taken_for_one_that_has_died() {
    let mut sky = Sky::new();
    let first = sky.spawn((Unsteered, Transform::default())).id();
    let checkpoint = Checkpoint::of(&sky).unwrap();
    sky.despawn(first);
    let second = sky.spawn(Unsteered).id();
    assert_eq!(checkpoint.restore(&mut sky).unwrap().len(), 1);
    assert!(sky.get_entity(second).is_err());
    // A world without the plugin takes it too.
    assert_eq!(checkpoint.restore(&mut World::new()).unwrap().len(), 1);
}
