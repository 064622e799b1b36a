//! Scenario files in a folder, loaded by a headless game.

use std::fs;
use std::time::{Duration, Instant};

use bevy::asset::AssetLoadFailedEvent;
use bevy::asset::processor::{AssetProcessor, FileTransactionLogFactory};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use flockwork::prelude::*;
use flockwork::{Checkpoint, Clock, state_hash};
use flockwork_assets::*;
use flockwork_scenario::Simulation;
use tempfile::TempDir;

const LEVEL: &str = "
[world]
space = 'xz'
seed = 4

[flocks.ants]
spawn = [{ count = 30, center = [-6, 0], radius = 4 }, { file = 'more/ants.csv' }]
solid = true
cohesion = { weight = 0.25 }
wander = { weight = 0.3 }
seek = { target = 'food' }

[paths.beat]
points = [[0, 5], [9, 5]]

[targets]
food = { keyframes = [{ at = 0, position = [8, 0] }, { at = 2, position = [8, 6] }] }

[obstacles]
rock = { shape = 'mesh', file = '../rock.obj' }
gate = { shape = 'box', min = [-3, -4], max = [-2.5, 4], position = [0, 0] }

[[events]]
at = 0.3
over = 0.6
ramp = { flocks.ants.wander.weight = 2, obstacles.gate.position = [-1, 3] }

[[events]]
at = 0.2
every = 0.4
spawn = { flock = 'ants', count = 3, center = [0, -9], radius = 1 }
despawn = { flock = 'ants', count = 1 }
";
const ROCK: &str = "v 0 -1 0\nv 3 -1 0\nv 0 -1 3\nv 1 2 1\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n";
const TICK: Duration = Duration::from_millis(20);

/// What the asset server has logged about files that did not load.
#[derive(Resource, Default)]
struct Failures(Vec<String>);

fn note_failures(
    mut events: MessageReader<AssetLoadFailedEvent<ScenarioAsset>>,
    mut failures: ResMut<Failures>,
) {
    failures.0.extend(events.read().map(|event| event.error.to_string()));
}

struct Game {
    app: App,
    folder: TempDir,
    _processed: TempDir,
    root: Entity,
}

impl Game {
    fn loading(level: &str, root: impl FnOnce(ScenarioRoot, &mut World) -> ScenarioRoot) -> Self {
        Self::loading_in(AssetMode::Unprocessed, level, root)
    }

    fn loading_in(
        mode: AssetMode,
        level: &str,
        root: impl FnOnce(ScenarioRoot, &mut World) -> ScenarioRoot,
    ) -> Self {
        let (folder, processed) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        fs::create_dir_all(folder.path().join("levels/more")).unwrap();
        for (name, text) in [
            ("levels/a.toml", level),
            ("rock.obj", ROCK),
            ("levels/more/ants.csv", "x,z\n5,5\n6,5\n"),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let file_path = folder.path().to_str().unwrap().to_owned();
        let assets = AssetPlugin {
            file_path,
            processed_file_path: processed.path().to_str().unwrap().to_owned(),
            watch_for_changes_override: Some(true),
            use_asset_processor_override: Some(true),
            mode,
            ..default()
        };
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            assets,
            FlockworkPlugin::default(),
            ScenarioPlugin::default(),
        ))
        .insert_resource(Time::<Fixed>::from_duration(TICK))
        .init_resource::<Failures>()
        .add_systems(Update, note_failures);
        if let Some(processor) = app.world().get_resource::<AssetProcessor>() {
            let log_path = processed.path().join("log");
            processor
                .data()
                .set_log_factory(Box::new(FileTransactionLogFactory { file_path: log_path }))
                .unwrap();
        }
        let handle = app.world().resource::<AssetServer>().load("levels/a.toml");
        let root = root(ScenarioRoot::new(handle), app.world_mut());
        let mut game = Self { root: Entity::PLACEHOLDER, app, folder, _processed: processed };
        // The clock has run for a while in the menu.
        game.run(5);
        game.root = game.spawn(root).id();
        game
    }

    fn with(root: impl FnOnce(ScenarioRoot, &mut World) -> ScenarioRoot) -> Self {
        let mut game = Self::loading(LEVEL, root);
        game.headless().unwrap();
        game.wait(|game| game.get::<ScenarioInstance>(game.root).map(drop));
        game
    }

    fn new() -> Self {
        Self::with(|root, _| root)
    }

    /// Runs frames without ticks until there is an answer.
    #[track_caller]
    fn wait<T>(&mut self, answer: impl Fn(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        loop {
            self.app.update();
            if let Some(answer) = answer(self) {
                return answer;
            }
            assert!(start.elapsed().as_secs() < 60, "nothing has happened");
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn run(&mut self, ticks: u64) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(
            self.resource::<Time<Fixed>>().timestep(),
        ));
        let end = self.resource::<Clock>().tick() + ticks;
        while self.resource::<Clock>().tick() < end {
            self.app.update();
        }
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn failure(&mut self) -> String {
        self.wait(|game| game.resource_mut::<Failures>().0.pop())
    }

    fn names(&self) -> &ScenarioInstance {
        self.get(self.root).unwrap()
    }

    fn cohesion(&self) -> f32 {
        self.get::<Rule<Cohesion>>(self.names().flock("ants").unwrap()).unwrap().weight
    }

    fn count<C: Component>(&mut self) -> usize {
        self.query::<&C>().iter(self).count()
    }

    /// The scenario as the command line runs it.
    fn headless(&self) -> Result<Simulation, flockwork_loader::Error> {
        Simulation::new(&flockwork_scenario::open(
            self.folder.path().join("levels/a.toml").to_str().unwrap(),
        )?)
    }
}

impl std::ops::Deref for Game {
    type Target = World;
    fn deref(&self) -> &World {
        self.app.world()
    }
}

impl std::ops::DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }
}

