use crate::scene::*;

#[test]
fn a_patrol_goes_around_its_path() {
    let mut scene = Scene::new();
    let path = scene.spawn(Path::closed([Vec3::ZERO, Vec3::X * 3.0, Vec3::Y * 4.0]).unwrap());
    let guard = scene.spawn(Patrol::new(path, 10.0));
    scene.run(110);
    // 22 units is one lap of 12, then 3 and 5, then 2 down the last side.
    assert!(scene.position_of(guard).distance(Vec3::Y * 2.0) < 1e-4);
    assert!(scene.app.world().get::<Velocity>(guard).unwrap().distance(Vec3::Y * -10.0) < 1e-3);
}
