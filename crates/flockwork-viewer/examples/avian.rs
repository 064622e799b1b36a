//! Boids that a physics engine moves, and whose rays its colliders answer.
//!
//! Flockwork knows of no obstacle here. A click or Space drops a crate into the flock.

use avian3d::prelude::*;
use bevy::color::palettes::tailwind::*;
use bevy::prelude::*;
use flockwork::prelude::*;
use flockwork::steering::{Hit, RayPattern};
use flockwork::{RayBuffer, SenseSystems};

#[derive(PhysicsLayer, Default)]
enum Layer {
    #[default]
    Level,
    Birds,
}

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default(), FlockworkPlugin::default()))
        .add_systems(Startup, (build_level, spawn_birds))
        .add_systems(
            FixedUpdate,
            (
                report_velocity.before(TickSystems),
                answer_rays.in_set(SenseSystems::Answer),
                fly.after(TickSystems),
            ),
        )
        .add_systems(Update, drop_crate)
        .run();
}

/// Without this the velocity would be estimated from the `Transform`, which is a little noisier.
fn report_velocity(mut birds: Query<(&LinearVelocity, &mut Velocity)>) {
    for (actual, mut velocity) in &mut birds {
        velocity.0 = actual.0;
    }
}

fn answer_rays(mut rays: ResMut<RayBuffer>, colliders: SpatialQuery) {
    let level = SpatialQueryFilter::from_mask(Layer::Level);
    for cast in rays.iter_mut() {
        let ray = *cast.ray();
        if let Ok(direction) = Dir3::new(ray.direction())
            && let Some(hit) =
                colliders.cast_ray(ray.origin(), direction, ray.length(), true, &level)
        {
            cast.report(Hit::new(hit.distance, hit.normal).with_entity(hit.entity));
        }
    }
}

/// Eases each body toward its desired velocity, so that a collision can still knock it off course.
fn fly(
    mut birds: Query<(&DesiredVelocity, &Orientation, &mut LinearVelocity, &mut Rotation)>,
    time: Res<Time>,
) {
    for (desired, orientation, mut velocity, mut rotation) in &mut birds {
        velocity.0.smooth_nudge(&desired.0, 8.0, time.delta_secs());
        // The cone's tip is at +Y.
        rotation.0 = orientation.rotation() * Quat::from_rotation_arc(Vec3::Y, Vec3::NEG_Z);
    }
}

fn spawn_birds(mut commands: Commands, assets: Res<AssetServer>) {
    let feelers = AvoidGeometry::default().with_length(6.0).with_pattern(RayPattern::cone(5, 0.5));
    let rules =
        (classic_rules(), Rule::new(feelers), Rule::new(StayWithin::around(Vec3::Y * 7.0, 15.0)));
    let flock = commands
        .spawn((
            Flock::default(),
            rules,
            Perception::new(4.0),
            Motion::default().with_cruise_speed(6.0),
        ))
        .id();

    let look = (
        Mesh3d(assets.add(Cone::new(0.2, 0.8).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from_color(SKY_400))),
    );
    let layers = CollisionLayers::new(Layer::Birds, LayerMask::ALL);
    let body = (
        RigidBody::Dynamic,
        Collider::sphere(0.25),
        layers,
        GravityScale(0.0),
        LockedAxes::ROTATION_LOCKED,
    );
    for number in 0..150_u8 {
        let place = Vec3::new((number % 5).into(), (number / 5 % 5).into(), (number / 25).into())
            + Vec3::new(-2.0, 6.0, -2.0);
        commands.spawn((
            SteerOnly,
            InFlock(flock),
            body.clone(),
            look.clone(),
            Transform::from_translation(place),
        ));
    }
}

fn block(assets: &AssetServer, size: Vec3, place: Vec3, color: Srgba) -> impl Bundle {
    let look = (
        Mesh3d(assets.add(Cuboid::from_size(size).into())),
        MeshMaterial3d(assets.add(StandardMaterial::from_color(color))),
    );
    (Collider::cuboid(size.x, size.y, size.z), look, Transform::from_translation(place))
}

fn build_level(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(14.0, 22.0, 42.0).looking_at(Vec3::Y * 6.0, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(Vec3::new(0.4, -1.0, -0.6), Vec3::Y),
    ));
    commands.spawn((
        RigidBody::Static,
        block(&assets, Vec3::new(60.0, 1.0, 60.0), Vec3::NEG_Y * 0.5, SLATE_800),
    ));
    for (x, z) in [(-9.0, -6.0), (8.0, -8.0), (-7.0, 8.0), (10.0, 5.0)] {
        commands.spawn((
            RigidBody::Static,
            block(&assets, Vec3::new(3.0, 16.0, 3.0), Vec3::new(x, 8.0, z), STONE_400),
        ));
    }
}

fn drop_crate(
    (keys, buttons): (Res<ButtonInput<KeyCode>>, Res<ButtonInput<MouseButton>>),
    birds: Query<&Transform, With<Boid>>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    if keys.just_pressed(KeyCode::Space) || buttons.just_pressed(MouseButton::Left) {
        let middle =
            birds.iter().map(|bird| bird.translation).sum::<Vec3>() / birds.count().max(1) as f32;
        commands.spawn((
            RigidBody::Dynamic,
            block(&assets, Vec3::splat(3.0), middle.with_y(22.0), AMBER_600),
        ));
    }
}
