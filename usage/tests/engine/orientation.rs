use flockwork::steering::VelocityResult;
use glam::Quat;

use crate::support::*;

/// The orientation after each tick of following `wish`, which is given the heading.
fn fly(space: Space, ticks: usize, wish: impl Fn(Vec3) -> VelocityResult) -> Vec<Quat> {
    let mut sky = Sky::with(WorldSettings::default().with_space(space));
    let boid =
        sky.spawn((Boid, Velocity(Vec3::X * 5.0), Heading(Vec3::X), Orientation::default())).id();
    let tick = |_| {
        let rule = Rule::new(Manual::new(wish(sky.heading(boid))));
        sky.entity_mut(boid).insert(rule);
        sky.run(1);
        let rotation = sky.get::<Orientation>(boid).unwrap().rotation();
        assert!(
            rotation.is_normalized() && (rotation * Vec3::NEG_Z).distance(sky.heading(boid)) < 1e-4
        );
        rotation
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn a_vertical_loop_has_no_sudden_roll() {
    let path = fly(Space::Xyz, 400, |heading| VelocityResult::toward(Vec3::Z.cross(heading), 0.15));
    assert!(
        path.iter().any(|rotation| (rotation * Vec3::NEG_Z).y < -0.99),
        "the loop is completed"
    );
    assert!(
        path.windows(2)
            .all(|pair| pair[0].dot(pair[1]) > 0.0 && pair[0].angle_between(pair[1]) < 0.09)
    );
}

#[test]
fn braking_to_rest_keeps_the_orientation() {
    let path = fly(Space::Xyz, 300, |_| VelocityResult::NONE.with_speed(0.0, 1.0));
    assert!(path.iter().all(|rotation| rotation.abs_diff_eq(path[0], 1e-5)));
    assert!((path[0] * Vec3::Y).distance(Vec3::Y) < 1e-5);
}

#[test]
fn a_boid_leans_into_a_turn_in_3d_but_not_in_a_plane() {
    for (space, leans) in [(Space::Xyz, true), (Space::Xz, false)] {
        let last = *fly(space, 100, |heading| VelocityResult::toward(Vec3::Y.cross(heading), 0.15))
            .last()
            .unwrap();
        let inward = (last * Vec3::Y).dot(Vec3::Y.cross(last * Vec3::NEG_Z));
        assert!(if leans { inward > 0.3 } else { inward.abs() < 1e-5 }, "{inward}");
    }
}
