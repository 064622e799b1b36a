//! Crowds that Forschungszentrum Jülich and its partners have measured, and publish at ped.fz-juelich.de/da.

use flockwork_loader::Error;

use super::check::Check;
use super::lab::{Case, End, Lab, least_fall};
use super::levels::{PLANE, area, block, line, people, removal_outside, ring, stream, wall};

const SPEEDS: Option<[&str; 2]> = Some(["people per m²", "progress in m/s"]);
const FLOWS: Option<[&str; 2]> = Some(["width in m", "people a second"]);

pub(super) const CASES: &[Case] = &[
    Case {
        name: "corridor",
        summary: "People walk one way along a corridor 1.8 m wide, as in the runs uo-050-180-180 to uo-180-180-070.",
        axes: SPEEDS,
        run: corridor,
    },
    Case {
        name: "single-file",
        summary: "People walk in single file round a ring 26.8 m long and 0.8 m wide. The length is inferred from their measured spacing.",
        axes: Some(["people", "progress in m/s"]),
        run: single_file,
    },
    Case {
        name: "counterflow",
        summary: "Opposed streams start mixed in a corridor 4 m wide. The thinner one is the run bi_corr_400_b_03.",
        axes: SPEEDS,
        run: counterflow,
    },
    Case {
        name: "gate",
        summary: "75 people in a pen 5.6 m wide pass a gate of 0.5 m, as in the run 040_c_56_h-.",
        axes: None,
        run: gate,
    },
    Case {
        name: "doors",
        summary: "A crowd leaves a hall by a door. Measured doors pass about 2.3 people per meter and second.",
        axes: FLOWS,
        run: doors,
    },
    Case {
        name: "exits",
        summary: "A corridor 1.8 m wide ends in a narrower exit, as in the runs uo-180-180-070 to uo-180-180-120.",
        axes: FLOWS,
        run: exits,
    },
    Case {
        name: "corner",
        summary: "People round a corner 3 m wide: a dense crowd, and 137 who come at the rate of a measured run.",
        axes: None,
        run: corner,
    },
];

fn corridor(lab: &mut Lab) -> Result<(), Error> {
    let measured =
        [(0.49, 1.33), (1.14, 1.19), (1.68, 0.95), (2.06, 0.64), (2.47, 0.4), (3.06, 0.3)];
    let label = |density: f64| format!("Progress at {density} per m², in m/s");
    let measured =
        measured.map(|(at, speed)| (at, Check::near(label(at), speed, 0.15).fitted(true)));
    let dense = [(4.5, 0.05), (6.0, 0.0)]
        .map(|(at, least)| (at, Check::at_least(label(at), least).fitted(least > 0.0)));
    let mut speeds = Vec::new();
    for (density, check) in measured.into_iter().chain(dense) {
        let count = (density * 36.0_f64).round() as u32;
        let text = [PLANE, &ring(20.0, 1.8), &stream("people", count, [20.0, 1.8], 1)].concat();
        let speed = lab.people(&text, &["progress"], End::After(40.0))?.settled(0);
        lab.note(check.plotted_at(density), speed);
        speeds.push(speed);
    }
    lab.note(Check::at_least("Least fall from one density to the next", 0.0), least_fall(&speeds));
    Ok(())
}

fn single_file(lab: &mut Lab) -> Result<(), Error> {
    for (count, measured) in [(34, 0.45), (56, 0.14)] {
        let text = [PLANE, &ring(26.8, 0.8), &stream("people", count, [26.8, 0.8], 1)].concat();
        let speed = lab.people(&text, &["progress"], End::After(80.0))?.settled(0);
        let check = Check::near(format!("Progress of {count} people, in m/s"), measured, 0.1);
        lab.note(check.fitted(true).plotted_at(count.into()), speed);
    }
    Ok(())
}

fn counterflow(lab: &mut Lab) -> Result<(), Error> {
    let mut slowest = f64::INFINITY;
    for (density, measured) in [(1.0, 1.02), (1.9, 0.66)] {
        let count = (density * 40.0) as u32;
        let streams = [("east", 1), ("west", -1)].map(|it| stream(it.0, count, [20.0, 4.0], it.1));
        let text = [PLANE, &ring(20.0, 4.0), &streams.concat()].concat();
        let trace = lab.people(&text, &["progress"], End::After(80.0))?;
        let label = format!("Progress at {density} per m², in m/s");
        let check = Check::near(label, measured, 0.2 * measured);
        lab.note(check.fitted(true).plotted_at(density), trace.settled(0));
        slowest = trace.stretches(0, 5.0).fold(slowest, f64::min);
    }
    lab.note(Check::at_least("Progress in the slowest 5 s, in m/s", 0.1), slowest);
    Ok(())
}

