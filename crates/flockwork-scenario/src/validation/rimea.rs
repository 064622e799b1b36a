//! The tests of the RiMEA guideline for microscopic evacuation analysis, by the numbers of its version 3. Where it asks for a
//! picture or a description, the figure that stands for that is ours.

use flockwork_loader::Error;

use super::check::Check;
use super::lab::{Case, End, Lab, Trace, least_fall};
use super::levels::{STEP, area, block, line, people, removal_outside, ring, stairs, stream, wall};
use crate::metrics::Metric;

/// These crowds are large, so their ticks are longer than the default.
const PLANE: &str = "world.space = 'xy'\nworld.dt = 0.04\n";
const GROUND: &str =
    "world.dt = 0.04\nobstacles.ground = { shape = 'plane', normal = [0, 1, 0] }\n";

const fn case(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut Lab) -> Result<(), Error>,
) -> Case {
    Case { name, summary, axes: None, run }
}

pub(super) const CASES: &[Case] = &[
    case("rimea-1", "One person walks 40 m along a corridor at 1.33 m/s.", free_speed),
    case(
        "rimea-2",
        "One person climbs 10 m of stairs. The speed is that of Weidmann (1993).",
        |lab| flight(lab, true),
    ),
    case("rimea-3", "One person comes down the same stairs.", |lab| flight(lab, false)),
    Case {
        axes: Some(["people per m²", "progress in m/s"]),
        ..case(
            "rimea-4",
            "The fundamental diagram of a corridor 10 m wide, beside the speeds that were measured in one of 1.8 m.",
            diagram,
        )
    },
    case("rimea-5", "Ten people in a room set out after delays of 10 to 100 s.", delays),
    case("rimea-6", "Twenty people round a corner without passing a wall.", corner),
    case(
        "rimea-7",
        "Fifty adults walk at speeds that are drawn from the distribution of Weidmann (1993).",
        speeds,
    ),
    Case {
        axes: Some(["cruise speed in m/s", "seconds"]),
        ..case(
            "rimea-8",
            "80 people leave the upper floors of a house of three, at three speeds.",
            house,
        )
    },
    case("rimea-9", "1,000 people leave a hall by four doors of 1 m, and by two.", hall),
    case(
        "rimea-10",
        "23 people in twelve cabins take the exits that they are assigned to.",
        cabins,
    ),
    case("rimea-11", "1,000 people choose between a nearer and a farther exit.", two_exits),
    case(
        "rimea-12",
        "150 people pass a corridor of 1 m into a second room, and leave that by a door as wide.",
        two_rooms,
    ),
    case("rimea-13", "150 people leave a room by a corridor that ends in stairs.", foot_of_stairs),
    case(
        "rimea-14",
        "Twenty people choose between a short way over two stairs and a long, level one.",
        two_ways,
    ),
    case(
        "rimea-15",
        "500 people take a short corridor, a long one, and a corner between the two in length.",
        wide_corner,
    ),
];

fn free_speed(lab: &mut Lab) -> Result<(), Error> {
    let text = [
        PLANE,
        &people(
            "people",
            1,
            [[0.0, 0.0]; 2],
            "navigate.target = [44, 0]\nmotion.cruise_speed = 1.33",
        ),
        &wall("sides", &[[45.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [45.0, -1.0]]),
        &line("end", [[40.0, -1.0], [40.0, 1.0]]),
    ];
    let time = lab.people(&text.concat(), &["crossed:end"], End::AtCount(1, 60.0))?.time_of(0, 1);
    lab.note(Check::between("Seconds", 26.0..=34.0), time);
    Ok(())
}

fn flight(lab: &mut Lab, goes_up: bool) -> Result<(), Error> {
    let [top, length] = STEP.map(|it| 30.0 * it);
    let (low, high) = ([-2.0, 0.2, 1.0], [length + 2.0, top + 0.2, 1.0]);
    let (start, goal, speed) = if goes_up { (low, high, 0.61) } else { (high, low, 0.694) };
    let text = [
        GROUND,
        &people("people", 1, [start; 2], &format!("navigate.target = {goal:.2?}")),
        &stairs("step", [0.0; 3], (30, 1.0), 2.0),
        &block("landing", [length, 0.0, 0.0], [length + 4.0, top, 2.0]),
        &line("foot", [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0]]),
        &line("head", [[length, top, 0.0], [length, top, 2.0]]),
    ];
    let trace = lab.people(&text.concat(), &["crossed:foot", "crossed:head"], End::After(30.0))?;
    let check = Check::near("Speed as seen from above, in m/s", speed, 0.05 * speed);
    lab.note(check.fitted(true), length / (trace.time_of(0, 1) - trace.time_of(1, 1)).abs());
    Ok(())
}

