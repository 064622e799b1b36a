//! A small game that leans on all that a rollback has to get right. Its moves follow from the clock alone.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_transform::components::Transform;
use flockwork::behaviors::Navigate;
use flockwork::prelude::*;
use flockwork::{Clock, ContactEnded, ContactStarted, Geometry, Random, ReportContacts};
use glam::Vec3;

#[derive(Component)]
pub struct Player;

#[derive(Component)]
pub struct Door;

#[derive(Resource)]
struct Horde(Entity);

/// How often the game has killed, given birth, pushed, and heard of a contact, in undone ticks too.
#[derive(Resource, Default, Debug)]
pub struct Tally(pub [usize; 4]);

type Enemies<'w, 's> = BoidFinder<'w, 's, Without<Unsteered>>;

pub fn settings(seed: u64) -> WorldSettings {
    WorldSettings::default().with_space(Space::Xz).with_seed(seed)
}

/// Sets the level up, with `count` boids that are spawned before the player.
pub fn build(app: &mut App, schedule: impl ScheduleLabel, count: u64) {
    let (before, after) = ((walk, slide, push).chain(), (feel, kill, breed).chain());
    app.init_resource::<Tally>()
        .add_systems(schedule, (before.before(TickSystems), after.after(TickSystems)));
    let world = app.world_mut();
    let block =
        |min: Vec3, max: Vec3| Obstacle::new(Shape::cuboid(min - Vec3::Y, max + Vec3::Y).unwrap());
    for z in [-8.0, 1.0] {
        world
            .spawn((block(Vec3::ZERO, Vec3::new(0.5, 0.0, 7.0)), Transform::from_xyz(3.0, 0.0, z)));
    }
    let door = block(Vec3::new(-0.3, 0.0, -1.0), Vec3::new(0.3, 0.0, 1.0));
    world.spawn((Door, door, Transform::from_xyz(2.0, 0.0, 0.0), Velocity::default()));

    let body = (Body::new(0.3).with_solid(true), Motion::default().with_cruise_speed(4.0));
    let [horde, pack] = ["horde", "pack"]
        .map(|name| world.spawn((Flock::default(), Name::new(name), body.clone())).id());
    let boids = Vec::from_iter((0..count).map(|number| {
        let place = Random::keyed([number]).in_ball(Space::Xz) * 6.0;
        world
            .spawn((Boid, InFlock(if number % 4 == 1 { pack } else { horde }), Position(place)))
            .id()
    }));
    let player = (Player, Unsteered, ReportContacts, Body::new(0.6).with_solid(true));
    let player = world.spawn((player, Transform::from_xyz(1.0, 0.0, 2.0))).id();
    world.entity_mut(horde).insert((Rule::new(Navigate::to(player)), Rule::<Wander>::default()));
    let leaders = [0, 2, 3].map(|number| boids.get(number).copied().unwrap_or(Entity::PLACEHOLDER));
    world.entity_mut(pack).insert((Rule::new(FollowLeader::new(leaders)), ReportContacts));
    world.insert_resource(Horde(horde));
}

/// The player goes round, rests now and then, and keeps out of the obstacles.
fn walk(mut player: Single<&mut Transform, With<Player>>, clock: Res<Clock>, level: Res<Geometry>) {
    let angle = clock.tick() as f32 / 25.0;
    let place = player.translation + Vec3::new(angle.cos(), 0.0, -angle.sin()) * 0.08;
    if clock.tick() % 16 < 13 && level.distance(place, 0.55).is_none() {
        player.translation = place;
    }
}

fn slide(mut door: Single<&mut Transform, With<Door>>, clock: Res<Clock>) {
    door.translation.z += [0.125, 0.0, -0.125, 0.0][clock.tick() as usize / 12 % 4];
}

fn push(
    (player, enemies): (Single<&Transform, With<Player>>, Enemies),
    (clock, mut tally): (Res<Clock>, ResMut<Tally>),
    mut commands: Commands,
) {
    let found = match clock.tick() % 3 {
        0 => enemies.nearest_within(player.translation, 2, 4.0),
        1 => enemies.in_sphere(player.translation, 0.8),
        _ => enemies.along_ray(player.translation, Vec3::NEG_X, 3.0),
    };
    for near in found {
        commands
            .entity(near.entity)
            .insert((Velocity(near.offset * (1.0 + near.gap)), Stunned::new(0.06)));
        tally.0[2] += 1;
    }
}

/// Each message nudges the boid that is farthest from the player, by an amount that depends on their order.
fn feel(
    (mut started, mut ended): (MessageReader<ContactStarted>, MessageReader<ContactEnded>),
    (enemies, ids): (Enemies, Query<&BoidId>),
    (mut velocities, mut tally): (Query<&mut Velocity>, ResMut<Tally>),
) {
    let others =
        started.read().map(|it| (it.other, 1.0)).chain(ended.read().map(|it| (it.other, -2.0)));
    let Some(last) = enemies.in_sphere(Vec3::ZERO, 99.0).pop() else { return };
    for (other, sign) in others {
        let mut velocity = velocities.get_mut(last.entity).unwrap();
        velocity.0.x =
            velocity.x / 2.0 + sign * ids.get(other).map_or(0.3, |id| (id.0 % 7) as f32 / 7.0);
        tally.0[3] += 1;
    }
}

fn kill(
    (player, enemies): (Single<&Transform, With<Player>>, Enemies),
    (clock, mut tally): (Res<Clock>, ResMut<Tally>),
    mut commands: Commands,
) {
    let angle = clock.tick() as f32;
    let victims =
        enemies.in_cone(player.translation, Vec3::new(angle.cos(), 0.0, angle.sin()), 2.0, 9.0);
    if let Some(victim) = victims.first().filter(|_| clock.tick() % 5 == 0) {
        commands.entity(victim.entity).despawn();
        tally.0[0] += 1;
    }
}

/// The newborn have bodies and rules of their own, which name other boids, the door and a flock.
fn breed(
    (horde, door, enemies): (Res<Horde>, Single<Entity, With<Door>>, Enemies),
    (clock, mut tally): (Res<Clock>, ResMut<Tally>),
    mut commands: Commands,
) {
    let (tick, mut random) = (clock.tick(), Random::keyed([clock.tick()]));
    let Some(idol) = enemies.nearest(Vec3::X, 1).pop().filter(|_| tick % 6 == 0) else { return };
    let place = Transform::from_translation(random.direction(Space::Xz) * 5.0);
    let own = (
        Body::new(0.2 + 0.2 * random.unit()).with_solid(true),
        Rule::new(Seek::toward(idol.entity)),
    );
    let boid = commands.spawn((Boid, InFlock(horde.0), place, own)).id();
    commands.spawn((
        RuleOf(boid),
        Rule::<Wander>::default(),
        Rule::new(Flee::from(*door)).with_weight(0.2),
    ));
    commands
        .entity(idol.entity)
        .insert(Rule::<Separation>::default().with_sees(Sees::flocks([horde.0])));
    tally.0[1] += 1;
}
