//! A program that was written against the release `cbc43a3`. It has to compile and pass for good, so
//! it is never edited: CI checks its checksum. A later release gets a file of its own.

use std::process::ExitCode;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use flockwork::prelude::*;
use flockwork::steering::*;
use flockwork::{
    BoidSettings, Checkpoint, Clock, Fault, FaultKind, IndexKind, RayBuffer, Readout, SenseSystems,
    SettingError, Simd, Stage, Threads, TickStats, check, state_hash, step,
};
use flockwork_scenario::*;
use glam::Vec3;

const DT: Duration = Duration::from_millis(20);

#[derive(Component, Clone)]
struct Scent(f32);

/// Follows the strongest scent, and counts the ticks in which it found one.
#[derive(Clone)]
struct Track;

impl Behavior for Track {
    const NAME: &str = "track";
    type State = u32;
}

impl NeighborBehavior for Track {
    type Accumulator = MaxBy<Vec3>;
    type Other = &'static Scent;

    fn execute(&self, pair: &Pair<Self::Other>, best: &mut MaxBy<Vec3>) {
        best.add(pair.other().0 * pair.closeness(), pair.direction());
    }

    fn finalize(&self, _: &BoidView, ticks: &mut u32, best: MaxBy<Vec3>) -> VelocityResult {
        let Some((_, way)) = best.best() else { return VelocityResult::NONE };
        *ticks += 1;
        VelocityResult::toward(way, 1.0).with_priority(priority::AVOIDANCE)
    }
}

/// Borrows the formula of a built-in behavior, and turns it around.
#[derive(Clone, Default)]
struct Shun(Cohesion);

impl Behavior for Shun {
    const NAME: &str = "shun";
    type State = <Cohesion as Behavior>::State;
}

impl NeighborBehavior for Shun {
    type Accumulator = <Cohesion as NeighborBehavior>::Accumulator;
    type Other = ();

    fn query(&self, boid: &BoidSettings) -> Perception {
        self.0.query(boid)
    }

    fn execute(&self, pair: &Pair, sum: &mut Self::Accumulator) {
        self.0.execute(pair, sum);
    }

    fn finalize(
        &self,
        boid: &BoidView,
        state: &mut Self::State,
        sum: Self::Accumulator,
    ) -> VelocityResult {
        let pull = self.0.finalize(boid, state, sum);
        VelocityResult::toward(-pull.direction(), pull.direction_desire())
    }
}

/// Stops when anything lies below.
#[derive(Clone)]
struct Perch;

impl Behavior for Perch {
    const NAME: &str = "perch";
    type State = ();
}

impl RayBehavior for Perch {
    type Hits = Option<f32>;
    type Misses = ();

    fn rays(&self, boid: &BoidView, rays: &mut Rays) {
        RayPattern::Down.cast(boid, 10.0, Layers::ALL, rays);
    }

    fn on_hit(&self, _: &BoidView, _: &Ray, hit: &Hit, height: &mut Option<f32>) {
        *height = Some(hit.distance());
    }

    fn finalize(&self, _: &BoidView, _: &mut (), height: Option<f32>, _: ()) -> VelocityResult {
        height.map_or(VelocityResult::NONE, |_| VelocityResult::velocity(Vec3::ZERO, 1.0))
    }
}

#[derive(Clone, serde::Deserialize, schemars::JsonSchema)]
struct Climb {
    speed: f32,
}

impl Behavior for Climb {
    const NAME: &str = "climb";
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("speed", self.speed)
    }
}

impl SimpleBehavior for Climb {
    fn steer(&self, boid: &BoidView, _: &mut ()) -> VelocityResult {
        VelocityResult::velocity(boid.space().up() * self.speed, 1.0)
    }
}

fn app() -> App {
    let settings = WorldSettings::default()
        .with_seed(7)
        .with_index(IndexKind::Grid)
        .with_threads(Threads::single())
        .with_simd(Simd::Portable);
    let mut app = App::new();
    app.add_plugins(FlockworkPlugin::new(settings));
    app
}

#[test]
fn a_game_adds_behaviors_of_its_own() {
    fn sea(mut rays: ResMut<RayBuffer>) {
        for cast in rays.iter_mut() {
            cast.report(Hit::new(cast.ray().origin().y, Vec3::Y));
        }
    }
    let mut app = app();
    app.add_neighbor_behavior::<Track>()
        .add_neighbor_behavior::<Shun>()
        .add_ray_behavior::<Perch>();
    app.add_systems(FixedUpdate, sea.in_set(SenseSystems::Answer));
    let world = app.world_mut();
    let hound = world.spawn((Boid, Rule::new(Track), Readout::default())).id();
    let fox = world.spawn((Unsteered, Scent(1.0), Position(Vec3::X * 4.0))).id();
    let hermit = world
        .spawn((Boid, Position(Vec3::X * 7.0), Rule::new(Shun::default()), Readout::default()))
        .id();
    let gull = world.spawn((Boid, Position(Vec3::new(50.0, 3.0, 0.0)), Rule::new(Perch))).id();
    step(world, DT);

    let wish = |boid| world.get::<Readout>(boid).unwrap().contributions()[0].clone();
    assert_eq!((wish(hound).behavior, wish(hound).neighbors), ("track", vec![fox]));
    assert!(wish(hound).result.direction().distance(Vec3::X) < 1e-5);
    assert!(wish(hermit).result.direction().distance(Vec3::X) < 1e-5);
    assert!((wish(hermit).result.direction_desire() - 0.64).abs() < 1e-5);
    assert_eq!(world.get::<RuleState<Track>>(hound).unwrap().get(), 1);
    assert_eq!(world.get::<DesiredVelocity>(gull).unwrap().0, Vec3::ZERO);
    assert_eq!(world.get::<Position>(fox).unwrap().0, Vec3::X * 4.0);
}