fn diagram(lab: &mut Lab) -> Result<(), Error> {
    let mut speeds = Vec::new();
    let measured = [Some(1.33), None, Some(0.64), Some(0.3), None, None, None];
    for (density, measured) in [0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].into_iter().zip(measured) {
        let crowd = stream("people", (100.0 * density) as u32, [10.0; 2], 1);
        let text = [PLANE, &ring(10.0, 10.0), &crowd].concat();
        speeds.push(lab.people(&text, &["progress"], End::After(20.0))?.settled(0));
        let label = format!("Progress at {density} per m², in m/s");
        let check =
            measured.map_or(Check::at_least(&label, 0.02), |it| Check::near(&label, it, 0.2));
        lab.note(check.plotted_at(density), speeds[speeds.len() - 1]);
    }
    lab.note(Check::at_least("Least fall from one density to the next", 0.0), least_fall(&speeds));
    Ok(())
}

fn delays(lab: &mut Lab) -> Result<(), Error> {
    let journey = "journey = [{ wait = { uniform = [10, 100] } }, { exit = [9, 2.5] }]";
    let text = [
        PLANE,
        &people("people", 10, [[0.5, 0.5], [7.5, 4.5]], journey),
        &wall("room", &[[8.0, 3.0], [8.0, 5.0], [0.0, 5.0], [0.0, 0.0], [8.0, 0.0], [8.0, 2.0]]),
    ];
    let trace = lab.people(&text.concat(), &["exited"], End::AtCount(10, 120.0))?;
    let steps = |number| trace.trips.iter().filter(move |it| it.step == number);
    let in_time = steps(0).filter(|it| (10.0..=100.05).contains(&it.ended)).count();
    lab.note(Check::at_least("People who set out after 10 to 100 s", 10.0), in_time as f64);
    let lost = steps(1).map(|it| it.ended - it.began - f64::from(it.distance) / 1.34);
    lab.note(
        Check::at_most("Most seconds that one then loses on the way out", 1.0),
        trace.if_all(10, lost.fold(0.0, f64::max)),
    );
    // Somebody who stands in the way may be pushed aside.
    let early = steps(0).map(|it| f64::from(it.distance)).fold(0.0, f64::max);
    lab.note(Check::at_most("Most meters that one moves before that", 1.0), early);
    Ok(())
}

fn corner(lab: &mut Lab) -> Result<(), Error> {
    let outline = [[10.0, 30.0], [10.0, 2.0], [0.0, 2.0], [0.0, 0.0], [12.0, 0.0], [12.0, 30.0]];
    let text = [
        PLANE,
        &people("people", 20, [[0.2, 0.2], [6.0, 1.8]], "navigate.target = [11, 28]"),
        &wall("sides", &outline),
        &line("end", [[10.0, 12.0], [12.0, 12.0]]),
        &format!("[areas.inside]\npoints = {outline:?}\n"),
    ];
    let trace =
        lab.people(&text.concat(), &["crossed:end", "count:inside"], End::AtCount(20, 60.0))?;
    let inside = trace.between(1, [0.0, 60.0]).fold(trace.end(0), f64::min);
    lab.note(Check::at_least("People who get round and stay inside", 20.0), inside);
    Ok(())
}

/// Each walks in a lane of their own.
fn speeds(lab: &mut Lab) -> Result<(), Error> {
    let (count, [mean, deviation]) = (50, [1.34, 0.26]);
    let rules =
        format!("travel.direction = [1, 0]\nvary.cruise_speed.normal = [{mean}, {deviation}]");
    let text = [PLANE, &people("people", count, [[0.0, 0.0], [0.0, 5000.0]], &rules)].concat();
    let trace = lab.people(&text, &["count"], End::After(10.0))?;
    let mut speeds = Vec::from_iter(trace.last.boids().iter().map(|it| f64::from(it.velocity.x)));
    speeds.sort_by(f64::total_cmp);
    let count = f64::from(count);
    let gaps = speeds.iter().zip(0..).map(|(speed, rank)| {
        let expected = 0.5 * libm::erfc((mean - speed) / (deviation * std::f64::consts::SQRT_2));
        (expected - (f64::from(rank) + 0.5) / count).abs() + 0.5 / count
    });
    // Both bounds leave out about one sample of that distribution in a hundred.
    let check = Check::near("Mean speed, in m/s", mean, 2.58 * deviation / count.sqrt());
    lab.note(check, speeds.iter().sum::<f64>() / count);
    lab.note(
        Check::at_most("Kolmogorov-Smirnov distance", 1.63 / count.sqrt()),
        gaps.fold(0.0, f64::max),
    );
    Ok(())
}

