//! A top-down game: waves of solid boids find their way through rooms to surround the player.
//!
//! WASD or the arrows walk, a click shoots, Space shoves the crowd back, and E works the door.

use bevy::color::palettes::tailwind::*;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use flockwork::behaviors::Navigate;
use flockwork::prelude::*;
use flockwork::{Bounds, Geometry};

const ARENA: Vec3 = Vec3::new(32.0, 1.0, 18.0);
const PLAYER_RADIUS: f32 = 0.7;
const BLAST_RADIUS: f32 = 2.0;

#[derive(Component)]
struct Player;

#[derive(Component, Clone)]
struct Enemy;

#[derive(Component)]
struct Door;

/// A ring that fades.
#[derive(Component)]
struct Flash {
    radius: f32,
    left: f32,
}

#[derive(Resource, Default)]
struct Score {
    wave: u32,
    kills: u32,
    /// At 1, the game is over.
    damage: f32,
}

/// What each enemy is spawned with.
#[derive(Resource)]
struct Breed((Enemy, Boid, InFlock, Mesh3d, MeshMaterial3d<StandardMaterial>));

fn main() {
    let ground =
        WorldSettings::default().with_space(Space::Xz).with_bounds(Bounds::bounce(-ARENA, ARENA));
    let is_alive = |score: Res<Score>| score.damage < 1.0;
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default(), FlockworkPlugin::new(ground)))
        .init_resource::<Score>()
        .add_systems(Startup, (build_arena, spawn_cast))
        .add_systems(
            Update,
            ((walk, work_door, attack, suffer, next_wave).chain().run_if(is_alive), restart, flash),
        )
        .add_systems(EguiPrimaryContextPass, show_score)
        .run();
}

fn look(
    assets: &AssetServer,
    mesh: impl Into<Mesh>,
    color: Srgba,
) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
    (Mesh3d(assets.add(mesh.into())), MeshMaterial3d(assets.add(Color::from(color).into())))
}

fn build_arena(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 48.0, 14.0).looking_at(Vec3::Z * 2.0, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.6), Vec3::Y),
    ));
    commands.spawn(look(&assets, Plane3d::new(Vec3::Y, ARENA.xz()), SLATE_800));

    // One shape serves all the walls and one all the pillars, since each takes its size from its `Transform`.
    let block = Obstacle::new(Shape::cuboid(Vec3::splat(-0.5), Vec3::splat(0.5))?);
    let between = |x: f32, from: f32, to: f32| {
        Transform::from_xyz(x, 0.5, from.midpoint(to)).with_scale(Vec3::new(0.8, 2.0, to - from))
    };
    let wall = (block.clone(), look(&assets, Cuboid::default(), STONE_400));
    for (x, from, to) in
        [(-10.0, -19.0, -2.0), (-10.0, 2.0, 13.0), (10.0, -13.0, 8.0), (10.0, 12.0, 19.0)]
    {
        commands.spawn((wall.clone(), between(x, from, to)));
    }
    commands.spawn((
        Door,
        block,
        look(&assets, Cuboid::default(), AMBER_500),
        between(-10.0, -2.0, 2.0),
    ));
    let pillar = (
        Obstacle::new(Shape::sphere(Vec3::ZERO, 1.0)?),
        look(&assets, Cylinder::new(1.0, 2.0), STONE_400),
    );
    for (x, z, size) in [
        (-16.0, -7.0, 2.5),
        (-15.0, 8.0, 1.5),
        (-4.0, -9.0, 1.5),
        (5.0, 8.0, 2.0),
        (16.0, -6.0, 2.5),
        (20.0, 6.0, 1.5),
    ] {
        commands
            .spawn((pillar.clone(), Transform::from_xyz(x, 1.0, z).with_scale(Vec3::splat(size))));
    }
    Ok(())
}

fn spawn_cast(mut commands: Commands, assets: Res<AssetServer>) {
    let body = Body::new(PLAYER_RADIUS).with_solid(true);
    let ball = look(&assets, Sphere::new(PLAYER_RADIUS), SKY_400);
    let player = commands
        .spawn((Player, Unsteered, body, ball, Transform::from_xyz(0.0, PLAYER_RADIUS, 0.0)))
        .id();

    let rules = (Rule::new(Navigate::to(player)), Rule::new(Surround::new(player).with_ring(1.4)));
    let settings =
        (Body::new(0.45).with_solid(true), Motion::default().with_max_speed(4.5), Facing::Y);
    let horde = commands.spawn((Flock::default(), rules, settings)).id();
    let (mesh, paint) = look(&assets, Cone::new(0.4, 0.9), RED_500);
    commands.insert_resource(Breed((Enemy, Boid, InFlock(horde), mesh, paint)));
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    level: Res<Geometry>,
    mut player: Single<&mut Transform, With<Player>>,
) {
    use KeyCode::*;
    let axis = |less, more| f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less));
    let way = Vec3::new(
        axis([KeyA, ArrowLeft], [KeyD, ArrowRight]),
        0.0,
        axis([KeyW, ArrowUp], [KeyS, ArrowDown]),
    );
    let step = way.normalize_or_zero() * 7.0 * time.delta_secs().min(0.1);
    // One axis at a time, so that the player slides along a pillar.
    for step in [step.with_z(0.0), step.with_x(0.0)] {
        let place = (player.translation + step).clamp(-ARENA, ARENA);
        if level.distance(place.with_y(0.0), PLAYER_RADIUS).is_none() {
            player.translation = place;
        }
    }
}

