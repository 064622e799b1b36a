//! A top-down game: waves of solid boids find their way through rooms to surround the player. The level and the
//! enemies come from `assets/horde.toml`, which can be edited while the game runs.
//!
//! WASD or the arrows walk, a click shoots, Space shoves the crowd back, and E works the door. F5 saves, F9
//! loads, and R starts again.

use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::PathBuf;

use bevy::asset::RenderAssetUsages;
use bevy::color::palettes::tailwind::*;
use bevy::input::common_conditions::input_just_pressed;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use flockwork::prelude::*;
use flockwork::{Checkpoint, Contacts, Geometry};
use flockwork_assets::{ScenarioPlugin, ScenarioRoot};
use serde::{Deserialize, Serialize};

const ARENA: Vec3 = Vec3::new(32.0, 1.0, 18.0);
const PLAYER_RADIUS: f32 = 0.7;
const BLAST_RADIUS: f32 = 2.0;

#[derive(Component)]
struct Player;

/// A ring that fades.
#[derive(Component)]
struct Flash {
    radius: f32,
    left: f32,
}

/// All that a save needs besides the boids.
#[derive(Resource, Default, Serialize, Deserialize)]
struct Score {
    kills: u32,
    /// At 1, the game is over.
    damage: f32,
    is_door_open: bool,
}

type Look = (Mesh3d, MeshMaterial3d<StandardMaterial>);

#[derive(Resource)]
struct EnemyLook(Look);

fn main() {
    let is_alive = |score: Res<Score>| score.damage < 1.0;
    App::new()
        .add_plugins((
            DefaultPlugins,
            EguiPlugin::default(),
            FlockworkPlugin::default(),
            ScenarioPlugin::default(),
        ))
        .add_observer(dress_enemy)
        .add_observer(dress_obstacle)
        .add_systems(Startup, (set_the_stage, restart).chain())
        .add_systems(FixedUpdate, suffer.after(TickSystems).run_if(is_alive))
        .add_systems(Update, ((walk, attack).chain().run_if(is_alive), work_door, flash))
        .add_systems(
            Update,
            (
                save.run_if(input_just_pressed(KeyCode::F5)),
                load.run_if(input_just_pressed(KeyCode::F9)),
                restart.run_if(input_just_pressed(KeyCode::KeyR)),
            ),
        )
        .add_systems(EguiPrimaryContextPass, show_score)
        .run();
}

fn look(assets: &AssetServer, mesh: impl Into<Mesh>, color: Srgba) -> Look {
    (Mesh3d(assets.add(mesh.into())), MeshMaterial3d(assets.add(Color::from(color).into())))
}

fn set_the_stage(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 48.0, 14.0).looking_at(Vec3::Z * 2.0, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.6), Vec3::Y),
    ));
    commands.spawn(look(&assets, Plane3d::new(Vec3::Y, ARENA.xz()), SLATE_800));
    commands.insert_resource(EnemyLook(look(&assets, Cone::new(0.4, 0.9), RED_500)));
    let body = (Unsteered, Body::new(PLAYER_RADIUS).with_solid(true), ReportContacts);
    commands.spawn((Player, body, look(&assets, Sphere::new(PLAYER_RADIUS), SKY_400)));
}

/// Despawning the root of a scenario takes its level and its boids along.
fn restart(
    (player, old): (Single<Entity, With<Player>>, Query<Entity, With<ScenarioRoot>>),
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    old.iter().for_each(|root| commands.entity(root).despawn());
    commands.spawn(ScenarioRoot::new(assets.load("horde.toml")).with_target("player", *player));
    commands.entity(*player).insert(Transform::from_xyz(0.0, PLAYER_RADIUS, 0.0));
    commands.insert_resource(Score::default());
}

/// It serves the boids of the file, those of its events, and those that a save brings back.
fn dress_enemy(boid: On<Add, InFlock>, look: Res<EnemyLook>, mut commands: Commands) {
    commands.entity(boid.entity).insert((
        look.0.clone(),
        Facing::Y,
        Transform::from_xyz(0.0, 0.4, 0.0),
    ));
}