/// Two flights of nine steps and a landing lead from each floor to the next.
fn house(lab: &mut Lab) -> Result<(), Error> {
    let [half, run] = STEP.map(|it| 9.0 * it);
    let outline = [
        [0.0, 3.0],
        [0.0, 0.0],
        [16.2, 0.0],
        [16.2, 3.2],
        [12.0, 3.2],
        [12.0, 8.0],
        [0.0, 8.0],
        [0.0, 5.0],
    ];
    let mut level = [
        wall("outer", &outline.map(|[x, z]| [x, 0.0, z])),
        block("well", [12.0, 0.0, 1.5], [12.0 + run, 8.0, 1.7]),
        line("door", [[-0.5, 0.0, 0.0], [-0.5, 0.0, 8.0]]),
        removal_outside([-3.0, -1.0, -10.0], [20.0, 10.0, 20.0]),
    ]
    .concat();
    for floor in [1, 2] {
        let top = 2.0 * half * f64::from(floor);
        level += &stairs(&format!("lower{floor}"), [12.0, top - 2.0 * half, 1.7], (9, 1.0), 1.5);
        level += &block(
            &format!("landing{floor}"),
            [12.0 + run, top - half - 0.2, 0.0],
            [16.2, top - half, 3.2],
        );
        level += &stairs(&format!("upper{floor}"), [12.0 + run, top - half, 0.0], (9, -1.0), 1.5);
        level += &block(&format!("floor{floor}"), [0.0, top - 0.2, 0.0], [12.0, top, 8.0]);
    }
    let mut times = Vec::new();
    for speed in [0.8, 1.2, 1.6] {
        let rules = format!("navigate.target = [-8, 0.2, 4]\nmotion.cruise_speed = {speed}");
        let floors = [("first", 3.25), ("second", 6.3)]
            .map(|(name, y)| people(name, 40, [[1.0, y, 1.0], [11.0, y, 7.0]], &rules));
        let text = [GROUND, &floors.concat(), &level].concat();
        let time = lab.people(&text, &["crossed:door"], End::AtCount(80, 300.0))?.time_of(0, 80);
        lab.note(Check::at_most(format!("Seconds at {speed} m/s"), 300.0).plotted_at(speed), time);
        times.push(time);
    }
    lab.note(Check::at_least("Least seconds saved by the next speed", 0.0), least_fall(&times));
    Ok(())
}

/// Empties a hall of 30 by 20 m through doors 1 m wide. They are given by their middles along the walls at Y = 0 and Y = 20.
fn empty_hall(lab: &mut Lab, doors: [&[f64]; 2], filled_to: f64) -> Result<Trace, Error> {
    let (mut text, mut targets) = (String::new(), Vec::new());
    for (side, middles, y, outside) in
        [("south", doors[0], 0.0, -4.0), ("north", doors[1], 20.0, 24.0)]
    {
        let jambs = middles.iter().flat_map(|x| [x - 0.5, x + 0.5]);
        let ends = Vec::from_iter([0.0].into_iter().chain(jambs).chain([30.0]));
        for (number, [from, to]) in ends.as_chunks().0.iter().enumerate() {
            text += &wall(&format!("{side}{number}"), &[[*from, y], [*to, y]]);
        }
        targets.extend(middles.iter().map(|&x| [x, outside]));
    }
    let crowd = [[0.5, 0.5], [filled_to - 0.5, 19.5]];
    let text = [
        PLANE,
        &people("people", 1000, crowd, &format!("navigate.target = {targets:?}")),
        &text,
        &wall("west", &[[0.0, 0.0], [0.0, 20.0]]),
        &wall("east", &[[30.0, 0.0], [30.0, 20.0]]),
        &format!(
            "[paths.out]\npoints = {:?}\n",
            [[-1.0, 0.0], [31.0, 0.0], [31.0, 20.0], [-1.0, 20.0]]
        ),
        &line("nearer", [[0.0, 20.0], [22.0, 20.0]]),
        &removal_outside([-2.0, -2.0], [32.0, 22.0]),
    ];
    lab.people(&text.concat(), &["crossed:out", "crossed:nearer"], End::AtCount(1000, 600.0))
}

