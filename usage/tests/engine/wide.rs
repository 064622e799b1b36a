//! Behaviors with one boid in each lane, against the same work done one pair at a time.

use bevy_app::FixedUpdate;
use flockwork::steering::Behavior;
use flockwork::wide::*;
use flockwork::{IndexKind, Random, Simd, Stage, state_hash};

use crate::support::*;

#[derive(Component, Clone)]
struct Mass(f32);

/// Adds up the masses of its neighbors, the offsets to them, and the number of those in its flock.
#[derive(Clone, PartialEq)]
struct Weigh {
    scale: f32,
}

impl Behavior for Weigh {
    const NAME: &str = "weigh";
    type State = (f32, Vec3, f32);
}

impl WideBehavior for Weigh {
    type Accumulator<L: Lanes> = (WideFloat<L>, WideVec3<L>, WideFloat<L>);
    type Other = &'static Mass;

    #[inline(always)]
    fn execute<L: Lanes>(
        &self,
        pair: &WidePair<L, Self::Other>,
        (mass, offsets, kin): &mut Self::Accumulator<L>,
    ) {
        *mass += pair.other().0 * self.scale;
        *offsets += pair.offset();
        *kin += pair.same_flock().select(WideFloat::splat(1.0), WideFloat::zero());
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        _: &WideView<L>,
        states: &mut [Self::State],
        (mass, offsets, kin): Self::Accumulator<L>,
    ) -> WideResult<L> {
        for (lane, state) in states.iter_mut().enumerate() {
            *state = (mass.lane(lane), offsets.lane(lane), kin.lane(lane));
        }
        WideResult::none()
    }
}

/// The census runs beside it in the same flocks, and is itself checked against brute force.
#[test]
fn a_wide_behavior_gets_the_neighbors_that_a_census_sees_at_every_width() {
    for (simd, seed) in Simd::available().flat_map(|simd| (0..6).map(move |seed| (simd, seed))) {
        let settings = if seed % 2 == 0 { wrapped(12.0) } else { WorldSettings::default() };
        let mut sky = Sky::with(settings.with_simd(simd));
        sky.0.add_wide_behavior::<Weigh>();
        let flocks = [(); 2].map(|()| sky.flock((census(), Rule::new(Weigh { scale: 1.0 }))));
        let mut random = Random::keyed([seed]);
        let mut pick = |below: usize| random.bits() as usize % below;
        let mut boids = Vec::new();
        for id in 0..300 {
            // On a coarse lattice, sums are exact in any order.
            let position = Position(Vec3::from_array([(); 3].map(|()| pick(24) as f32 / 2.0)));
            let (flock, mass) = (flocks[pick(2)], (seed < 4 || id % 3 > 0).then_some(id as f32));
            let mut perception = Perception::new([1.0, 2.5, 7.0][pick(3)])
                .with_fov([std::f32::consts::TAU, 2.0][pick(2)]);
            perception.nearest = [None, Some(5)][pick(2)].filter(|_| seed < 4);
            perception.sees = [None, Some(Sees::Own)][pick(2)].clone();
            let (mut boid, scale) = (
                sky.spawn((Boid, InFlock(flock), position, perception)),
                [1.0, 1.0, 2.0, 3.0][pick(4)],
            );
            if let Some(mass) = mass {
                boid.insert(Mass(mass));
            }
            if pick(2) == 0 || scale != 1.0 {
                boid.insert(Rule::new(Weigh { scale }));
            }
            boids.push((boid.id(), flock, mass, scale));
        }
        sky.run(1);
        for &(boid, flock, _, scale) in &boids {
            let mut expected = (0.0, Vec3::ZERO, 0.0);
            for (id, offset) in sky.seen(boid) {
                if let (_, its_flock, Some(mass), _) = boids[id as usize] {
                    let kin = f32::from(its_flock == flock);
                    expected = (expected.0 + mass * scale, expected.1 + offset, expected.2 + kin);
                }
            }
            assert_eq!(
                sky.get::<RuleState<Weigh>>(boid).unwrap().get(),
                expected,
                "{simd:?}, {seed}"
            );
        }
    }
}

#[test]
fn numbers_on_each_boid_act_as_they_do_on_a_flock_of_its_own() {
    let hash = |on_boids: bool| {
        let mut sky = Sky::with(WorldSettings::default().with_index(IndexKind::Grid));
        let shared = sky.flock(classic_rules());
        let mut random = Random::keyed([4]);
        for number in 0..500 {
            let position = Position(random.in_ball(Space::Xyz) * 12.0);
            let mut around = |value: f32| value * (1.0 + 0.5 * random.signed());
            let motion = Motion::default()
                .with_cruise_speed(around(5.0))
                .with_min_speed((number % 2) as f32);
            let settings = (
                Perception::new(around(4.0)).with_sees(Sees::All),
                motion.with_max_turn_rate(if number % 3 == 0 {
                    around(2.0)
                } else {
                    f32::INFINITY
                }),
                Body::new(around(0.3)).with_solid(number % 4 == 0),
                Rule::<Cohesion>::default().with_weight(around(0.3)).with_enabled(number % 5 > 0),
                Rule::<Alignment>::default().with_priority([80, 80, 200][number % 3]),
                Rule::<Separation>::default().with_range(around(2.0)),
            );
            if on_boids {
                sky.spawn((Boid, InFlock(shared), position, settings));
            } else {
                let own = sky.flock(settings);
                sky.spawn((Boid, InFlock(own), position));
            }
        }
        sky.run(10);
        state_hash(&sky)
    };
    assert_eq!(hash(true), hash(false));
}

#[test]
fn a_finder_answers_the_same_before_the_index_is_built() {
    #[derive(Resource, Default)]
    struct Answers(Vec<Vec<flockwork::FoundBoid>>);
    let ask = |finder: BoidFinder, mut answers: ResMut<Answers>| {
        answers.0.extend([finder.nearest(Vec3::ZERO, 9), finder.within(Vec3::ONE, 4.0)]);
    };
    let mut sky = Sky::with(wrapped(20.0));
    let (early, late) = (ask.after(Stage::Gather).before(Stage::Index), ask.after(Stage::Index));
    sky.0.init_resource::<Answers>().add_systems(FixedUpdate, (early, late));
    let flock = sky.flock(());
    sky.scatter(flock, 0..300, 9.0);
    sky.run(1);
    let answers = &sky.resource::<Answers>().0;
    assert!(answers[0].len() == 9 && answers[1].len() > 9);
    assert_eq!(answers[..2], answers[2..]);
}