/// A pen that ends at X = 0 in a wall with an opening, and `count` people in it at about 3 per m².
fn pen(count: u32, width: f64, [opening, thickness]: [f64; 2]) -> String {
    let (side, jamb, depth) = (width / 2.0, opening / 2.0, (f64::from(count) / 2.9 / width).ceil());
    let crowd = [[-0.5 - depth, 0.2 - side], [-0.5, side - 0.2]];
    [
        PLANE,
        &people("people", count, crowd, "navigate.target = [14, 0]"),
        &wall("pen", &[[0.0, side], [-1.0 - depth, side], [-1.0 - depth, -side], [0.0, -side]]),
        &block("north", [0.0, jamb], [thickness, side + 0.2]),
        &block("south", [0.0, -side - 0.2], [thickness, -jamb]),
        &line("door", [[thickness / 2.0, -side], [thickness / 2.0, side]]),
        &removal_outside([-100.0, -100.0], [8.0, 100.0]),
    ]
    .concat()
}

fn gate(lab: &mut Lab) -> Result<(), Error> {
    let text = pen(75, 5.6, [0.5, 1.0]) + &area("front", [-1.5, -0.5], [-0.5, 0.5]);
    let trace = lab.people(&text, &["crossed:door", "density:front"], End::AtCount(75, 200.0))?;
    let flow = 74.0 / (trace.time_of(0, 75) - trace.time_of(0, 1));
    lab.note(Check::near("People a second", 1.15, 0.15 * 1.15).fitted(true), flow);
    let check = Check::near("People in the square meter before it", 7.8, 0.3 * 7.8);
    lab.note(check.fitted(true), trace.mean(1, [8, 56].map(|it| trace.time_of(0, it))));
    Ok(())
}

fn doors(lab: &mut Lab) -> Result<(), Error> {
    for width in [1, 2, 3, 4] {
        let (count, width) = (80 * width, f64::from(width));
        let text = pen(count, 10.0, [width, 0.2]);
        let trace = lab.people(&text, &["crossed:door"], End::AtCount(count, 200.0))?;
        let label = format!("People a second through {width} m");
        let check = Check::near(label, 2.3 * width, 0.15 * 2.3 * width);
        lab.note(check.fitted(width != 3.0).plotted_at(width), trace.flow(0, count));
    }
    Ok(())
}

fn exits(lab: &mut Lab) -> Result<(), Error> {
    for (width, count, measured) in [(0.7, 148, 1.62), (0.95, 159, 1.76), (1.2, 170, 2.32)] {
        let text = pen(count, 1.8, [width, 0.2]);
        let trace = lab.people(&text, &["crossed:door"], End::AtCount(count, 300.0))?;
        let check =
            Check::near(format!("People a second through {width} m"), measured, 0.15 * measured);
        lab.note(check.plotted_at(width), trace.flow(0, count));
    }
    Ok(())
}

fn corner(lab: &mut Lab) -> Result<(), Error> {
    let mut run = |count: u32, length: f64| {
        let text = [
            PLANE,
            &people(
                "people",
                count,
                [[-3.0 - length, 0.2], [-3.0, 2.8]],
                "navigate.target = [1.5, 60]",
            ),
            &wall("outer", &[[-70.0, 3.0], [-70.0, 0.0], [3.0, 0.0], [3.0, 13.0]]),
            &wall("inner", &[[-70.0, 3.0], [0.0, 3.0], [0.0, 13.0]]),
            &line("all", [[0.0, 5.0], [3.0, 5.0]]),
            &line("outer", [[1.5, 5.0], [3.0, 5.0]]),
            &removal_outside([-100.0, -100.0], [100.0, 13.0]),
        ];
        lab.people(&text.concat(), &["crossed:all", "crossed:outer"], End::AtCount(count, 200.0))
    };
    let (dense, loose) = (run(200, 30.0)?, run(137, 55.0)?);
    let check = Check::near("People a second of the dense crowd", 4.1, 0.15 * 4.1);
    lab.note(check.fitted(true), dense.flow(0, 200));
    lab.note(Check::near("People a second of the 137", 3.08, 0.15 * 3.08), loose.flow(0, 137));
    let check = Check::between("Share of those who leave in the outer half", 0.3..=0.62);
    lab.note(check.against(0.46), loose.end(1) / 137.0);
    Ok(())
}
