//! The game of `docs/guide-game.md`. WASD walks, and Space strikes.

use bevy::color::palettes::css::{BLUE, GRAY, RED};
use bevy::prelude::*;
use flockwork::prelude::*;
use flockwork_assets::{ScenarioPlugin, ScenarioRoot};

#[derive(Resource)]
struct ZombieLook(Mesh3d, MeshMaterial3d<StandardMaterial>);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, FlockworkPlugin::default(), ScenarioPlugin::default()))
        .add_systems(Startup, start)
        .add_systems(Update, (walk, attack))
        .add_observer(dress_zombie)
        .add_observer(dress_wall)
        .run();
}

fn start(mut commands: Commands, assets: Res<AssetServer>) {
    let paint =
        |color: Srgba| MeshMaterial3d::<StandardMaterial>(assets.add(Color::from(color).into()));
    let cone = Mesh3d(assets.add(Cone::new(0.4, 0.9).into()));
    commands.insert_resource(ZombieLook(cone, paint(RED)));

    // The game moves an `Unsteered` body itself, and the boids make room for it.
    let ball = Mesh3d(assets.add(Sphere::new(0.7).into()));
    let player =
        commands.spawn((Unsteered, Body::new(0.7).with_solid(true), ball, paint(BLUE))).id();
    commands.spawn(ScenarioRoot::new(assets.load("level.toml")).with_target("player", player));

    let above = Transform::from_xyz(0.0, 32.0, 12.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), above));
    commands.spawn((DirectionalLight::default(), above));
}

/// Flockwork moves `Transform`s and draws nothing, so each new boid needs a model.
fn dress_zombie(boid: On<Add, InFlock>, look: Res<ZombieLook>, mut commands: Commands) {
    commands.entity(boid.entity).insert((look.0.clone(), look.1.clone(), Facing::Y));
}

fn dress_wall(
    wall: On<Insert, Obstacle>,
    walls: Query<&Obstacle>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let corners = walls.get(wall.entity)?.triangles(Vec3::ZERO, 0.0).into_flattened();
    let mesh =
        Mesh::new(default(), default()).with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners);
    let paint = MeshMaterial3d::<StandardMaterial>(assets.add(Color::from(GRAY).into()));
    commands
        .entity(wall.entity)
        .insert((Mesh3d(assets.add(mesh.with_computed_flat_normals())), paint));
    Ok(())
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    mut player: Single<&mut Transform, With<Unsteered>>,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way =
        Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    player.translation += way.normalize_or_zero() * 7.0 * time.delta_secs();
}

fn attack(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<&Position, With<Unsteered>>,
    horde: BoidFinder<Without<Unsteered>>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::Space) {
        for zombie in horde.in_sphere(player.0, 4.0) {
            commands.entity(zombie.entity).try_despawn();
        }
    }
}
