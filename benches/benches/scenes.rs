//! Times the built-in scenes over their whole length, from the second simulated second on.
//!
//! Arguments pick sections: `cargo bench --bench scenes -- plain detail`.

use flockwork_benches::scenes::scene;
use flockwork_benches::{PlainHorde, Timing, race_after, sections};
use flockwork_scenario::{Metric, Scene, Simulation};

const ROUNDS: usize = 3;

fn main() {
    sections::run(&[
        ("threads", threads),
        ("plain", plain),
        ("tenfold", tenfold),
        ("detail", detail),
        ("flight", flight),
    ]);
}

/// The ticks of the first second, and the rest.
fn span(simulation: &Simulation) -> (usize, usize) {
    let first = simulation.dt().as_secs_f64().recip().round() as usize;
    (first, simulation.planned_ticks() as usize - first)
}

/// Whole runs take turns. Ticks that did would each start with a cold cache and a sleeping thread.
fn threads() {
    for name in Scene::ALL.iter().map(Scene::name) {
        let mut overlap = 0.0;
        let rounds = [(); ROUNDS].map(|()| {
            [1, 2].map(|threads| {
                let mut simulation = scene(name, 1.0, threads, &[]);
                let (first, rest) = span(&simulation);
                let [timing] = race_after(first, [&mut simulation], rest);
                overlap = simulation.sample().measure(&Metric::Overlap).unwrap_or_default();
                timing
            })
        });
        let median = |of: fn([Timing; 2]) -> f64| {
            let mut all = rounds.map(of);
            all.sort_by(f64::total_cmp);
            all[ROUNDS / 2]
        };
        println!(
            "{name:6} one thread {:6.2} ms, two {:6.2} ms, {:.2}x; 99th percentile {:.2} and {:.2} of the median; overlap {overlap:.3}",
            median(|[one, _]| one.median),
            median(|[_, two]| two.median),
            median(|[one, two]| one.median / two.median),
            median(|[one, _]| one.slowest_percent / one.median),
            median(|[_, two]| two.slowest_percent / two.median),
        );
    }
}

fn plain() {
    for (name, threads) in [("horde", 1), ("horde", 2), ("squad", 1)] {
        let start = || scene(name, 1.0, threads, &[]);
        let (mut plain, mut engine) = (PlainHorde::from_scene(start(), threads), start());
        let (first, rest) = span(&engine);
        let [theirs, ours] = race_after(first, [&mut plain, &mut engine], rest);
        let end = engine.sample();
        let player = end.target("player").expect("the scene has a player").truncate();
        let distance = plain.positions().map(|it| it.distance(player)).sum::<f32>();
        let measure = |metric| end.measure(&metric).unwrap_or_default();
        println!(
            "{name}, threads {threads}: plain {:.3} ms, overlap {:.3}, {:.1} from the player; engine {:.3} ms, {:.3}, {:.1}; {:.2} of the time",
            theirs.median,
            plain.overlap(),
            distance / end.boids().len() as f32,
            ours.median,
            measure(Metric::Overlap),
            measure(Metric::TargetDistance("player".into())),
            ours.relative,
        );
    }
}

/// What `fly` and a `Gait` on every boid add to `birds`.
fn flight() {
    for threads in [1, 2] {
        let [mut plain, mut flying, mut animated] =
            [&[][..], &["flocks.birds.fly={}"], &[]].map(|keys| scene("birds", 1.0, threads, keys));
        animated.track_gaits();
        animated.step().expect("the scene runs");
        let (first, rest) = span(&plain);
        let [plain, flying, animated] =
            race_after(first, [&mut plain, &mut flying, &mut animated], rest);
        println!(
            "threads {threads}: {:.1} ms; with `fly` {:.3} of that, with gaits {:.3}",
            plain.median, flying.relative, animated.relative
        );
    }
}

/// Each size runs alone, so that the small one has the benefit of the cache.
fn tenfold() {
    for name in Scene::ALL.iter().map(Scene::name) {
        let [small, large, again] = [1.0, 10.0, 1.0].map(|scale| {
            let mut simulation = scene(name, scale, 2, &[]);
            let (first, _) = span(&simulation);
            race_after(first, [&mut simulation], 100)[0].median
        });
        let small = small.midpoint(again);
        println!(
            "{name:6} {small:6.2} ms, ten times as large {large:7.2} ms, {:.1}x",
            large / small
        );
    }
}

/// A camera flies along in the middle of 100,000 birds, of which a twentieth are `near` it at the start.
fn detail() {
    const CAMERA: &str = "targets.camera.keyframes=[{ at = 0, position = [0, 126, 0] }, { at = 4, position = [40, 126, 0] }]";
    for (threads, far) in [(1, 47), (2, 47), (1, 24), (2, 24)] {
        let detail = format!("targets.camera.detail={{ near = 23.6, far = {far} }}");
        let mut full = scene("birds", 2.0, threads, &[]);
        let mut watched =
            scene("birds", 2.0, threads, &["flocks.birds.detail=true", CAMERA, &detail]);
        let [full, timing] = race_after(10, [&mut full, &mut watched], 50);
        let end = watched.sample();
        let camera = end.target("camera").expect("there is a camera");
        let near = end.boids().iter().filter(|it| it.position.distance(camera) < 23.6).count();
        println!(
            "threads {threads}, far = {far}: {:.2} of {:.1} ms, with {near} near at the end",
            timing.relative, full.median
        );
    }
}
