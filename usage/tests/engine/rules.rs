use flockwork::steering::*;

use crate::support::*;

#[test]
fn a_component_on_a_boid_replaces_its_flocks_whole() {
    let mut sky = Sky::new();
    let flock = sky.flock((Perception::new(10.0).with_nearest(1), census().with_fov(1.0)));
    let [plain, own_sight, own_rule, switched_off] =
        [(); 4].map(|()| sky.boid(flock, Vec3::ZERO, Vec3::X));
    sky.boid(flock, Vec3::X * 8.0, Vec3::X);
    sky.boid(flock, Vec3::NEG_X, Vec3::X);
    sky.entity_mut(own_sight).insert(Perception::new(9.0));
    sky.entity_mut(own_rule).insert(census().with_nearest(4));
    sky.entity_mut(switched_off).insert(census().with_enabled(false));
    sky.run(1);
    assert_eq!(sky.seen_ids(plain), [1]);
    assert_eq!(
        sky.seen_ids(own_sight),
        [0, 2, 3, 4],
        "the flock's cap is gone, and its rule's view stays"
    );
    assert_eq!(sky.seen_ids(own_rule), [0, 1, 3, 5], "the flock's view is gone");
    assert!(sky.get::<RuleState<Census>>(switched_off).is_none());
}

#[test]
fn attached_rules_add_in_order_and_go_with_their_owner() {
    let mut sky = Sky::new();
    let flock = sky.flock(census().with_range(1.5));
    let attached =
        [3.5, 2.5].map(|range| sky.spawn((RuleOf(flock), census().with_range(range))).id());
    let [first, .., last] =
        [0.0, 1.0, 2.0, 3.0, 4.0].map(|x| sky.boid(flock, Vec3::X * x, Vec3::ZERO));
    sky.entity_mut(last).insert(census().with_range(0.5));
    sky.spawn((RuleOf(last), census().with_range(4.5)));
    sky.run(1);
    let counts =
        |boid| sky.get::<RuleState<Census>>(boid).unwrap().iter().map(Vec::len).collect::<Vec<_>>();
    assert_eq!((counts(first), counts(last)), (vec![1, 3, 2], vec![0, 3, 2, 4]));
    sky.despawn(flock);
    assert!(attached.iter().all(|&rule| sky.get_entity(rule).is_err()));
}

#[test]
fn settings_can_change_on_any_tick() {
    let mut sky = Sky::new();
    let flock = sky.flock(census());
    let [boid, _] = [0.0, 7.0].map(|x| sky.boid(flock, Vec3::X * x, Vec3::Y));
    sky.run(1);
    assert_eq!(sky.seen(boid), []);
    sky.get_mut::<Rule<Census>>(flock).unwrap().range = Some(8.0);
    sky.run(1);
    assert_eq!(sky.seen_ids(boid), [1]);
}

#[test]
fn each_boid_of_a_block_gets_its_own_blend_weights_and_priorities() {
    let mut sky = Sky::new();
    let toward = |way, desire| Rule::new(Manual::new(VelocityResult::toward(way, desire)));
    let flock = sky.flock((
        Motion::default().with_cruise_speed(4.0),
        toward(Vec3::X, 0.3).with_weight(2.0).with_priority(2),
    ));
    let quick =
        Manual::new(VelocityResult::toward(Vec3::Y, 0.8).with_speed(5.0, 0.3).with_priority(1));
    let slow =
        Manual::new(VelocityResult::toward(Vec3::NEG_X, 0.5).with_speed(2.0, 0.5).with_priority(0));
    sky.spawn_batch([quick, slow].map(|wish| (RuleOf(flock), Rule::new(wish))));
    let boids = [(); 4].map(|()| sky.boid(flock, Vec3::ZERO, Vec3::Z));
    sky.entity_mut(boids[1]).insert(toward(Vec3::NEG_Y, 1.0).with_priority(9));
    sky.entity_mut(boids[2]).insert(Blend::weighted(2.0));
    sky.entity_mut(boids[3]).insert(Blend::custom(|_, results| Vec3::splat(results.len() as f32)));
    sky.run(1);
    let expected = [
        Vec3::new(0.83205, 0.55470, 0.0) * 3.3,
        Vec3::NEG_Y * 3.3,
        Vec3::new(0.2, 1.6, 0.0),
        Vec3::splat(3.0),
    ];
    for (boid, expected) in boids.into_iter().zip(expected) {
        let desired = sky.get::<DesiredVelocity>(boid).unwrap().0;
        assert!(desired.distance(expected) < 1e-4, "{desired} against {expected}");
    }
}

/// Counts the ticks that it has run, or takes a neighbor's count if that is higher.
#[derive(Clone)]
struct Rumor;

impl Behavior for Rumor {
    const NAME: &str = "rumor";
    type State = u32;
}

impl NeighborBehavior for Rumor {
    type Accumulator = MaxBy<u32>;
    type Other = ();

    fn execute(&self, pair: &Pair, loudest: &mut MaxBy<u32>) {
        let heard = pair
            .boid()
            .world()
            .get::<RuleState<Self>>(pair.neighbor().entity())
            .map_or(0, RuleState::get);
        loudest.add(heard as f32, heard);
    }

    fn finalize(&self, boid: &BoidView, count: &mut u32, loudest: MaxBy<u32>) -> VelocityResult {
        assert!(boid.get::<RuleState<Self>>().is_none_or(|own| own.get() >= *count));
        *count = loudest.best().map_or(0, |(_, heard)| heard).max(*count) + 1;
        VelocityResult::NONE
    }
}

#[test]
fn a_behavior_that_reads_states_sees_the_last_ticks() {
    let mut sky = Sky::new();
    sky.0.add_neighbor_behavior::<Rumor>();
    let flock = sky.flock(Rule::new(Rumor));
    let boids = sky.scatter(flock, 0..100, 5.0);
    sky.run(3);
    assert!(boids.iter().all(|&boid| sky.get::<RuleState<Rumor>>(boid).unwrap().get() == 3));
}

#[test]
fn an_attached_rule_keeps_its_own_state_when_an_earlier_one_goes() {
    let mut sky = Sky::new();
    sky.0.add_neighbor_behavior::<Rumor>();
    let boid = sky.spawn(Boid).id();
    let older = sky.spawn((RuleOf(boid), Rule::new(Rumor))).id();
    sky.run(10);
    sky.spawn((RuleOf(boid), Rule::new(Rumor)));
    sky.run(1);
    sky.despawn(older);
    sky.run(1);
    assert_eq!(sky.get::<RuleState<Rumor>>(boid).unwrap().iter().collect::<Vec<_>>(), [&2]);
}

#[test]
fn removing_one_rule_with_its_requirements_leaves_the_others_running() {
    let mut sky = Sky::new();
    let boid = sky.spawn((Boid, census(), Rule::<Wander>::default())).id();
    sky.spawn(Boid);
    sky.entity_mut(boid).remove_with_requires::<Rule<Wander>>();
    sky.run(1);
    assert_eq!(sky.seen_ids(boid), [1]);
}
