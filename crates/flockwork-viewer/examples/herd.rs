//! Sheep that walk over hills and a bridge, and flee from wolves.
//!
//! A click or Space sends the herd to the other side of the gorge.

use bevy::asset::RenderAssetUsages;
use bevy::color::palettes::tailwind::*;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use flockwork::prelude::*;

#[derive(Component)]
struct Pasture;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, FlockworkPlugin::default()))
        .add_systems(Startup, (build_level, spawn_animals))
        .add_systems(Update, move_pasture)
        .run();
}

/// The height of the land, from 0 to 1. The hills flatten out toward the gorge, which runs along Z.
fn height(x: f32, z: f32) -> f32 {
    let hills = (x / 7.0).sin() * (z / 6.0).cos() * ((x.abs() - 8.0) / 8.0).clamp(0.0, 1.0);
    if x.abs() < 5.0 { 0.0 } else { 0.7 + 0.25 * hills }
}

fn build_level(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let row = |z: i8| Vec::from_iter((-40..=40_i8).map(|x| height(x.into(), z.into())));
    let heights = Vec::from_iter((-25..=25).map(row));
    let land = Shape::terrain(Vec3::new(-40.0, 0.0, -25.0), Vec3::new(40.0, 10.0, 25.0), &heights)?;
    let bridge = Shape::cuboid(Vec3::new(-7.0, 6.6, -2.5), Vec3::new(7.0, 7.1, 2.5))?;
    for (shape, color) in [(land, GREEN_700), (bridge, AMBER_800)] {
        let obstacle = Obstacle::new(shape);
        let corners = obstacle.triangles(Vec3::ZERO, 0.0).into_flattened();
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
            .with_computed_flat_normals();
        commands.spawn((obstacle, look(&assets, mesh, color)));
    }
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(8.0, 42.0, 56.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(0.7, -0.6, -0.4), Vec3::Y),
    ));
    Ok(())
}

fn look(assets: &AssetServer, mesh: impl Into<Mesh>, color: Srgba) -> impl Bundle + Clone {
    let material =
        StandardMaterial { perceptual_roughness: 1.0, ..StandardMaterial::from_color(color) };
    (Mesh3d(assets.add(mesh.into())), MeshMaterial3d(assets.add(material)))
}

fn spawn_animals(mut commands: Commands, assets: Res<AssetServer>) {
    let flag = look(&assets, Cone::new(0.6, 5.0), YELLOW_400);
    let pasture = commands.spawn((Pasture, flag, Transform::from_xyz(25.0, 9.0, 8.0))).id();
    let [sheep, wolves] =
        [(); 2].map(|()| commands.spawn((Flock::default(), Walk::default().with_tilt(true))).id());
    commands.entity(sheep).insert((
        Body::new(0.4).with_solid(true),
        Motion::default().with_cruise_speed(3.5).with_max_speed(6.0),
        Rule::new(Navigate::to(pasture)),
        Rule::<Evade>::default().with_sees(Sees::flocks([wolves])),
    ));
    commands.entity(wolves).insert((
        Body::new(0.5).with_solid(true),
        Motion::default().with_max_speed(3.0),
        Rule::<Chase>::default().with_sees(Sees::flocks([sheep])).with_range(15.0),
        Rule::<Wander>::default(),
        Rule::<AvoidWalls>::default(),
    ));

    // They start under the hills, and the first tick puts them on top.
    let fleece = look(&assets, Cuboid::new(0.5, 0.8, 0.8), STONE_100);
    for number in 0..200_u8 {
        let place =
            Transform::from_xyz(f32::from(number % 14) - 28.0, 0.0, f32::from(number / 14) - 12.0);
        commands.spawn((Boid, InFlock(sheep), fleece.clone(), place));
    }
    let fur = look(&assets, Cuboid::new(0.5, 1.0, 1.3), RED_700);
    for z in [-20.0, -10.0, 5.0] {
        commands.spawn((Boid, InFlock(wolves), fur.clone(), Transform::from_xyz(-38.0, 0.0, z)));
    }
}

fn move_pasture(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    mut pasture: Single<&mut Transform, With<Pasture>>,
) {
    if keys.just_pressed(KeyCode::Space) || buttons.just_pressed(MouseButton::Left) {
        pasture.translation.x *= -1.0;
    }
}
