use crate::support::*;

fn coasting(speed: f32) -> Motion {
    Motion::default().with_cruise_speed(speed)
}

#[test]
fn the_offset_across_a_seam_is_the_short_one() {
    let mut sky = Sky::with(wrapped(100.0));
    let flock = sky.flock(census());
    let [high, low] = [99.0, 1.0].map(|x| sky.boid(flock, Vec3::new(x, 50.0, 50.0), Vec3::ZERO));
    sky.run(1);
    assert_eq!(
        (sky.seen(high), sky.seen(low)),
        (vec![(1, Vec3::X * 2.0)], vec![(0, Vec3::X * -2.0)])
    );
}

#[test]
fn a_flock_crosses_a_seam_as_if_it_were_not_there() {
    let run = |settings: WorldSettings| {
        let mut sky = Sky::with(settings);
        let flock = sky.flock(classic_rules());
        let starts = (0..27).map(|n| {
            Vec3::new(95.0, 50.0, 50.0)
                + Vec3::new((n % 3) as f32, (n / 3 % 3) as f32, (n / 9) as f32) * 1.7
        });
        let boids: Vec<Entity> =
            starts.map(|start| sky.boid(flock, start, Vec3::X * 5.0)).collect();
        sky.run(100);
        boids.iter().map(|&boid| sky.position(boid)).collect::<Vec<_>>()
    };
    for (open, wrapped) in run(WorldSettings::default()).into_iter().zip(run(wrapped(100.0))) {
        assert!(
            open.x > 100.0 && (open - Vec3::X * 100.0).distance(wrapped) < 0.01,
            "{open} against {wrapped}"
        );
    }
}

#[test]
fn any_step_ends_inside_a_wrapped_world() {
    for (start, step, end) in [
        (0.0, -1e-7, 0.0),
        (10.0, 375.0, 85.0),
        (10.0, -375.0, 35.0),
        (50.0, 50.0, 0.0),
        (-250.0, 1.0, 51.0),
    ] {
        let mut sky = Sky::with(wrapped(100.0));
        let flock = sky.flock(coasting(f32::abs(step) / DT));
        let boid = sky.boid(flock, Vec3::X * start, Vec3::X * step / DT);
        sky.run(1);
        let x = sky.position(boid).x;
        assert!((0.0..100.0).contains(&x) && (x - end).abs() < 1e-3, "{start} + {step} gave {x}");
    }
}

#[test]
fn a_bounce_reflects_once_for_each_wall_that_is_passed() {
    for (step, end, way) in [(3.0, 9.0, -1.0), (13.0, 1.0, 1.0), (-9.0, 1.0, 1.0), (1.0, 9.0, 1.0)]
    {
        let bounds = Bounds::bounce(Vec3::ZERO, Vec3::new(10.0, 10.0, 0.0));
        let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xy).with_bounds(bounds));
        let flock = sky.flock(coasting(f32::abs(step) / DT));
        let boid = sky.boid(flock, Vec3::new(8.0, 5.0, 77.0), Vec3::X * step / DT);
        sky.run(1);
        assert!(
            sky.position(boid).distance(Vec3::new(end, 5.0, 77.0)) < 1e-4,
            "{}",
            sky.position(boid)
        );
        assert_eq!((sky.velocity(boid).x.signum(), sky.heading(boid).x.round()), (way, way));
    }
}

#[test]
fn a_plane_ignores_the_third_coordinate_and_leaves_it_alone() {
    let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xz));
    let flock = sky.flock((classic_rules(), census()));
    let [low, high] =
        [-40.0, 40.0].map(|y| sky.boid(flock, Vec3::new(y / 40.0, y, 0.0), Vec3::ONE));
    sky.run(1);
    assert_eq!(sky.seen(low), [(1, Vec3::X * 2.0)]);
    assert_eq!(
        (sky.position(low).y, sky.position(high).y, sky.velocity(low).y),
        (-40.0, 40.0, 0.0)
    );
}