fn hall(lab: &mut Lab) -> Result<(), Error> {
    let doors = &[8.0, 22.0][..];
    let four = empty_hall(lab, [doors, doors], 30.0)?.time_of(0, 1000);
    let two = empty_hall(lab, [doors, &[]], 30.0)?.time_of(0, 1000);
    lab.note(Check::near("Time with two doors over that with four", 2.0, 0.2), two / four);
    Ok(())
}

fn two_exits(lab: &mut Lab) -> Result<(), Error> {
    let trace = empty_hall(lab, [&[], &[19.0, 26.0]], 13.0)?;
    let share = trace.if_all(1000, trace.end(1) / 1000.0);
    lab.note(Check::between("Share who take the nearer exit", 0.5..=0.9).fitted(true), share);
    Ok(())
}

/// Six cabins of 3 by 5 m lie on each side of a corridor. The main exit lies between the third and the fourth of one side, and
/// the other at the corridor's end.
fn cabins(lab: &mut Lab) -> Result<(), Error> {
    let (mut text, mut exits) = (PLANE.to_owned(), Vec::new());
    for (cabin, column, side) in (0..12).map(|it| (it + 1, it % 6, if it < 6 { 1.0 } else { -1.0 }))
    {
        let west = 3.0 * f64::from(column) + if column > 2 { 1.2 } else { 0.0 };
        let (name, exit) = (format!("cabin{cabin}"), if column < 4 { "main" } else { "second" });
        let [near, far] = [0.5 * side, 5.5 * side];
        let room = [[west + 0.5, 3.0 * side - 1.5], [west + 2.5, 3.0 * side + 1.5]];
        text += &people(
            &name,
            if cabin == 3 { 1 } else { 2 },
            room,
            &format!("navigate.target = '{exit}'"),
        );
        let corners =
            [(1.05, near), (0.0, near), (0.0, far), (3.0, far), (3.0, near), (1.95, near)];
        text += &wall(&name, &corners.map(|(x, y)| [west + x, y]));
        exits.push((name, Metric::Crossed(exit.to_owned())));
    }
    text += &[
        wall("west", &[[0.0, -0.5], [0.0, 0.5]]),
        wall("south", &[[9.0, -0.5], [10.2, -0.5]]),
        line("main", [[9.0, 5.0], [10.2, 5.0]]),
        line("second", [[19.0, -0.5], [19.0, 0.5]]),
        "[targets]\nmain.position = [9.6, 12]\nsecond.position = [26, 0]\n".to_owned(),
    ]
    .concat();
    let last = lab.people(&text, &["count"], End::After(60.0))?.last;
    let right = exits.iter().filter_map(|(cabin, exit)| last.of_flock(cabin).measure(exit));
    lab.note(Check::at_least("People who leave by their own exits", 23.0), right.sum());
    Ok(())
}

/// The densest that it gets in the mean of five seconds, if all 150 get out.
fn peak(trace: &Trace, metric: usize) -> f64 {
    trace.if_all(150, trace.stretches(metric, 5.0).fold(0.0, f64::max))
}

fn two_rooms(lab: &mut Lab) -> Result<(), Error> {
    let half = [
        [-10.0, 0.0],
        [-10.0, 5.0],
        [0.0, 5.0],
        [0.0, 0.5],
        [5.0, 0.5],
        [5.0, 5.0],
        [15.0, 5.0],
        [15.0, 0.5],
    ];
    let text = [
        PLANE,
        &people("people", 150, [[-9.8, -4.8], [-5.0, 4.8]], "navigate.target = [24, 0]"),
        &wall("north", &half),
        &wall("south", &half.map(|[x, y]| [x, -y])),
        &line("exit", [[15.0, -0.5], [15.0, 0.5]]),
        &area("first", [-2.0, -1.0], [0.0, 1.0]),
        &area("second", [13.0, -1.0], [15.0, 1.0]),
        &removal_outside([-20.0, -20.0], [19.0, 20.0]),
    ];
    let metrics = ["crossed:exit", "density:first", "density:second"];
    let trace = lab.people(&text.concat(), &metrics, End::AtCount(150, 300.0))?;
    lab.note(Check::at_least("People per m² before the corridor", 4.0), peak(&trace, 1));
    lab.note(Check::at_most("People per m² before the door", 2.0), peak(&trace, 2));
    Ok(())
}

