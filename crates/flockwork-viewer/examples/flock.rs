//! A flock in ten lines.

use bevy::prelude::*;
use flockwork::prelude::*;

fn main() {
    let plugins = (DefaultPlugins, FlockworkPlugin::default());
    App::new().add_plugins(plugins).add_systems(Startup, setup).run();
}

fn setup(mut commands: Commands, assets: Res<AssetServer>) {
    let home = Rule::new(StayWithin::around(Vec3::ZERO, 15.0));
    let birds = commands.spawn((Flock::default(), classic_rules(), home, Facing::Y)).id();
    let mesh = Mesh3d(assets.add(Cone::new(0.2, 0.9).into()));
    let paint = MeshMaterial3d(assets.add(StandardMaterial::default()));
    commands.spawn_batch(vec![(Boid, InFlock(birds), mesh, paint); 500]);
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 60.0)));
    commands.spawn(DirectionalLight::default());
}
