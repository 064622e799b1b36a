use flockwork::{IndexKind, Simd, Threads, state_hash};

use crate::support::*;

#[derive(Component)]
struct Marker;

/// Enough boids for every stage to use several threads, with every kind of query.
fn busy(settings: WorldSettings) -> (Sky, Vec<Entity>) {
    let mut sky = Sky::with(settings);
    let smooth = Rule::new(Cohesion::default().with_smooth_time(0.3));
    let wide = sky.flock((
        smooth,
        Rule::<Alignment>::default().with_fov(4.0),
        Rule::<Separation>::default(),
    ));
    let near = sky.flock((classic_rules(), Perception::new(7.0).with_nearest(7)));
    sky.spawn((
        RuleOf(wide),
        Rule::<Separation>::default().with_range(4.0).with_sees(Sees::flocks([near])),
    ));
    let mut boids = sky.scatter(wide, 0..6000, 35.0);
    boids.extend(sky.scatter(near, 6000..9000, 20.0));
    for &boid in boids.iter().step_by(50) {
        sky.entity_mut(boid).insert(Motion::default().with_cruise_speed(9.0));
    }
    (sky, boids)
}

fn hash_after(mut sky: Sky) -> u64 {
    sky.run(8);
    state_hash(&sky)
}

fn worlds() -> impl Iterator<Item = WorldSettings> {
    let spaces = [WorldSettings::default(), wrapped(60.0), wrapped(150.0).with_space(Space::Xz)];
    spaces.into_iter().flat_map(|settings| {
        [IndexKind::KdTree, IndexKind::Grid].map(|index| settings.clone().with_index(index))
    })
}

#[test]
fn the_hash_is_the_same_on_1_2_and_8_threads_and_at_every_simd_level() {
    for settings in worlds() {
        let hash = |threads, simd| {
            hash_after(
                busy(settings.clone().with_threads(Threads::new(threads).unwrap()).with_simd(simd))
                    .0,
            )
        };
        let expected = hash(1, Simd::Detect);
        let levels = Simd::available().zip([8, 1, 2, 2]).map(|(simd, threads)| (threads, simd));
        for (threads, simd) in levels.chain([(8, Simd::Detect)]) {
            assert_eq!(hash(threads, simd), expected, "{threads} threads, {simd:?}, {settings:?}");
        }
    }
}

#[test]
fn a_marker_on_half_the_boids_leaves_the_hash_alone() {
    for settings in worlds() {
        let (mut marked, boids) = busy(settings.clone());
        for &boid in boids.iter().rev().step_by(2) {
            marked.entity_mut(boid).insert((Marker, Orientation::default()));
        }
        assert_eq!(hash_after(marked), hash_after(busy(settings).0));
    }
}

#[test]
fn a_world_rebuilt_from_its_state_goes_on_the_same() {
    let start = |sky: &mut Sky| sky.flock(classic_rules());
    let mut first = Sky::new();
    let flock = start(&mut first);
    let boids = first.scatter(flock, 0..2000, 20.0);
    first.run(10);

    let mut second = Sky::new();
    let flock = start(&mut second);
    for &boid in boids.iter().rev() {
        let (id, position, velocity, heading) =
            first.entity(boid).components::<(&BoidId, &Position, &Velocity, &Heading)>();
        second.spawn((Boid, InFlock(flock), *id, *position, *velocity, *heading));
    }
    assert_eq!(hash_after(first), hash_after(second));
}

#[test]
fn the_hash_notices_the_seed_and_a_single_bit() {
    let hash = |seed| hash_after(busy(WorldSettings::default().with_seed(seed)).0);
    assert_ne!(hash(1), hash(2));
    let (mut sky, boids) = busy(WorldSettings::default());
    let before = state_hash(&sky);
    let mut position = sky.get_mut::<Position>(boids[17]).unwrap();
    position.y = position.y.next_up();
    assert_ne!(state_hash(&sky), before);
}