#[test]
fn a_game_runs_a_flock_and_saves_it() {
    let mut app = app();
    let world = app.world_mut();
    let floor = Shape::plane(Vec3::NEG_Y, Vec3::Y).unwrap();
    world.spawn(Obstacle::new(floor));
    let settings = (
        Perception::new(4.0).with_nearest(7).with_sees(Sees::Own),
        Motion::default().with_cruise_speed(3.0).with_speed_limit(SpeedLimit::Soft),
        Body::new(0.2).with_solid(true),
        Blend::custom(|boid, results| Blend::by_priority(results, boid.heading(), boid.settings())),
    );
    let sink = Rule::new(Seek::toward(Vec3::Y * -50.0)).with_weight(0.5);
    let flock = world.spawn((Flock::default(), classic_rules(), sink, settings)).id();
    world.spawn((RuleOf(flock), Rule::new(Wander::default())));
    world.spawn_batch((0..20).map(|n| (Boid, InFlock(flock), Position(Vec3::X * n as f32))));
    (0..50).for_each(|_| step(world, DT));

    let mut file = Vec::new();
    Checkpoint::of(world).unwrap().write(&mut file).unwrap();
    step(world, DT);
    let unbroken = state_hash(world);
    Checkpoint::read(&file[..]).unwrap().restore(world).unwrap();
    step(world, DT);
    assert_eq!((state_hash(world), world.resource::<Clock>().tick()), (unbroken, 51));
    assert!(world.query_filtered::<&Position, With<Boid>>().iter(world).all(|at| at.y > -0.81));
    let stats = world.resource::<TickStats>();
    assert!(stats.boids() == 20 && stats.duration(Stage::Steer) < Duration::MAX);
    let found = world.run_system_once(|boids: BoidFinder| boids.nearest(Vec3::ZERO, 3));
    assert_eq!(found.unwrap().len(), 3);

    world.entity_mut(flock).insert(Perception::new(-1.0));
    step(world, DT);
    let faults: Vec<Fault> = world.resource_mut::<Messages<Fault>>().drain().collect();
    assert!(
        matches!(&faults[..], [Fault { kind: FaultKind::Boid(error), .. }] if error.key() == "perception.range")
    );
}

#[test]
fn a_study_runs_records_resumes_and_sweeps() -> Result<(), Error> {
    let text = "
        [flocks.bubbles]
        spawn = { count = 30 }
        motion = { response_time = 0, max_acceleration = inf }
        climb = { speed = 1 }
    ";
    let options = Options::default().with_behaviors(Behaviors::default().with_simple::<Climb>());
    let mut scenario = Scenario::parse("bubbles.toml", text)?;
    scenario.set("world.ticks=5")?;
    assert_eq!(scenario.check(&options.behaviors)?.boids, 30);
    assert!(scenario.check(&Behaviors::default()).unwrap_err().is_bad_input());

    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| OutputFile::create(&folder.path().join(name));
    let lines =
        |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap().lines().count();
    let mut simulation = Simulation::new_with(&scenario, &options)?;
    let mut recorder = Recorder::new(file("rows.csv")?, &RecordSettings::default())?;
    simulation.set("flocks.bubbles.climb.speed=2")?;
    while simulation.tick() < simulation.planned_ticks() {
        simulation.step()?;
        recorder.record(&simulation.sample())?;
    }
    recorder.finish()?;
    assert_eq!(lines("rows.csv"), 1 + 5 * 30);
    assert!((simulation.sample().measure(&Metric::MeanSpeed).unwrap() - 2.0).abs() < 1e-5);

    simulation.save(file("saved")?)?;
    let resumed = Simulation::resume(folder.path().join("saved"), &options)?;
    assert_eq!(resumed.state_hash(), simulation.state_hash());

    let axes = vec![Axis::new("flocks.bubbles.climb.speed=1,2,3")?];
    let sweep =
        Sweep::new(&scenario, &SweepSettings::default().with_axes(axes).with_seeds(2), &options)?;
    let mut results = SweepResults::new(&sweep);
    results.run(&AtomicBool::new(false), |_| {})?;
    results.write(file("sweep.csv")?)?;
    assert_eq!(lines("sweep.csv"), 1 + 6);

    assert_eq!(Scenario::built_in(BuiltIn::ALL[0].name())?.name(), "flock");
    let _main: fn(Behaviors) -> ExitCode = flockwork_cli::main;
    Ok(())
}