/// It runs again for an obstacle that has been changed in the file.
fn dress_obstacle(
    inserted: On<Insert, Obstacle>,
    (obstacles, assets): (Query<(&Obstacle, &Name)>, Res<AssetServer>),
    mut commands: Commands,
) -> Result {
    let (obstacle, name) = obstacles.get(inserted.entity)?;
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(
            Mesh::ATTRIBUTE_POSITION,
            obstacle.triangles(Vec3::ZERO, 0.0).into_flattened(),
        )
        .with_computed_flat_normals();
    let color = if name.as_str() == "door" { AMBER_500 } else { STONE_400 };
    commands.entity(inserted.entity).insert(look(&assets, mesh, color));
    Ok(())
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
    mut score: ResMut<Score>,
    mut obstacles: Query<(&Name, &mut Obstacle, &mut Transform)>,
) {
    score.is_door_open ^= keys.just_pressed(KeyCode::KeyE);
    for (name, mut door, mut transform) in &mut obstacles {
        if name.as_str() == "door" && door.solid == score.is_door_open {
            // An open door has sunk into the floor.
            door.solid = !score.is_door_open;
            transform.translation.y = if door.solid { 0.0 } else { -1.4 };
        }
    }
}

fn attack(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    (window, view): (Single<&Window>, Single<(&Camera, &GlobalTransform)>),
    (player, enemies): (Single<&Transform, With<Player>>, BoidFinder<Without<Player>>),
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
    for near in enemies.in_sphere(center, reach) {
        if near.gap < deadly {
            commands.entity(near.entity).try_despawn();
            score.kills += 1;
        } else {
            let away = near.offset.normalize_or_zero() * 3.0 * reach;
            commands.entity(near.entity).try_insert((Velocity(away), Stunned::new(0.8)));
        }
    }
}

/// An enemy bites when it gets to the player, and gnaws for as long as it stays.
fn suffer(
    (mut bites, contacts): (MessageReader<ContactStarted>, Res<Contacts>),
    player: Single<Entity, With<Player>>,
    enemies: Query<(), (With<InFlock>, Without<Stunned>)>,
    time: Res<Time>,
    mut score: ResMut<Score>,
) {
    let biting = bites.read().filter(|bite| enemies.contains(bite.other)).count();
    let gnawing = contacts.of(*player).filter(|&other| enemies.contains(other)).count();
    score.damage += 0.004 * biting as f32 + 0.005 * gnawing as f32 * time.delta_secs();
}

fn save_path() -> PathBuf {
    std::env::temp_dir().join("flockwork-horde.save")
}

fn save(world: &World) -> Result {
    let checkpoint =
        Checkpoint::of(world)?.with_attachment(serde_json::to_vec(world.resource::<Score>())?);
    Ok(checkpoint.write(BufWriter::new(File::create(save_path())?))?)
}

/// The player comes back too, and the scenario's waves follow the restored clock.
fn load(world: &mut World) {
    let mut attempt = || -> Result {
        let checkpoint = Checkpoint::read(BufReader::new(File::open(save_path())?))?;
        let score: Score = serde_json::from_slice(checkpoint.attachment())?;
        checkpoint.restore(world)?;
        world.insert_resource(score);
        Ok(())
    };
    if let Err(error) = attempt() {
        warn!("cannot load {}: {error}", save_path().display());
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
    let state = match score.damage < 1.0 {
        true => format!(
            "Health {:.0}    WASD walks, a click shoots, Space shoves, E works the door, F5 saves, F9 loads",
            100.0 * (1.0 - score.damage)
        ),
        false => "Overrun. R starts again, and F9 loads".to_owned(),
    };
    let text = egui::RichText::new(format!("Kills {}    {state}", score.kills)).size(20.0).strong();
    egui::Area::new("score".into())
        .fixed_pos([16.0, 12.0])
        .show(contexts.ctx_mut()?, |ui| ui.add(egui::Label::new(text).extend()));
    Ok(())
}
