use crate::support::*;

fn measure(world: &str, rows: &str) -> Vec<Option<f64>> {
    let text = format!("world = {{ space = 'xy', {world} }}\nflocks.a.spawn.file = 'a.csv'");
    let sample =
        start_with(text, &[("a.csv", format!("x,y,vx,vy\n{rows}").as_bytes())]).unwrap().sample();
    Metric::STANDARD
        .iter()
        .map(|metric| sample.measure(metric).map(|value| (value * 1e4).round() / 1e4))
        .collect()
}

#[test]
fn a_mill_matches_the_case_on_paper_also_across_a_seam() {
    // Count, mean speed, polarization, angular momentum, nearest distance (2√2), clusters.
    let expected = [4.0, 2.5, 0.0, 1.0, (8_f64.sqrt() * 1e4).round() / 1e4, 1.0].map(Some);
    assert_eq!(measure("", "2,0,0,1\n0,2,-2,0\n-2,0,0,-3\n0,-2,4,0"), expected);
    let wrapped = "bounds = { kind = 'wrap', min = [0, 0], max = [100, 100] }";
    assert_eq!(measure(wrapped, "2,1,0,1\n0,3,-2,0\n98,1,0,-3\n0,99,4,0"), expected);
}

#[test]
fn a_line_with_a_gap_matches_the_case_on_paper() {
    assert_eq!(
        measure("", "0,0,1,0\n5,0,1,0\n10,0,1,0\n16,0,-1,0"),
        [4.0, 1.0, 0.5, 0.0, 5.25, 2.0].map(Some)
    );
}

#[test]
fn too_few_boids_give_no_value_rather_than_nan() {
    assert_eq!(measure("", ""), [Some(0.0), None, None, None, None, Some(0.0)]);
    assert_eq!(
        measure("", "1,1,3,4"),
        [Some(1.0), Some(5.0), Some(1.0), Some(0.0), None, Some(1.0)]
    );
}

#[test]
fn clusters_agree_with_a_flood_fill() {
    for seed in 0..10 {
        let spawn =
            "{ count = 600, density = 0.004, clumps = { count = 9, share = 0.5, density = 3000 } }";
        let sample = start(&format!("world.seed = {seed}\nflocks.a.spawn = {spawn}")).sample();
        let mut unseen: Vec<Vec3> = sample.boids().iter().map(|boid| boid.position).collect();
        let mut count = 0.0;
        while let Some(first) = unseen.pop() {
            let mut open = vec![first];
            while let Some(at) = open.pop() {
                open.extend(unseen.extract_if(.., |other| other.distance(at) <= 5.0));
            }
            count += 1.0;
        }
        assert_eq!(sample.measure(&Metric::Clusters), Some(count));
    }
}

/// A pair of `a` with a `b` between them and another far off, around the point (`x`, 50).
fn scene(x: f32) -> Simulation {
    let rows = [
        ("a", -1.0, 0.0, "1,0"),
        ("a", 3.0, 0.0, "3,4"),
        ("b", 0.0, 0.0, "0,1"),
        ("b", 3.0, 8.0, "0,1"),
    ];
    let rows = rows
        .map(|(flock, dx, dy, velocity)| format!("{flock},{},{},{velocity}\n", x + dx, 50.0 + dy));
    let text = format!(
        "world = {{ space = 'xy', bounds = {{ kind = 'wrap', min = [0, 0], max = [100, 100] }} }}
         flocks.a = {{ spawn.file = 'a.csv', radius = 1.5 }}
         flocks.b.radius = 0.5
         targets.t.position = [{x}, 47]
         paths.p.points = [[{0}, 54], [{x}, 54]]
         obstacles.o = {{ shape = 'sphere', center = [{1}, 47.5], radius = 1 }}",
        x - 9.0,
        x + 3.0
    );
    start_with(text, &[("a.csv", format!("flock,x,y,vx,vy\n{}", rows.concat()).as_bytes())])
        .unwrap()
}

#[test]
fn the_other_metrics_match_a_case_on_paper_also_across_a_seam() {
    // From the target, the two of `a` lie at (-1, 3) and (3, 3).
    let between = (1_f64 / 3.0).atan().to_degrees() + 45.0;
    let expected = [
        ("spread", 2.0),
        ("neighbor_alignment", 0.6),
        ("segregation", 0.0),
        ("overlap", (0.5 + 0.0) / 2.0),
        ("touching", 0.5),
        ("target_distance:t", (10_f64.sqrt() + 18_f64.sqrt()) / 2.0),
        ("nearest_to_target:t", 10_f64.sqrt()),
        ("target_distance:b", 2.0),
        ("target_distance:a", 4.0),
        ("enclosure:t", between / 360.0),
        ("path_distance:p", (4.0 + 5.0) / 2.0),
    ];
    for simulation in [scene(50.0), scene(0.5)] {
        let sample = simulation.sample();
        for (name, value) in expected {
            let found = sample.of_flock("a").measure(&simulation.metric(name).unwrap()).unwrap();
            assert!((found - value).abs() < 1e-5, "{name}: {found}");
        }
    }
}

#[test]
fn flocks_that_keep_apart_are_segregated() {
    let apart = "flocks.a.spawn = { count = 9, radius = 1 }
                 flocks.b.spawn = [{ count = 2, center = [9, 0, 0], radius = 1 }, { count = 1, radius = 0, center = [-9, 0, 0] }]";
    assert_eq!(start(apart).sample().measure(&Metric::Segregation), Some(11.0 / 12.0));
}