#[test]
fn a_game_that_dresses_its_boids_keeps_to_the_hashes_of_a_headless_run() {
    let mut game = Game::with(|root, world| {
        world.add_observer(
            |boid: On<Add, Boid>,
             flocks: Query<&InFlock>,
             names: Query<&Name>,
             mut commands: Commands| {
                assert_eq!(names.get(flocks.get(boid.entity).unwrap().0).unwrap().as_str(), "ants");
                commands.entity(boid.entity).insert(Transform::default());
            },
        );
        root
    });
    let mut headless = game.headless().unwrap();
    for tick in 0..80 {
        assert_eq!(state_hash(&game), headless.state_hash(), "tick {tick}");
        headless.step().unwrap();
        game.run(1);
    }
    assert_eq!((game.count::<Boid>(), game.count::<Transform>()), (40, 40));
}

#[test]
fn saving_the_file_changes_the_running_flock_and_a_mistake_changes_nothing() {
    let mut game = Game::new();
    game.run(25);
    let (hash, rock) = (state_hash(&game), game.names().obstacle("rock").unwrap());
    game.get_mut::<Obstacle>(rock).unwrap().solid = false;
    game.save("levels/a.toml", &LEVEL.replace("weight = 0.25", "weight = 0.75"));
    game.wait(|game| (game.cohesion() == 0.75).then_some(()));
    assert!(state_hash(&game) == hash && !game.get::<Obstacle>(rock).unwrap().solid);

    game.save(
        "levels/a.toml",
        &LEVEL.replace("cohesion = { weight = 0.25", "cohesion = { wieght = 0.5"),
    );
    let (logged, error) = (game.failure(), game.headless().err().unwrap());
    let from_line = error.to_string().split_once("a.toml").unwrap().1.to_owned();
    assert!(
        logged.contains(&format!("levels/a.toml{from_line}"))
            && logged.contains("did you mean `weight`?"),
        "{logged}"
    );
    assert_eq!((game.cohesion(), state_hash(&game)), (0.75, hash));

    let bees = "[flocks.bees]\nspawn = { count = 7, radius = 2 }\n[paths.";
    game.save("levels/a.toml", &LEVEL.replace("[paths.beat]", &format!("{bees}other]")));
    game.wait(|game| game.names().flock("bees"));
    assert_eq!((game.cohesion(), game.count::<Boid>(), game.count::<Path>()), (0.25, 34 + 7, 1));
    game.save("levels/a.toml", LEVEL);
    game.wait(|game| game.names().path("beat"));
    assert_eq!(state_hash(&game), hash);
}

#[test]
fn saving_a_file_that_it_names_changes_it_too() {
    let mut game = Game::new();
    let rock = game.names().obstacle("rock").unwrap();
    let reach = |game: &Game| {
        let triangles = game.get::<Obstacle>(rock).unwrap().triangles(Vec3::ZERO, 0.0);
        triangles.as_flattened().iter().map(|corner| corner.x).fold(0.0, f32::max)
    };
    assert_eq!(reach(&game), 3.0);
    game.save("rock.obj", &ROCK.replace("v 3 -1 0", "v 5 -1 0"));
    game.wait(|game| (reach(game) == 5.0).then_some(()));
}

