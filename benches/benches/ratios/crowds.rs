//! Solid bodies, and crowds that find their way.

use flockwork::prelude::*;
use flockwork::{Contacts, ReportContacts};
use flockwork_benches::levels::{walled, with_goals};
use flockwork_benches::{race, workload};
use flockwork_scenario::Simulation;

use crate::{BOIDS, TICKS};

/// 10,000 solid boids that have closed in on their target.
pub fn packed_horde() -> Simulation {
    let scenario = flockwork_scenario::built_in("horde").expect("the scenario exists");
    let settings = [
        "flocks.horde.spawn={ count = 10000, radius = 60 }",
        "targets.player={ position = [0, 0] }",
        "world.settle.ticks=750",
    ];
    flockwork_benches::start(scenario, &settings)
}

pub fn horde() {
    let mut with_giant = packed_horde();
    let giant = (Unsteered, Body::new(30.0).with_solid(true), Position(glam::Vec3::X * 100.0));
    with_giant.app_mut().world_mut().spawn(giant);
    let [horde, classic, giant] = race(
        [&mut packed_horde(), &mut workload("classic", BOIDS, &[]), &mut with_giant],
        3 * TICKS,
    );
    println!("beside a body 60 times as wide, {:.2} of the time", giant.relative);
    println!(
        "horde {:.2} ms, {:.2} of `classic`, {:.1} neighbors",
        horde.median,
        horde.median / classic.median,
        horde.mean_neighbors
    );
}

pub fn contacts() {
    let with_player = |reports: bool| {
        let mut horde = packed_horde();
        let mut player =
            horde.app_mut().world_mut().spawn((Unsteered, Body::new(3.0).with_solid(true)));
        if reports {
            player.insert(ReportContacts);
        }
        (player.id(), horde)
    };
    let [(_, mut silent), (player, mut reporting), (_, mut all)] =
        [false, true, false].map(with_player);
    all.set("flocks.horde.contacts=true").expect("the key exists");
    let [silent, one, all] = race([&mut silent, &mut reporting, &mut all], 15 * TICKS);
    let touching = reporting.world().resource::<Contacts>().of(player).count();
    println!(
        "for a player whom {touching} touch, {:.3} of {:.2} ms; for every boid, {:.2}",
        one.relative, silent.median, all.relative
    );
}

/// A horde after a moving target among walls, against the same with `seek`.
pub fn navigate() {
    for body in ["solid = true", "separation.range = 1", "solid = false"] {
        let start = |bodies, behavior: &str| {
            walled(bodies, &format!("{body}\n{behavior}.target = 'player'"))
        };
        let [seek, flow] = race([&mut start(512, "seek"), &mut start(512, "navigate")], 15 * TICKS);
        println!(
            "{body:20}  seek {:.1} ms; navigate {:.1} ms, {:.2} of the time, 99th percentile {:.2} of the median",
            seek.median,
            flow.median,
            flow.relative,
            flow.slowest_percent / flow.median
        );
    }
    let [mut small, mut large] =
        [512, 1024].map(|bodies| walled(bodies, "navigate.target = 'player'"));
    let [_, large] = race([&mut small, &mut large], TICKS);
    println!("four times the area, walls and boids: {:.2} times as long", large.relative);
}

/// What `vary` and goals of the boids' own add to a tick.
pub fn each_its_own() {
    let classic = |settings: &[&str]| workload("classic", BOIDS, settings);
    let mut varied = classic(&["flocks.boids.vary={ cruise_speed = 0.2, radius = 0.1 }"]);
    let [_, varied] = race([&mut classic(&[]), &mut varied], 3 * TICKS);
    let mut own = with_goals(classic(&["flocks.boids.seek.target=goal"]), 100.0);
    let [_, own] =
        race([&mut classic(&["flocks.boids.seek.target=[0, 0, 0]"]), &mut own], 3 * TICKS);
    println!(
        "classic: vary {:.2} of the time, seeking own goals {:.2}",
        varied.relative, own.relative
    );

    let horde = |keys: &str| walled(512, &format!("solid = true\n{keys}"));
    let mut all = [
        horde("navigate.target = 'player'"),
        horde("navigate.target = 'player'\nvary = { cruise_speed = 0.2, radius = 0.1 }"),
        with_goals(horde("navigate.target = 'goal'"), 128.0),
    ];
    let setting_out = all.each_mut().map(|horde| race([horde], 4 * TICKS)[0].median);
    let [a, b, c] = &mut all;
    let [_, varied, own] = race([a, b, c], 3 * TICKS);
    println!(
        "navigate: vary {:.2} of the time, own goals {:.2}; {:.0} ms a tick while their routes are found",
        varied.relative, own.relative, setting_out[2]
    );
}

pub fn plans() {
    for body in ["solid = true", "solid = false"] {
        let start = |keys: &str| walled(512, &format!("{body}\n{keys}"));
        let [mut plain, mut planned] = [
            "navigate.target = 'player'",
            "journey = [{ go = 'player' }, { wait = 5, repeat = true }]",
        ]
        .map(start);
        let [_, planned] = race([&mut plain, &mut planned], 10 * TICKS);
        println!("{body:14} a journey takes {:.2} of the time of navigate", planned.relative);
    }
    for when in ["self.age > 1000", "random() < 0.001 * dt and self.speed > 1", "count > 100"] {
        let key = format!("flocks.boids.transitions={{ when = '{when}', despawn = true }}");
        let [mut plain, mut changing] =
            [&[][..], &[&key[..]]].map(|keys| workload("classic", BOIDS, keys));
        let [_, changing] = race([&mut plain, &mut changing], 5 * TICKS);
        println!("a transition on `{when}` takes {:.2} of the time of classic", changing.relative);
    }
}