#[test]
fn the_table_has_a_row_for_each_flock() {
    let metrics = [Metric::Count, Metric::MeanSpeed, Metric::NearestNeighborDistance];
    let mut simulation = start(
        "world.dt = 0.5\nflocks.'=b'.spawn.count = 0\nflocks.a.spawn = { count = 1, velocity = [5, 0, 0] }",
    );
    let table = written("m.csv", |file| {
        let mut table = MetricsWriter::new(file, &metrics)?;
        table.record(&run(&mut simulation, 3))?;
        table.finish()
    });
    assert_eq!(
        String::from_utf8(table).unwrap(),
        "tick,time,flock,count,mean_speed,nearest_neighbor_distance\n3,1.5,'=b,0,,\n3,1.5,a,1,5,\n"
    );
}

#[test]
fn a_distance_that_overflows_has_no_value() {
    let mut simulation = start("flocks.a.spawn.count = 3");
    let world = simulation.app_mut().world_mut();
    world.query::<&mut flockwork::Position>().iter_mut(world).next().unwrap().x = 1e30;
    let sample = resume(&saved(&simulation)).unwrap().sample();
    assert_eq!(sample.measure(&Metric::NearestNeighborDistance), None);
    assert_eq!(sample.measure(&Metric::Clusters).map(|count| count >= 2.0), Some(true));
}

/// A wrapped world whose side is [`SIDE`].
const WRAP: &str = "bounds = { kind = 'wrap', min = [-10, -10, -10], max = [10, 10, 10] }";
const SIDE: f32 = 20.0;

fn shortest(offset: Vec3, is_wrapped: bool) -> Vec3 {
    if is_wrapped { offset - SIDE * (offset / SIDE).round() } else { offset }
}

#[track_caller]
fn assert_mean(found: Option<f64>, values: impl Iterator<Item = f32>) {
    let values: Vec<f64> = values.map(f64::from).collect();
    let expected = values.iter().sum::<f64>() / values.len() as f64;
    assert!((found.unwrap() - expected).abs() < 1e-5, "{found:?} is not {expected}");
}

#[test]
fn overlap_and_segregation_of_each_flock_agree_with_brute_force() {
    for (radii, extent, is_wrapped) in [
        ([0.5; 5], 10, true),
        ([0.1, 0.5, 0.6, 0.95, 3.0], 10, true),
        ([0.1, 0.5, 0.6, 0.95, 3.0], 1, false),
        ([0.51, 0.99, 0.6, 0.8, 0.7], 6, false),
    ] {
        let flocks = radii.iter().enumerate().map(|(number, radius)| {
            format!("flocks.f{number} = {{ radius = {radius}, spawn = {{ count = 80, radius = {extent} }} }}\n")
        });
        let world = if is_wrapped { WRAP } else { "" };
        let sample =
            start(&format!("world = {{ {world} }}\n{}", String::from_iter(flocks))).sample();
        let others = |boid: &BoidRecord| {
            let (id, position) = (boid.id, boid.position);
            let others = sample.boids().iter().filter(move |other| other.id != id);
            others.map(move |other| {
                (other.flock, shortest(other.position - position, is_wrapped).length())
            })
        };
        for part in sample.flock_names().map(|name| sample.of_flock(name)).chain([sample.clone()]) {
            let overlaps = part.boids().iter().map(|boid| {
                let each = others(boid)
                    .map(|(flock, distance)| 1.0 - distance / (radii[flock] + radii[boid.flock]));
                each.fold(0.0, f32::max)
            });
            assert_mean(part.measure(&Metric::Overlap), overlaps);
            let is_beside_its_own = part.boids().iter().map(|boid| {
                f32::from(others(boid).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0 == boid.flock)
            });
            assert_mean(part.measure(&Metric::Segregation), is_beside_its_own);
        }
        assert_eq!(sample.of_flock("f1").of_flock("f1").boids().len(), 80);
        assert!(sample.of_flock("f1").of_flock("f2").boids().is_empty());
    }
}

#[test]
fn the_distance_to_a_long_path_agrees_with_brute_force() {
    let shapes: [fn(f32) -> Vec3; 3] = [
        |t| Vec3::new(9.0 * (t / 50.0).cos(), 9.0 * (t / 50.0).sin(), 0.0),
        |t| Vec3::new(t / 10.0 - 15.0, t / 13.0 - 9.0, t / 40.0),
        |t| 9.0 * Vec3::new((t / 3.0).sin(), (t / 7.0).cos(), (t / 11.0).sin()),
    ];
    for (shape, is_wrapped) in shapes.into_iter().flat_map(|shape| [(shape, false), (shape, true)])
    {
        let points: Vec<Vec3> = (0..300).map(|number| shape(number as f32)).collect();
        let sample = start(&format!(
            "world = {{ {} }}\nflocks.a.spawn = {{ count = 200, radius = 12 }}\npaths.p.points = {:?}",
            if is_wrapped { WRAP } else { "" },
            Vec::from_iter(points.iter().map(Vec3::to_array)),
        ))
        .sample();
        let distances = sample.boids().iter().map(|boid| {
            let each = points.array_windows().map(|&[start, end]| {
                let middle = start.midpoint(end);
                let offset = middle + shortest(boid.position - middle, is_wrapped) - start;
                let share = offset.dot(end - start) / start.distance_squared(end);
                offset.distance((end - start) * share.clamp(0.0, 1.0))
            });
            each.fold(f32::INFINITY, f32::min)
        });
        assert_mean(sample.measure(&Metric::PathDistance("p".into())), distances);
    }
}