#[test]
fn a_file_that_is_missing_or_outside_the_assets_is_named() {
    for (name, words) in
        [("gone.obj", "gone.obj"), ("../../rock.obj", "inside the folder of assets")]
    {
        let mut game = Game::loading(&LEVEL.replace("../rock.obj", name), |root, _| root);
        let logged = game.failure();
        assert!(logged.contains(words) && game.count::<Flock>() == 0, "{logged}");
    }
}

#[test]
fn a_bound_target_is_the_games_and_outlives_the_scenario() {
    let mut game = Game::with(|root, world| {
        root.with_target("food", world.spawn(Transform::from_xyz(-30.0, 0.0, 0.0)).id())
    });
    let (root, ants, player) =
        (game.root, game.names().flock("ants").unwrap(), game.names().target("food").unwrap());
    game.run(100);
    assert_eq!(game.get::<Position>(player).unwrap().0, Vec3::X * -30.0);
    assert!(game.query::<(&Boid, &Position)>().iter(&game).filter(|it| it.1.x < -8.0).count() > 20);

    let second = game.spawn(Position(Vec3::X)).id();
    game.get_mut::<ScenarioRoot>(root).unwrap().set_target("food", second);
    game.run(1);
    assert_eq!(game.get::<Rule<Seek>>(ants).unwrap().behavior, Seek::toward(second));

    game.spawn((Boid, InFlock(ants)));
    game.despawn(root);
    assert_eq!((game.count::<Boid>(), game.count::<Name>(), game.count::<Position>()), (0, 0, 2));
}

#[test]
fn a_game_may_take_the_level_without_boids_or_the_flocks_alone() {
    for (is_alone, obstacles, space) in [(false, 2, Space::Xz), (true, 0, Space::Xyz)] {
        let mut game = Game::with(|root, world| {
            world.add_observer(
                |ready: On<ScenarioReady>,
                 roots: Query<&ScenarioInstance>,
                 mut commands: Commands| {
                    commands.spawn((
                        Boid,
                        InFlock(roots.get(ready.entity).unwrap().flock("ants").unwrap()),
                    ));
                },
            );
            if is_alone { root.flocks_only() } else { root.without_boids() }
        });
        game.run(60);
        assert_eq!(
            (game.count::<Boid>(), game.count::<Obstacle>(), game.cohesion()),
            (1, obstacles, 0.25)
        );
        assert_eq!(
            (game.resource::<WorldSettings>().space, game.names().obstacle("gate").is_none()),
            (space, is_alone)
        );
    }
}

#[test]
fn events_go_back_and_forward_with_a_checkpoint() {
    let mut game = Game::new();
    let mut checkpoints = Vec::new();
    for _ in 0..6 {
        checkpoints.push(Checkpoint::of(&game).unwrap());
        game.run(10);
    }
    let (hash, mut fresh) = (state_hash(&game), Game::new());
    for checkpoint in &checkpoints {
        for game in [&mut game, &mut fresh] {
            checkpoint.restore(game).unwrap();
            game.run(60 - checkpoint.clock().tick());
            assert_eq!(state_hash(game), hash, "from {:?}", checkpoint.clock());
        }
    }
}

#[test]
fn events_keep_their_times_in_a_game_with_shorter_ticks() {
    let mut game = Game::new();
    game.insert_resource(Time::<Fixed>::from_hz(200.0));
    game.run(36);
    assert_eq!(game.count::<Boid>(), 32);
    game.run(5);
    assert_eq!(game.count::<Boid>(), 34);
}

#[test]
fn a_mesh_of_bevys_is_solid_inside() {
    for mesh in [
        Mesh::from(Cuboid::from_length(4.0)),
        Sphere::new(2.0).into(),
        Sphere::new(2.0).mesh().uv(16, 9),
        Cylinder::new(2.0, 4.0).into(),
    ] {
        let mut app = App::new();
        let world = app.add_plugins(FlockworkPlugin::default()).world_mut();
        world.spawn(obstacle_from_mesh(&mesh).unwrap());
        let boid = world.spawn((Boid, Position(Vec3::new(0.5, 0.1, 0.2)))).id();
        flockwork::step(world, TICK);
        assert!(
            (2.0..2.6).contains(&world.get::<Position>(boid).unwrap().length()),
            "{:?}",
            world.get::<Position>(boid)
        );
    }
    let lines = Mesh::from(Segment3d::new(Vec3::ZERO, Vec3::X));
    assert_eq!(obstacle_from_mesh(&lines).unwrap_err().key(), "mesh");
}

