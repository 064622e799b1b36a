//! Settings and rules are resolved only when they change, and no change may go unnoticed.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bevy_ecs::entity_disabling::Disabled;
use flockwork::steering::Behavior;
use flockwork::wide::*;
use flockwork::{BoidSettings, Random, SettingError, Stage, state_hash};

use crate::support::*;

struct Pond {
    sky: Sky,
    flocks: Vec<Entity>,
    boids: Vec<Entity>,
    tick_length: Duration,
}

impl Pond {
    fn new() -> Self {
        let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xy));
        let varied = Vary::default().with_cruise_speed(0.3).with_radius(0.3);
        let flocks =
            vec![sky.flock(classic_rules()), sky.flock((classic_rules(), varied)), sky.flock(())];
        let boids =
            (0..12).flat_map(|n| sky.scatter(flocks[n % 3], n as u64..n as u64 + 1, 3.0)).collect();
        Self { sky, flocks, boids, tick_length: Duration::from_millis(20) }
    }

    /// Makes one of the changes that a game can make, to a flock or a boid.
    fn change(&mut self, mut random: Random) {
        let mut below = |count: usize| random.bits() as usize % count;
        let (flock, place) = (self.flocks[below(3)], below(self.boids.len()));
        let (is_boid, number, kind) = (below(3) > 0, 1.0 + below(4) as f32, below(32));
        let (boid, other) = (self.boids[place], self.boids[below(self.boids.len())]);
        let mut holder = self.sky.entity_mut(if is_boid { boid } else { flock });
        match kind {
            0 => _ = holder.insert(Perception::new(number)),
            1 => _ = holder.remove::<Perception>(),
            2 => _ = holder.insert(Motion::default().with_cruise_speed(number - 2.0)),
            3 => _ = holder.remove::<Motion>(),
            4 => _ = holder.get_mut::<Motion>().map(|mut it| it.cruise_speed = Some(number)),
            5 => _ = holder.insert(Body::new(0.2 * number).with_solid(number > 2.0)),
            6 => _ = holder.remove::<Body>(),
            7 => _ = holder.insert(Blend::weighted(number)),
            8 => _ = holder.remove::<Blend>(),
            9 => _ = holder.insert(Individual::default().with_cruise_speed(number)),
            10 => _ = holder.remove::<Individual>(),
            11 => _ = holder.insert(Rule::<Cohesion>::default().with_weight(number - 2.0)),
            12 => _ = holder.insert(Rule::new(Cohesion::default().with_full_at(number))),
            13 => _ = holder.insert(Rule::<Cohesion>::default().with_sees(Sees::flocks([flock]))),
            14 => _ = holder.get_mut::<Rule<Cohesion>>().map(|mut it| it.enabled ^= true),
            15 => _ = holder.get_mut::<Rule<Cohesion>>().map(|mut it| it.range = Some(number)),
            16 => _ = holder.remove::<Rule<Cohesion>>(),
            17 => _ = holder.insert(Rule::new(Seek::toward(other))),
            18 => _ = holder.remove::<Rule<Seek>>(),
            19 => _ = holder.insert(Rule::<Orca>::default()),
            20 => _ = holder.remove::<Rule<Orca>>(),
            21 => _ = holder.insert(Rule::new(Arrive::at(Vec3::X))),
            22 => _ = holder.with_related::<RuleOf>(Rule::<Cohesion>::default().with_range(number)),
            23 => _ = holder.despawn_related::<flockwork::Rules>(),
            24 if is_boid => _ = holder.insert(InFlock(flock)),
            24 => _ = holder.insert(Vary::default().with_cruise_speed(0.1 * (number - 1.0))),
            25 if holder.contains::<Disabled>() => _ = holder.remove::<Disabled>(),
            25 => _ = holder.insert(Disabled),
            26 if holder.contains::<Unsteered>() => _ = holder.remove::<Unsteered>(),
            26 => _ = holder.insert(Unsteered),
            27 => {
                self.sky.despawn(boid);
                self.boids[place] = self.sky.boid(flock, Vec3::Y * number, Vec3::X);
            }
            28 => {
                let id = BoidId(self.sky.resource::<flockwork::NextBoidId>().0);
                self.sky.entity_mut(boid).insert(id);
            }
            29 => self.sky.resource_mut::<WorldSettings>().seed = number as u64,
            30 => self.tick_length = Duration::from_millis(10 * number as u64),
            _ => _ = holder.insert(Rule::<Alignment>::default().with_weight(number)),
        }
    }
}

