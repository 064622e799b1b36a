//! Fliers that navigate, against routes that are worked out here.

use crate::support::*;

const RADIUS: f32 = 0.25;
const TARGET: Vec3 = Vec3::new(52.0, 2.0, 3.0);
/// The least and the greatest corner of each window, in walls that are 0.5 thick.
const WINDOWS: [[Vec3; 2]; 2] = [
    [Vec3::new(20.0, 6.0, 2.0), Vec3::new(20.5, 9.0, 5.0)],
    [Vec3::new(40.0, 1.0, 15.0), Vec3::new(40.5, 4.0, 18.0)],
];

/// The boxes around three rooms in a row, which are 20 wide and 10 high.
fn walls() -> Vec<[Vec3; 2]> {
    let (low, high) = (Vec3::splat(-1.0), Vec3::new(61.0, 11.0, 21.0));
    let shell = Vec3::AXES.into_iter().flat_map(|axis| {
        let (across, along) = (Vec3::ONE - axis, axis);
        [[low, high * across + (low + 1.0) * along], [low * across + (high - 1.0) * along, high]]
    });
    let inner = WINDOWS.into_iter().flat_map(|[min, max]| {
        let (low, high) = (low.with_x(min.x), high.with_x(max.x));
        [
            [low, high.with_y(min.y)],
            [low.with_y(max.y), high],
            [low, high.with_z(min.z)],
            [low.with_z(max.z), high],
        ]
    });
    shell.chain(inner).collect()
}

fn rooms(count: u32, keys: &str) -> Simulation {
    let boxes = walls().into_iter().enumerate().map(|(number, [min, max])| {
        format!("obstacles.wall{number} = {{ shape = 'box', min = {min}, max = {max} }}\n")
    });
    start(&format!(
        "{}targets.goal.position = {TARGET}
        [flocks.drones]
        spawn = {{ count = {count}, min = [2.5, 2.5, 2.5], max = [15, 7.5, 17.5] }}
        radius = {RADIUS}
        navigate.target = 'goal'
        {keys}",
        String::from_iter(boxes)
    ))
}

/// The length of a string from `start` to the target, pulled tight through both mouths of each window. The problem is
/// convex, so each bend can slide in turn.
fn shortest(start: Vec3) -> f32 {
    let inset = Vec3::new(0.0, RADIUS, RADIUS);
    let mouths = WINDOWS.map(|[min, max]| {
        [min.x, max.x].map(|x| [(min + inset).with_x(x), (max - inset).with_x(x)])
    });
    let mouths = mouths.as_flattened();
    let mut string =
        Vec::from_iter([start].into_iter().chain(mouths.iter().map(|it| it[0])).chain([TARGET]));
    for bend in (1..=4).cycle().take(2000) {
        let (before, after, [min, max]) = (string[bend - 1], string[bend + 1], mouths[bend - 1]);
        let [near, far] = [before, after].map(|it| it.distance(string[bend]));
        string[bend] = before.lerp(after, near / (near + far)).clamp(min, max);
    }
    string.windows(2).map(|it| it[0].distance(it[1])).sum()
}

/// Flies until all have arrived, and returns how far each has flown over its shortest way. None may touch a wall.
fn detours(mut simulation: Simulation, within: f32) -> Vec<f32> {
    let (first, walls) = (simulation.sample(), walls());
    let mut flights = Vec::from_iter(first.boids().iter().map(|it| (it.position, 0.0, false)));
    while !flights.iter().all(|it| it.2) {
        assert!(simulation.tick() < 3000, "{} are left", flights.iter().filter(|it| !it.2).count());
        for (boid, (last, flown, has_arrived)) in
            run(&mut simulation, 1).boids().iter().zip(&mut flights)
        {
            let at = boid.position;
            let gap = walls
                .iter()
                .map(|&[min, max]| at.distance(at.clamp(min, max)))
                .fold(f32::MAX, f32::min);
            assert!(gap > 1.01 * RADIUS, "{at} touches in tick {}", simulation.tick());
            if !*has_arrived {
                *has_arrived = at.distance(TARGET) < within;
                *flown += at.distance(*last) + if *has_arrived { at.distance(TARGET) } else { 0.0 };
                *last = at;
            }
        }
    }
    first.boids().iter().zip(flights).map(|(boid, it)| it.1 / shortest(boid.position)).collect()
}

#[test]
fn five_hundred_drones_cross_three_rooms_by_short_ways_and_touch_no_wall() {
    let detours = detours(rooms(500, ""), 0.1);
    let [least, most] =
        [f32::min, f32::max].map(|pick| detours.iter().copied().reduce(pick).unwrap());
    println!("{least} to {most} of the shortest way");
    assert!(least > 0.99 && most < 1.1, "{least} to {most}");
}

#[test]
fn drones_that_keep_apart_get_through_too() {
    let most = detours(rooms(60, "separation.range = 1"), 4.0).into_iter().fold(0.0, f32::max);
    assert!(most < 1.25, "{most}");
}

/// A bird cannot hug a corner as a drone does, and may brush it.
#[test]
fn birds_get_through_and_land() {
    assert_eq!(run(&mut rooms(60, "fly = {}"), 1500).measure(&Metric::Arrived), Some(1.0));
}

#[test]
#[ignore = "slow, so CI runs it"]
fn a_window_that_closes_cuts_them_off_until_it_opens() {
    let pane = "[obstacles.pane]\nshape = 'box'\nmin = [40, 0, 14]\nmax = [40.5, 5, 19]";
    let mut simulation = rooms(5, pane);
    assert_eq!(simulation.route(Vec3::splat(5.0), TARGET, None).unwrap(), None);
    assert_eq!(run(&mut simulation, 100).measure(&Metric::Unreachable), Some(1.0));
    simulation.set("obstacles.pane.solid=false").unwrap();
    let route = simulation.route(Vec3::splat(5.0), TARGET, None).unwrap().unwrap();
    assert!((1.0..1.1).contains(&(route.length / shortest(Vec3::splat(5.0)))), "{route:?}");
    assert_eq!(run(&mut simulation, 1200).measure(&Metric::Arrived), Some(1.0));
}

#[test]
fn routes_repeat_on_any_threads_and_from_a_checkpoint() {
    assert_repeats(|| rooms(1500, "separation.range = 0.6"), 20);
}