#[test]
fn a_player_that_a_checkpoint_brings_back_stays_bound_and_a_restart_repeats_the_level() {
    let mut game = Game::with(|root, world| {
        root.with_target("food", world.spawn((Unsteered, Transform::from_xyz(9.0, 0.0, 0.0))).id())
    });
    let (ants, player) =
        (game.names().flock("ants").unwrap(), game.names().target("food").unwrap());
    let (start, old, root) =
        (state_hash(&game), game.root, game.get::<ScenarioRoot>(game.root).unwrap().clone());
    game.despawn(old);
    game.root = game.spawn(root).id();
    game.wait(|game| game.get::<ScenarioInstance>(game.root).map(drop));
    assert!(state_hash(&game) == start && game.get_entity(ants).is_err());

    game.run(5);
    let checkpoint = Checkpoint::of(&game).unwrap();
    game.despawn(player);
    game.run(5);
    let [player, _ant] = checkpoint.restore(&mut game).unwrap()[..] else {
        panic!("the player has died, and the event at 0.2 s has taken one ant")
    };
    game.run(30);
    game.save("levels/a.toml", &LEVEL.replace("weight = 0.25", "weight = 0.75"));
    game.wait(|game| (game.cohesion() == 0.75).then_some(()));
    assert_eq!(
        game.get::<Rule<Seek>>(game.names().flock("ants").unwrap()).unwrap().behavior,
        Seek::toward(player)
    );
    assert_eq!(game.get::<Transform>(player).unwrap().translation.x, 9.0);
}

#[test]
fn events_count_from_the_start_that_a_saved_game_gives() {
    let counts = [Game::new(), Game::with(|root, _| root.starting_at(100.0))].map(|mut game| {
        game.run(40);
        let start = game.get::<ScenarioInstance>(game.root).unwrap().start();
        let world = game.app.world_mut();
        (start, world.query::<&Boid>().iter(world).count())
    });
    assert_eq!(counts, [(0.0, 36), (100.0, 32)]);
}

#[test]
fn a_level_and_its_files_load_through_the_asset_processor() {
    let mut game = Game::loading_in(AssetMode::Processed, LEVEL, |root, _| root);
    game.wait(|game| {
        assert!(game.resource::<Failures>().0.is_empty(), "{:?}", game.resource::<Failures>().0);
        game.get::<ScenarioInstance>(game.root)?.obstacle("rock")
    });
}

#[test]
fn a_level_loads_once_the_file_that_it_failed_on_is_repaired() {
    let mut game = Game::loading(&LEVEL.replace("../rock.obj", "../late.obj"), |root, _| root);
    let late = game.folder.path().join("late.obj");
    let failed_with = |part: &'static str| {
        move |game: &mut Game| {
            game.resource::<Failures>().0.iter().find(|it| it.contains(part)).map(drop)
        }
    };
    game.wait(failed_with("there is no such file"));
    fs::write(&late, "v 0 0 0\nf 1 2 3\n").unwrap();
    game.wait(failed_with("names vertex 2"));
    fs::write(&late, ROCK).unwrap();
    game.wait(|game| game.get::<ScenarioInstance>(game.root)?.obstacle("rock"));
}

#[test]
fn a_file_that_cannot_be_read_is_not_called_missing() {
    // Root may read any file, but nobody can read a folder as one.
    let mut game = Game::loading(&LEVEL.replace("../rock.obj", "more"), |root, _| root);
    let message = game.wait(|game| game.resource::<Failures>().0.first().cloned());
    assert!(message.contains("directory") && !message.contains("no such file"), "{message}");
}

#[test]
fn a_flat_shaded_mesh_makes_the_same_obstacle_as_a_smooth_one() {
    let smooth = Mesh::from(Cuboid::new(2.0, 1.0, 3.0));
    let flat = smooth.clone().with_duplicated_vertices().with_computed_flat_normals();
    assert!(flat.indices().is_none());
    let [smooth, flat] =
        [smooth, flat].map(|mesh| obstacle_from_mesh(&mesh).unwrap().triangles(Vec3::ZERO, 0.0));
    assert!(smooth.len() == 12 && smooth == flat);
}
