//! Looking into a running flock: queries, read-outs, diagnostics and reflection.

use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::system::RunSystemOnce;
use bevy_reflect::GetPath;
use flockwork::steering::VelocityResult;
use flockwork::{FlockworkDiagnosticsPlugin, IndexKind, Random, Readout, Stage, state_hash};

use crate::support::*;

#[derive(Component)]
struct Enemy;

#[test]
fn the_finder_agrees_with_brute_force_and_never_returns_the_dead() {
    for settings in
        [WorldSettings::default(), wrapped(20.0).with_index(IndexKind::Grid).with_space(Space::Xz)]
    {
        let (mut sky, WorldSettings { bounds, space, .. }) =
            (Sky::with(settings.clone()), settings);
        let flock = sky.flock(());
        let boids = sky.scatter(flock, 0..600, 12.0);
        let mut enemies: Vec<(Entity, Vec3)> =
            boids.iter().step_by(2).map(|&boid| (boid, sky.position(boid))).collect();
        sky.insert_batch(enemies.iter().map(|&(boid, _)| (boid, Enemy)).collect::<Vec<_>>());
        sky.run(1);
        for (dead, _) in enemies.drain(..100) {
            sky.despawn(dead);
        }
        // These take over the slots of the dead.
        sky.spawn_batch((0..100).map(|_| (Boid, Enemy)));

        for seed in 0..20 {
            let point = Random::keyed([seed, 1]).in_ball(Space::Xyz) * 30.0;
            let distance = |place: Vec3| bounds.offset(space, point, place).length();
            enemies.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
            let in_range = enemies.iter().filter(|enemy| distance(enemy.1) <= 9.0).count();
            let ask = move |finder: BoidFinder<With<Enemy>>| {
                [
                    finder.within(point, 9.0),
                    finder.nearest(point, 5),
                    finder.nearest(point, 0),
                    finder.within(Vec3::NAN, 9.0),
                ]
            };
            for (found, count) in sky.run_system_once(ask).unwrap().iter().zip([in_range, 5, 0, 0])
            {
                let expected = enemies[..count]
                    .iter()
                    .map(|&(boid, place)| (boid, bounds.offset(space, point, place)));
                assert!(found.iter().map(|found| (found.entity, found.offset)).eq(expected));
            }
        }
    }
}

#[test]
fn a_readout_matches_a_case_on_paper() {
    let mut sky = Sky::new();
    let wish = Rule::new(Manual::new(VelocityResult::toward(Vec3::Y, 0.75).with_priority(255)));
    let flock = sky.flock((
        wish,
        census().with_range(2.0),
        Rule::new(Seek::toward(Vec3::X * 9.0)).with_weight(0.5),
    ));
    let [boid, near, _] = [0.0, 1.0, 3.0].map(|z| sky.boid(flock, Vec3::Z * z, Vec3::X));
    sky.entity_mut(boid).insert(Readout::default());
    sky.run(1);
    let found = sky.get::<Readout>(boid).unwrap().contributions().iter();
    let found = found.map(|rule| {
        (
            rule.behavior,
            rule.result.direction_desire(),
            rule.direction_share,
            rule.range,
            &rule.neighbors[..],
        )
    });
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            ("census", 0.0, 0.0, Some(2.0), &[near][..]),
            ("manual", 0.75, 0.75, None, &[]),
            ("seek", 0.5, 0.25, None, &[])
        ]
    );
}

#[test]
fn readouts_blend_to_the_desired_velocity_and_change_nothing() {
    let [plain, watched] = [false, true].map(|is_watched| {
        let mut sky = Sky::new();
        let flock = sky.flock((classic_rules(), Rule::<Wander>::default()));
        let chosen: Vec<Entity> = sky
            .scatter(flock, 0..2000, 20.0)
            .into_iter()
            .step_by(97)
            .filter(|_| is_watched)
            .collect();
        sky.insert_batch(chosen.iter().map(|&boid| (boid, Readout::default())).collect::<Vec<_>>());
        sky.run(4);
        let headings: Vec<Vec3> = chosen.iter().map(|&boid| sky.heading(boid)).collect();
        sky.run(1);
        let settings = flockwork::BoidSettings::new(
            &Perception::default(),
            &Motion::default(),
            &Body::default(),
            &Default::default(),
            Space::Xyz,
            DT,
        );
        for (&boid, heading) in chosen.iter().zip(headings) {
            let results: Vec<_> = sky
                .get::<Readout>(boid)
                .unwrap()
                .contributions()
                .iter()
                .map(|rule| rule.result)
                .collect();
            assert_eq!(
                Blend::by_priority(&results, heading, settings.as_ref().unwrap()),
                sky.get::<DesiredVelocity>(boid).unwrap().0
            );
        }
        state_hash(&sky)
    });
    assert_eq!(plain, watched);
}

#[test]
fn diagnostics_have_one_measurement_for_each_frame_with_a_tick() {
    let mut sky = Sky::game(WorldSettings::default(), 10.0, 50.0);
    sky.0.add_plugins(FlockworkDiagnosticsPlugin::default());
    sky.spawn_batch([Boid; 7]);
    sky.play(21);
    let store = sky.resource::<DiagnosticsStore>();
    assert!(store.get(&FlockworkDiagnosticsPlugin::BOIDS).unwrap().values().eq(&[7.0; 4]));
    let stages = Stage::ALL.iter().map(|&stage| {
        store.get(&FlockworkDiagnosticsPlugin::stage(stage)).unwrap().value().unwrap()
    });
    assert_eq!(Some(stages.sum()), store.get(&FlockworkDiagnosticsPlugin::TICK).unwrap().value());
}

#[test]
fn an_inspector_can_reach_the_settings() {
    let mut sky = Sky::new();
    let flock = sky.flock((Motion::default(), Rule::new(Seek::toward(Vec3::X))));
    let registry = sky.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    for (name, path) in [
        ("Motion", "min_speed"),
        ("Rule<Seek>", "weight"),
        ("Rule<Seek>", "behavior.target.0[0].place.0.y"),
    ] {
        let access =
            registry.get_with_short_type_path(name).unwrap().data::<ReflectComponent>().unwrap();
        *access.reflect_mut(sky.entity_mut(flock)).unwrap().path_mut::<f32>(path).unwrap() = 3.0;
    }
    assert_eq!(sky.get::<Motion>(flock).unwrap().min_speed, 3.0);
    assert_eq!(
        sky.get(flock),
        Some(&Rule::new(Seek::toward(Vec3::new(1.0, 3.0, 0.0))).with_weight(3.0))
    );
    assert!(
        registry
            .get_with_short_type_path("WorldSettings")
            .unwrap()
            .data::<ReflectResource>()
            .is_some()
    );
}
