//! 300 solid boids, from one side, around a target.

use std::f32::consts::TAU;

use flockwork::Random;

use crate::solids::deepest_overlap;
use crate::support::*;

const RING: f32 = 2.5;
const RADIUS: f32 = 0.5;
const TOP_SPEED: f32 = 4.0;

struct Horde {
    sky: Sky,
    target: Entity,
    boids: Vec<Entity>,
}

#[derive(Debug)]
pub struct Unrest {
    pub mean_speed: f32,
    /// In degrees a second.
    pub mean_turn_rate: f32,
}

/// Measured tick by tick over the next second, so that a shiver counts in full.
pub fn unrest(sky: &mut Sky, boids: &[Entity]) -> Unrest {
    let (mut speeds, mut turns) = (0.0, 0.0);
    for _ in 0..50 {
        let before: Vec<(Vec3, Vec3)> =
            boids.iter().map(|&boid| (sky.position(boid), sky.heading(boid))).collect();
        sky.run(1);
        for (&boid, (position, heading)) in boids.iter().zip(before) {
            speeds += sky.position(boid).distance(position);
            turns +=
                (2.0 * (sky.heading(boid).distance(heading) / 2.0).min(1.0).asin()).to_degrees();
        }
    }
    Unrest { mean_speed: speeds / boids.len() as f32, mean_turn_rate: turns / boids.len() as f32 }
}

#[derive(Debug)]
struct Siege {
    manned_sectors: usize,
    inside: usize,
    thinnest_quadrant: usize,
    overlap: f32,
    unrest: Unrest,
}

impl Siege {
    fn encloses(&self) -> bool {
        self.manned_sectors == 12
            && self.inside <= 2
            && self.thinnest_quadrant >= 30
            && self.overlap <= 0.1
    }

    fn holds(&self) -> bool {
        self.encloses()
            && self.unrest.mean_speed < 0.05 * TOP_SPEED
            && self.unrest.mean_turn_rate < 10.0
    }
}

impl Horde {
    fn new<R: Bundle>(seed: u64, rules: impl FnOnce(Entity) -> R) -> Self {
        let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xy).with_seed(seed));
        let target = sky.spawn(Position(Vec3::ZERO)).id();
        let flock = sky.flock((
            Body::new(RADIUS).with_solid(true),
            Motion::default().with_max_speed(TOP_SPEED),
            rules(target),
        ));
        let place =
            |number| Vec3::X * -35.0 + Random::keyed([seed, number]).in_ball(Space::Xy) * 13.0;
        let boids = (0..300).map(|number| sky.boid(flock, place(number), Vec3::ZERO)).collect();
        Self { sky, target, boids }
    }

    fn surrounding(seed: u64) -> Self {
        Self::new(seed, |target| Rule::new(Surround::new(target).with_ring(RING)))
    }

    fn offset(&self, boid: Entity) -> Vec3 {
        self.sky.position(boid) - self.sky.position(self.target)
    }

    fn after(&mut self, seconds: usize) -> Siege {
        self.sky.run((seconds - 1) * 50);
        let unrest = unrest(&mut self.sky, &self.boids);
        let offsets: Vec<Vec3> = self.boids.iter().map(|&boid| self.offset(boid)).collect();
        let sector = |offset: &Vec3, of: usize| {
            (offset.y.atan2(offset.x).rem_euclid(TAU) / TAU * of as f32) as usize % of
        };
        let front = || offsets.iter().filter(|offset| (offset.length() - RING).abs() <= RADIUS);
        let siege = Siege {
            manned_sectors: (0..12)
                .filter(|&number| front().any(|offset| sector(offset, 12) == number))
                .count(),
            inside: offsets.iter().filter(|offset| offset.length() < RING - RADIUS).count(),
            thinnest_quadrant: (0..4)
                .map(|number| offsets.iter().filter(|offset| sector(offset, 4) == number).count())
                .min()
                .unwrap(),
            overlap: deepest_overlap(&offsets, 2.0 * RADIUS),
            unrest,
        };
        println!("{siege:?}");
        siege
    }
}

#[test]
fn the_horde_encloses_a_still_target_and_rests_where_seek_with_separation_does_not() {
    for seed in 0..5 {
        assert!(Horde::surrounding(seed).after(40).holds(), "seed {seed}");
    }
    let naive = |target| (Rule::new(Seek::toward(target)), Rule::<Separation>::default());
    assert!(!Horde::new(0, naive).after(40).holds());
}

#[test]
fn the_horde_follows_and_encloses_a_moving_target() {
    let mut horde = Horde::surrounding(0);
    let walk = Keyframes::new([
        (0.0, Vec3::ZERO),
        (30.0, Vec3::new(30.0, 0.0, 0.0)),
        (90.0, Vec3::new(30.0, 60.0, 0.0)),
    ]);
    horde.sky.entity_mut(horde.target).insert(walk.unwrap());
    assert!(horde.after(60).encloses());
}

#[test]
fn the_ring_refills_when_the_front_row_is_despawned() {
    let mut horde = Horde::surrounding(0);
    horde.after(40);
    let (front, rest): (Vec<_>, Vec<_>) =
        horde.boids.iter().partition(|&&boid| horde.offset(boid).length() < RING + RADIUS);
    assert!(front.len() >= 12);
    front.into_iter().for_each(|boid| assert!(horde.sky.despawn(boid)));
    horde.boids = rest;
    assert!(horde.after(15).holds());
}
