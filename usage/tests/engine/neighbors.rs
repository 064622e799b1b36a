use std::f32::consts::TAU;

use flockwork::steering::*;
use flockwork::{IndexKind, Random};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    /// Each boid has a perception of its own, so one block mixes every kind of query.
    #[test]
    fn neighbor_sets_equal_brute_force(
        space in prop::sample::select(vec![Space::Xyz, Space::Xy, Space::Xz]),
        index in prop::sample::select(vec![IndexKind::KdTree, IndexKind::Grid]),
        count in prop_oneof![prop::sample::select(vec![0, 1, 31, 32, 33, 109]), 2_u64..200],
        flock_count in prop::sample::select(vec![1, 3, 40]),
        (wraps, seed) in any::<(bool, u64)>(),
    ) {
        const WIDTH: f32 = 12.0;
        let settings = if wraps { wrapped(WIDTH) } else { WorldSettings::default() };
        let mut sky = Sky::with(settings.with_space(space).with_index(index));
        let flocks: Vec<Entity> = (0..flock_count).map(|_| sky.flock(census())).collect();
        let mut random = Random::keyed([seed]);
        let mut boids = Vec::new();
        for _ in 0..count {
            let mut pick = |below: usize| random.bits() as usize % below;
            // On a coarse lattice distances are exact, and many are tied.
            let position = space.flatten(Vec3::from_array([(); 3].map(|()| pick(24) as f32 / 2.0)));
            let mut perception = Perception::new([1.0, 2.5, 5.0, 7.0, 30.0][pick(5)]).with_fov([TAU, 4.0, 1.0][pick(3)]);
            perception.nearest = [None, Some(1), Some(7)][pick(3)];
            let chosen = Sees::flocks([flocks[pick(flock_count)], flocks[pick(flock_count)]]);
            perception.sees = [None, Some(Sees::All), Some(Sees::Own), Some(chosen)][pick(4)].clone();
            let (flock, heading) = (flocks[pick(flock_count)], random.direction(space));
            let entity = sky.spawn((Boid, InFlock(flock), Position(position), Heading(heading), perception.clone())).id();
            boids.push((entity, flock, position, heading, perception));
        }
        sky.run(1);

        for (entity, flock, position, heading, perception) in &boids {
            let mut expected = Vec::new();
            for (id, (other, its_flock, its_position, ..)) in boids.iter().enumerate() {
                let mut offset = its_position - position;
                if wraps {
                    offset = offset.map(|d| if d.abs() > WIDTH / 2.0 { d - WIDTH.copysign(d) } else { d });
                }
                let is_seen = match &perception.sees {
                    Some(Sees::Own) => its_flock == flock,
                    Some(Sees::Flocks(flocks)) => flocks.contains(its_flock),
                    _ => true,
                };
                let in_view = offset == Vec3::ZERO || offset.angle_between(*heading) <= perception.fov / 2.0;
                if other != entity && is_seen && in_view && offset.length() <= perception.range {
                    expected.push((id as u64, offset));
                }
            }
            expected.sort_by_key(|&(id, offset)| (offset.length_squared().to_bits(), id));
            expected.truncate(perception.nearest.map_or(usize::MAX, |nearest| nearest as usize));
            expected.sort_by_key(|&(id, _)| id);
            prop_assert_eq!(sky.seen(*entity), expected);
        }
    }
}

#[test]
fn two_boids_at_one_point_see_each_other() {
    let mut sky = Sky::new();
    let flock = sky.flock(census().with_fov(0.1));
    let [a, b] = [Vec3::X, Vec3::NEG_Y].map(|velocity| sky.boid(flock, Vec3::ONE, velocity));
    sky.run(1);
    assert_eq!((sky.seen_ids(a), sky.seen_ids(b)), (vec![1], vec![0]));
}

