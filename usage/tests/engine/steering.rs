//! What holds for the behaviors together.

use std::time::Duration;

use flockwork::{Simd, Threads, state_hash};

use crate::support::*;

#[test]
fn short_paths_converge_as_the_tick_is_halved() {
    let end = |microseconds: u64| {
        let mut sky = Sky::new();
        let rules = (classic_rules(), Rule::new(Seek::toward(Vec3::Y * 30.0)).with_weight(0.3));
        let flock = sky.flock(rules);
        let boids = sky.scatter(flock, 0..6, 4.0);
        (0..1_000_000 / microseconds)
            .for_each(|_| flockwork::step(&mut sky, Duration::from_micros(microseconds)));
        boids.iter().map(|&boid| sky.position(boid)).collect::<Vec<_>>()
    };
    let ends = [40_000, 20_000, 10_000, 5000].map(end);
    let gaps: Vec<f32> = ends
        .windows(2)
        .map(|pair| pair[0].iter().zip(&pair[1]).map(|(a, b)| a.distance(*b)).sum::<f32>() / 6.0)
        .collect();
    assert!(gaps[0] < 0.2 && gaps.windows(2).all(|pair| pair[1] < 0.7 * pair[0]), "{gaps:?}");
}

#[derive(Component)]
struct Marker;

/// Every behavior at once, among solid bodies and moving targets.
fn everything(settings: WorldSettings, marked: bool) -> u64 {
    let is_planar = settings.space.is_planar();
    let mut sky = Sky::with(settings);
    let path = sky
        .spawn(Path::closed([Vec3::ZERO, Vec3::X * 30.0, Vec3::Y * 30.0]).unwrap().smoothed())
        .id();
    let guard = sky.spawn(Patrol::new(path, 3.0)).id();
    let solid = || Body::new(0.5).with_solid(true);
    let horde = sky.flock((solid(), Rule::new(Surround::new(guard))));
    let flocks = [
        horde,
        sky.flock((solid(), Rule::new(Arrive::at(Vec3::ONE)), Rule::<AvoidCollisions>::default())),
        sky.flock((
            Rule::<Wander>::default(),
            Rule::<Turbulence>::default(),
            Rule::<Evade>::default().with_sees(Sees::flocks([horde])),
        )),
        sky.flock((
            Rule::new(FollowPath::new(path)),
            Rule::new(Repel::from(guard)),
            Rule::new(KeepHeight::between(0.0, 5.0)),
        )),
        sky.flock((
            Rule::new(FollowLeader::new(horde)),
            Rule::<LevelFlight>::default(),
            Rule::new(Flee::from(guard).with_radius(9.0)),
        )),
        sky.flock((
            Rule::<Chase>::default(),
            Rule::new(Seek::toward(guard).with_predict(true)),
            Rule::new(StayWithin::around(guard, 9.0)),
        )),
        sky.flock((
            Rule::new(Couzin::zones(1.0, 2.0, 4.0).with_noise(0.1)),
            Rule::new(Vicsek::default().with_noise(1.0)).with_enabled(is_planar),
        )),
    ];
    for (flock, number) in flocks.into_iter().zip(0..) {
        let boids = sky.scatter(
            flock,
            number * 800..(number + 1) * 800,
            if is_planar { 40.0 } else { 15.0 },
        );
        boids
            .iter()
            .step_by(2)
            .filter(|_| marked)
            .for_each(|&boid| _ = sky.entity_mut(boid).insert(Marker));
    }
    sky.run(10);
    assert_eq!(sky.faults(), []);
    state_hash(&sky)
}

#[test]
fn every_behavior_gives_the_same_bits_on_any_threads_simd_and_storage() {
    for settings in [WorldSettings::default(), wrapped(70.0).with_space(Space::Xy)] {
        let expected = everything(settings.clone().with_threads(Threads::single()), false);
        assert_eq!(
            everything(settings.clone().with_threads(Threads::new(8).unwrap()), true),
            expected
        );
        assert_eq!(
            everything(
                settings.with_threads(Threads::new(2).unwrap()).with_simd(Simd::Portable),
                false
            ),
            expected
        );
    }
}