/// The horde needs no word of it: it finds its way around whatever is solid.
fn work_door(
    keys: Res<ButtonInput<KeyCode>>,
    mut door: Single<(&mut Obstacle, &mut Transform), With<Door>>,
) {
    if keys.just_pressed(KeyCode::KeyE) {
        // An open door has sunk into the floor.
        door.0.solid ^= true;
        door.1.translation.y = if door.0.solid { 0.5 } else { -1.1 };
    }
}

fn attack(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (window, view): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (player, enemies): (Single<&Transform, With<Player>>, BoidFinder<With<Enemy>>),
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let ray =
        window.cursor_position().and_then(|pixel| view.0.viewport_to_world(view.1, pixel).ok());
    let aim =
        ray.and_then(|ray| ray.plane_intersection_point(Vec3::ZERO, InfinitePlane3d::new(Vec3::Y)));
    let shot = aim
        .filter(|_| buttons.just_pressed(MouseButton::Left))
        .map(|aim| (aim, BLAST_RADIUS, 2.0 * BLAST_RADIUS));
    let shove = keys.just_pressed(KeyCode::Space).then_some((player.translation, 0.0, 7.0));
    let Some((center, deadly, reach)) = shot.or(shove) else { return };

    commands.spawn((
        Flash { radius: reach, left: 0.4 },
        Transform::from_translation(center.with_y(0.1)),
    ));
    for near in enemies.within(center, reach) {
        if near.distance < deadly {
            commands.entity(near.entity).try_despawn();
            score.kills += 1;
        } else {
            let away = near.offset.normalize_or_zero() * 3.0 * reach;
            commands.entity(near.entity).try_insert((Velocity(away), Stunned::new(0.8)));
        }
    }
}

fn suffer(
    player: Single<&Transform, With<Player>>,
    enemies: BoidFinder<(With<Enemy>, Without<Stunned>)>,
    time: Res<Time>,
    mut score: ResMut<Score>,
) {
    score.damage +=
        enemies.within(player.translation, 1.7).len() as f32 * 0.005 * time.delta_secs();
}

/// When the last is nearly gone, a larger one lines up along two sides.
fn next_wave(
    enemies: Query<(), With<Enemy>>,
    breed: Res<Breed>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    if enemies.count() > 10 {
        return;
    }
    score.wave += 1;
    for number in 0..120 * score.wave {
        let (side, row, place) =
            (if number % 2 == 0 { 1.0 } else { -1.0 }, number / 60 % 8, number / 2 % 30);
        let start = Vec3::new(side * (ARENA.x - 1.0 - row as f32), 0.4, place as f32 - 14.5);
        commands.spawn((breed.0.clone(), Transform::from_translation(start)));
    }
}

fn restart(
    keys: Res<ButtonInput<KeyCode>>,
    enemies: Query<Entity, With<Enemy>>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::KeyR) {
        enemies.iter().for_each(|enemy| commands.entity(enemy).try_despawn());
        commands.insert_resource(Score::default());
    }
}

fn flash(
    mut flashes: Query<(Entity, &Transform, &mut Flash)>,
    time: Res<Time>,
    mut gizmos: Gizmos,
    mut commands: Commands,
) {
    for (entity, transform, mut flash) in &mut flashes {
        let flat =
            Isometry3d::new(transform.translation, Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
        gizmos.circle(flat, flash.radius * (1.0 - flash.left), AMBER_300);
        flash.left -= time.delta_secs();
        if flash.left < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn show_score(mut contexts: EguiContexts, score: Res<Score>) -> Result {
    let Score { wave, kills, damage } = *score;
    let state = match damage < 1.0 {
        true => format!(
            "Health {:.0}    WASD walks, a click shoots, Space shoves, E works the door",
            100.0 * (1.0 - damage)
        ),
        false => "Overrun. R starts again".to_owned(),
    };
    let text =
        egui::RichText::new(format!("Wave {wave}    Kills {kills}    {state}")).size(20.0).strong();
    egui::Area::new("score".into())
        .fixed_pos([16.0, 12.0])
        .show(contexts.ctx_mut()?, |ui| ui.add(egui::Label::new(text).extend()));
    Ok(())
}