#[test]
fn a_world_that_keeps_its_profiles_goes_as_one_that_resolves_all_in_each_tick() {
    for seed in 0..40 {
        let (mut keeping, mut forgetting) = (Pond::new(), Pond::new());
        for tick in 0..150 {
            flockwork::release_tick_memory(&mut forgetting.sky);
            let [kept, fresh] = [&mut keeping, &mut forgetting].map(|pond| {
                // Quiet ticks lie between the changes, since only those rely on all that is kept.
                if tick % 3 == 0 {
                    pond.change(Random::keyed([seed, tick]));
                }
                flockwork::step(&mut pond.sky, pond.tick_length);
                (state_hash(&pond.sky), pond.sky.faults())
            });
            assert_eq!(kept, fresh, "seed {seed}, tick {tick}");
        }
    }
}

static CHECKS: AtomicUsize = AtomicUsize::new(0);

/// Counts how often it is checked against a boid's settings.
#[derive(Clone, PartialEq)]
struct Counted;

impl Behavior for Counted {
    const NAME: &str = "counted";
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        CHECKS.fetch_add(1, Relaxed);
        Ok(())
    }
}

impl WideBehavior for Counted {
    type Accumulator<L: Lanes> = ();
    type Other = ();

    fn finalize<L: Lanes>(&self, _: &WideView<L>, _: &mut [()], (): ()) -> WideResult<L> {
        WideResult::none()
    }
}

#[test]
fn only_the_flock_and_the_boids_that_have_changed_are_checked_again() {
    let mut sky = Sky::new();
    sky.0.add_wide_behavior::<Counted>();
    let flock = sky.flock(Rule::new(Counted));
    let boids = sky.scatter(flock, 0..100, 10.0);
    for &boid in &boids {
        sky.entity_mut(boid).insert((Perception::new(3.0), Rule::new(Counted).with_weight(0.5)));
    }
    let checks_in_a_tick = |sky: &mut Sky| {
        sky.run(1);
        CHECKS.swap(0, Relaxed)
    };
    assert_eq!([checks_in_a_tick(&mut sky), checks_in_a_tick(&mut sky)], [101, 1]);
    sky.get_mut::<Perception>(boids[7]).unwrap().range = 4.0;
    sky.get_mut::<Rule<Counted>>(boids[9]).unwrap().weight = 1.0;
    assert_eq!([checks_in_a_tick(&mut sky), checks_in_a_tick(&mut sky)], [3, 1]);
}

#[derive(Resource)]
struct Spared(Option<Entity>);

#[test]
fn a_rule_that_comes_and_goes_within_a_tick_counts_in_that_tick_alone() {
    let mut sky = Sky::new();
    let spare = |spared: Res<Spared>, mut commands: Commands| {
        if let Some(boid) = spared.0 {
            commands.entity(boid).insert(Rule::new(Travel::along(Vec3::Y)).with_weight(0.0));
        }
    };
    let restore = |mut spared: ResMut<Spared>, mut commands: Commands| {
        if let Some(boid) = spared.0.take() {
            commands.entity(boid).remove::<Rule<Travel>>();
        }
    };
    let systems = (spare.after(Stage::Gather).before(Stage::Steer), restore.after(TickSystems));
    sky.0.add_systems(bevy_app::FixedUpdate, systems);
    let flock = sky.flock(Rule::new(Travel::along(Vec3::Y)));
    let boid = sky.boid(flock, Vec3::ZERO, Vec3::X);
    sky.entity_mut(boid).insert(Rule::<Cohesion>::default());
    for is_spared in [false, true, false, false] {
        sky.insert_resource(Spared(is_spared.then_some(boid)));
        sky.run(1);
        let way = sky.get::<DesiredVelocity>(boid).unwrap().normalize();
        assert_eq!(way.distance(Vec3::Y) > 0.1, is_spared, "{way}");
    }
}

#[test]
fn a_blank_state_that_was_passed_over_wakes_on_arriving_and_is_blank_again_when_sent_on() {
    let mut sky = Sky::new();
    let flock = sky.flock(Rule::new(Arrive::at(Place::Goal)));
    let boid = sky.boid(flock, Vec3::ZERO, Vec3::ZERO);
    let has_arrived = |sky: &Sky| sky.get::<RuleState<Arrive>>(boid).unwrap().get().has_arrived();
    for goal in [Vec3::X * 5.0, Vec3::Y * 5.0] {
        sky.entity_mut(boid).insert(Goal(goal));
        sky.run(10);
        assert!(!has_arrived(&sky));
        let mut reports = 0;
        for _ in 0..300 {
            sky.run(1);
            reports += sky.resource_mut::<Messages<Arrived>>().drain().count();
        }
        assert!(has_arrived(&sky) && reports == 1, "{reports}");
    }
}
