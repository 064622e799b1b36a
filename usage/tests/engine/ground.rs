//! Walkers on ground that a game reports, with no obstacle at all.

use bevy_app::FixedUpdate;
use flockwork::behaviors::Travel;
use flockwork::steering::Hit;
use flockwork::{Ledges, RayBuffer, SenseSystems, Walk};

use crate::support::*;

/// Waves from 0 to 20 along X, then a drop to -4, with a high wall where Z is above 3.
fn height(x: f32, z: f32) -> f32 {
    if x > 20.0 { -4.0 } else { (x / 2.0).sin() + if z > 3.0 { 9.0 } else { 0.0 } }
}

fn answer(mut rays: ResMut<RayBuffer>) {
    for cast in rays.iter_mut().filter(|cast| cast.ray().direction() == Vec3::NEG_Y) {
        let Vec3 { x, y, z } = cast.ray().origin();
        let slope = if x > 20.0 { 0.0 } else { (x / 2.0).cos() / 2.0 };
        cast.report(Hit::new((y - height(x, z)).max(0.0), Vec3::new(-slope, 1.0, 0.0)));
    }
}

fn track(walk: Walk, start: Vec3, way: Vec3) -> Vec<Vec3> {
    let mut sky = Sky::new();
    sky.0.add_systems(FixedUpdate, answer.in_set(SenseSystems::Answer));
    let flock = sky.flock((walk.with_ground_rays(true), Rule::new(Travel::along(way))));
    let boid = sky.boid(flock, start, Vec3::ZERO);
    let track = (0..400).map(|_| {
        sky.run(1);
        sky.position(boid)
    });
    track.collect()
}

#[test]
fn it_follows_the_ground_and_keeps_from_walls_and_ledges() {
    let path = track(Walk::default(), Vec3::Y * 0.25, Vec3::new(1.0, 0.0, 0.4));
    for at in &path {
        assert!((at.y - height(at.x, at.z) - 0.25).abs() < 0.05 * 0.25, "{at}");
    }
    let end = path[399];
    assert!((19.6..20.0).contains(&end.x) && (2.6..3.0).contains(&end.z), "{end}");
}

#[test]
fn it_lands_on_it_and_comes_up_out_of_it() {
    for start in [9.0, -3.0] {
        let path = track(Walk::default().with_ledges(Ledges::Fall), Vec3::Y * start, Vec3::X);
        assert!((path[120].y - height(path[120].x, 0.0) - 0.25).abs() < 0.01, "{}", path[120]);
        assert!((path[399].y + 3.75).abs() < 1e-5, "{}", path[399]);
    }
}

#[test]
fn a_walk_on_one_boid_is_its_own_and_a_bad_one_is_reported() {
    let mut sky = Sky::new();
    let flock = sky.flock(());
    let [flier, walker] = [(); 2].map(|()| sky.boid(flock, Vec3::ZERO, Vec3::X * 5.0));
    sky.entity_mut(walker).insert(Walk::default().with_gravity(2.0));
    sky.run(50);
    assert!(sky.position(flier).distance(Vec3::X * 5.0) < 1e-4);
    assert!(sky.position(walker).distance(Vec3::new(5.0, -1.0, 0.0)) < 1e-4);
    assert_eq!(sky.resource::<RayBuffer>().iter().count(), 0);

    sky.entity_mut(walker).insert(Walk::default().with_gravity(f32::NAN));
    sky.run(2);
    assert!(matches!(&sky.faults()[..], [fault] if fault.to_string().contains("walk.gravity")));
}