#[test]
fn a_hundred_boids_at_one_point_spread_the_same_way_every_run() {
    for space in [Space::Xyz, Space::Xy] {
        for falloff in [
            SeparationFalloff::InverseSquare,
            SeparationFalloff::Linear,
            SeparationFalloff::MeanOffset,
        ] {
            let run = || {
                let mut sky = Sky::with(WorldSettings::default().with_space(space));
                let flock = sky.flock(Rule::new(Separation::default().with_falloff(falloff)));
                // With one heading for all, only separation can part them.
                let boids = sky.scatter(flock, 0..100, 0.0);
                sky.insert_batch(
                    boids.iter().map(|&boid| (boid, Heading(Vec3::X))).collect::<Vec<_>>(),
                );
                sky.run(200);
                boids.iter().map(|&boid| sky.position(boid)).collect::<Vec<_>>()
            };
            let positions = run();
            assert_eq!(positions, run());
            for (number, position) in positions.iter().enumerate() {
                assert!(position.is_finite() && space.flatten(*position) == *position);
                assert!(
                    positions[..number].iter().all(|other| other.distance(*position) > 0.5),
                    "{space:?} {falloff:?}"
                );
            }
        }
    }
}

#[test]
fn a_boid_with_no_neighbors_or_with_forces_that_cancel_keeps_its_heading() {
    let mut sky = Sky::new();
    let flock = sky.flock(classic_rules());
    let alone = sky.boid(flock, Vec3::splat(100.0), Vec3::Z);
    let [_, between, _] = [-1.0, 0.0, 1.0].map(|x| sky.boid(flock, Vec3::X * x, Vec3::Z));
    sky.run(20);
    assert_eq!([sky.heading(alone), sky.heading(between)], [Vec3::Z; 2]);
}

#[test]
fn a_flock_that_a_rule_does_not_see_has_no_effect() {
    let run = |strangers: u64| {
        let mut sky = Sky::new();
        let rules = (Rule::<Cohesion>::default().with_nearest(5), Rule::<Alignment>::default());
        let ours = sky.flock((rules, Rule::<Separation>::default().with_sees(Sees::Own)));
        let theirs = sky.flock(classic_rules());
        let boids = sky.scatter(ours, 0..80, 8.0);
        sky.scatter(theirs, 80..80 + strangers, 8.0);
        sky.run(3);
        boids.iter().map(|&boid| sky.velocity(boid)).collect::<Vec<_>>()
    };
    for (alone, in_company) in run(0).into_iter().zip(run(300)) {
        assert!(alone.distance(in_company) < 1e-4, "{alone} against {in_company}");
    }
}

#[test]
fn a_teleported_boid_is_found_at_its_new_place_in_the_next_tick() {
    let mut sky = Sky::new();
    let flock = sky.flock(census());
    let [home, away] = [0.0, 500.0].map(|x| sky.boid(flock, Vec3::X * x, Vec3::ZERO));
    sky.run(1);
    assert_eq!(sky.seen(home), []);
    let beside = sky.position(home) + Vec3::Y;
    sky.entity_mut(away).insert(Position(beside));
    sky.run(1);
    assert_eq!(sky.seen_ids(home), [1]);
}

#[derive(Component, Clone)]
struct Mass(f32);

/// Keeps the mass of its neighbors.
#[derive(Clone)]
struct Weigh;

impl Behavior for Weigh {
    const NAME: &str = "weigh";
    type State = f32;
}

impl NeighborBehavior for Weigh {
    type Accumulator = f32;
    type Other = &'static Mass;

    fn execute(&self, pair: &Pair<Self::Other>, total: &mut f32) {
        *total += pair.other().0;
    }

    fn finalize(&self, _: &BoidView, state: &mut f32, total: f32) -> VelocityResult {
        *state = total;
        VelocityResult::NONE
    }
}

#[test]
fn neighbors_without_the_component_are_left_out_before_the_cap() {
    let mut sky = Sky::new();
    sky.0.add_neighbor_behavior::<Weigh>();
    let scale = sky.spawn((Boid, Rule::new(Weigh).with_nearest(2), census().with_nearest(2))).id();
    sky.spawn_batch([0.5, 1.0].map(|x| (Boid, Position(Vec3::X * x))));
    sky.spawn_batch([2.0, 3.0, 4.0].map(|x| (Boid, Position(Vec3::X * x), Mass(x * 10.0))));
    sky.run(1);
    assert_eq!(sky.get::<RuleState<Weigh>>(scale).unwrap().get(), 50.0);
    assert_eq!(sky.seen_ids(scale), [1, 2]);
}