fn foot_of_stairs(lab: &mut Lab) -> Result<(), Error> {
    let half = [[-10.0, 0.0], [-10.0, 5.0], [0.0, 5.0], [0.0, 1.0], [30.0, 1.0]];
    let [top, length] = STEP.map(|it| 10.0 * it);
    let text = [
        GROUND,
        &people(
            "people",
            150,
            [[-9.8, 0.15, -4.8], [-0.5, 0.15, 4.8]],
            "navigate.target = [28, 1.9, 0]",
        ),
        &wall("north", &half.map(|[x, z]| [x, 0.0, z])),
        &wall("south", &half.map(|[x, z]| [x, 0.0, -z])),
        &stairs("step", [12.0, 0.0, -1.0], (10, 1.0), 2.0),
        &block("landing", [12.0 + length, 0.0, -1.0], [30.0, top, 1.0]),
        &line("exit", [[17.0, top, -1.0], [17.0, top, 1.0]]),
        &area("foot", [10.0, -1.0, -1.0], [12.0, 2.0, 1.0]),
        &area("head", [16.0, 1.0, -1.0], [18.0, 4.0, 1.0]),
        &removal_outside([-20.0; 3], [21.0; 3]),
    ];
    let metrics = ["crossed:exit", "density:foot", "density:head"];
    let trace = lab.people(&text.concat(), &metrics, End::AtCount(150, 300.0))?;
    lab.note(Check::at_least("People per m² at the foot of the stairs", 2.0), peak(&trace, 1));
    lab.note(Check::at_most("People per m² at their head", 1.5), peak(&trace, 2));
    Ok(())
}

fn two_ways(lab: &mut Lab) -> Result<(), Error> {
    let [top, length] = STEP.map(|it| 10.0 * it);
    let deck = |name: &str, [x, z]: [f64; 2], [to_x, to_z]: [f64; 2]| {
        block(name, [x, 0.0, z], [to_x, top, to_z])
    };
    let text = [
        GROUND,
        &people(
            "people",
            20,
            [[0.3, 1.85, 0.3], [3.7, 1.85, 3.7]],
            "navigate.target = [14.5, 1.85, 1.5]",
        ),
        &deck("west", [0.0, 0.0], [4.0, 18.0]),
        &deck("north", [4.0, 16.0], [12.0, 18.0]),
        &deck("east", [12.0, 0.0], [17.0, 18.0]),
        &stairs("down", [4.0 + length, 0.0, 0.0], (10, -1.0), 2.0),
        &stairs("up", [12.0 - length, 0.0, 0.0], (10, 1.0), 2.0),
        &line("both", [[8.0, 0.0, -5.0], [8.0, 0.0, 20.0]]),
        &line("short", [[8.0, 0.0, -5.0], [8.0, 0.0, 8.0]]),
    ];
    let trace =
        lab.people(&text.concat(), &["crossed:both", "crossed:short"], End::AtCount(20, 90.0))?;
    lab.note(
        Check::between("Share who take the short way", 0.5..=1.0),
        trace.if_all(20, trace.end(1) / 20.0),
    );
    Ok(())
}

/// All three are 20 m wide. Along its inner wall the corner is as long as the short corridor.
fn wide_corner(lab: &mut Lab) -> Result<(), Error> {
    let mut time = |outline: &[[f64; 2]], end: [[f64; 2]; 2], target: [f64; 2]| {
        let text = [
            PLANE,
            &people(
                "people",
                500,
                [[0.3, 0.3], [10.0, 19.7]],
                &format!("navigate.target = {target:?}"),
            ),
            &wall("sides", outline),
            &line("end", end),
            &removal_outside([-1.0, -1.0], [end[1][0] + 3.0, end[1][1] + 3.0]),
        ];
        let trace = lab.people(&text.concat(), &["crossed:end"], End::AtCount(500, 300.0))?;
        Ok::<_, Error>(trace.time_of(0, 500))
    };
    let [short, long] = [50.0, 81.0].map(|x| {
        time(&[[x, 0.0], [0.0, 0.0], [0.0, 20.0], [x, 20.0]], [[x, 0.0], [x, 20.0]], [300.0, 10.0])
    });
    let outline = [[60.0, 30.0], [60.0, 0.0], [0.0, 0.0], [0.0, 20.0], [40.0, 20.0], [40.0, 30.0]];
    let bent = time(&outline, [[40.0, 30.0], [60.0, 30.0]], [50.0, 300.0])?;
    let (short, long) = (short?, long?);
    let check =
        Check::between("Time of the corner, from 0 for the short one to 1 for the long", 0.0..=1.0);
    lab.note(check.fitted(true), (bent - short) / (long - short));
    Ok(())
}
