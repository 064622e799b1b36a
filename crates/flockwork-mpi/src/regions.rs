//! Which rank owns which part of space.
//!
//! Space is halved again and again across its longest side, each time at the point that gives both
//! halves their share of the boids. Every rank works out the same cuts from the same sample.

use bevy_ecs::prelude::*;
use flockwork::{Boid, BoidId, Position, Random};
use glam::{Vec3, Vec3A};

use crate::position::wrapped_position;
use crate::transport::Transport;

/// The borders move once a rank has this many times the mean number of boids.
const TOLERANCE: f64 = 1.05;

/// About this many boids are sampled for each rank, which evens the load to within 2 or 3%.
const SAMPLE: u64 = 2048;

/// At least this many boids are sampled in all, since that costs little.
const LEAST_SAMPLE: u64 = 1 << 15;

/// The fewest ticks between two moves of the borders. Without a pause, a world that cannot be
/// balanced would move them on every tick.
const COOLDOWN_TICKS: u32 = 10;

#[derive(Default)]
pub struct Regions {
    /// The cut between each rank and the one before it: an axis, and where the higher side begins.
    cuts: Vec<(usize, f32)>,
    cooldown: u32,
    /// The number of boids that the cuts were made for.
    total: u64,
}

impl Regions {
    #[inline]
    pub fn owner(&self, place: Vec3A) -> usize {
        let (mut first, mut end) = (0, self.cuts.len());
        while end - first > 1 {
            let middle = first.midpoint(end);
            let (axis, at) = self.cuts[middle];
            *if place[axis] < at { &mut end } else { &mut first } = middle;
        }
        first
    }

    /// Moves the borders if the load has become uneven, or many boids have been added.
    pub fn balance(&mut self, world: &mut World, transport: &Transport) {
        let mut boids = world.query_filtered::<(&BoidId, &Position), With<Boid>>();
        let counts = transport.gather(vec![boids.query(world).count() as u64]).concat();
        let (total, most) = (counts.iter().sum::<u64>(), counts.into_iter().max().unwrap_or(0));
        self.cooldown = self.cooldown.saturating_sub(1);
        let is_even = most as f64 <= TOLERANCE * total as f64 / transport.size as f64;
        let has_grown = total as f64 > TOLERANCE * self.total as f64;
        if !has_grown && (is_even || self.cooldown > 0) {
            return;
        }
        let (place, one_in) = (
            wrapped_position(world),
            (total / (SAMPLE * transport.size as u64).max(LEAST_SAMPLE)).max(1),
        );
        let chosen = boids
            .iter(world)
            .filter(|(id, _)| Random::keyed([id.0, total]).bits().is_multiple_of(one_in));
        let sample =
            transport.gather(chosen.map(|(_, position)| place(position).to_array()).collect());
        *self = Self {
            total,
            ..Self::around(sample.into_iter().flatten().map(Vec3::from).collect(), transport.size)
        };
    }

    fn around(mut sample: Vec<Vec3>, ranks: usize) -> Self {
        let mut cuts = vec![(0, 0.0); ranks];
        cut(&mut sample, &mut cuts);
        Self { cuts, cooldown: COOLDOWN_TICKS, total: 0 }
    }
}

/// Divides `sample` among as many ranks as there are `cuts`. The first cut has been set by the
/// caller, and is left alone.
fn cut(sample: &mut [Vec3], cuts: &mut [(usize, f32)]) {
    if cuts.len() < 2 || sample.is_empty() {
        return;
    }
    let (min, max) =
        sample.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let (axis, middle) = ((max - min).max_position(), cuts.len() / 2);
    let lower = sample.len() * middle / cuts.len();
    let (_, first_higher, _) =
        sample.select_nth_unstable_by(lower, |a, b| a[axis].total_cmp(&b[axis]));
    cuts[middle] = (axis, first_higher[axis]);
    let ((low, high), (low_cuts, high_cuts)) =
        (sample.split_at_mut(lower), cuts.split_at_mut(middle));
    cut(low, low_cuts);
    cut(high, high_cuts);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_ranks_get_equal_shares_of_a_lopsided_cloud() {
        let point = |number| {
            Random::keyed([number]).in_ball(flockwork::Space::Xyz).powf(3.0)
                * Vec3::new(9.0, 1.0, 4.0)
        };
        let cloud: Vec<Vec3> = (0..840).map(point).collect();
        for ranks in 1..=8 {
            let (regions, mut counts) = (Regions::around(cloud.clone(), ranks), vec![0; ranks]);
            cloud.iter().for_each(|&place| counts[regions.owner(place.into())] += 1);
            assert_eq!(counts, vec![840 / ranks; ranks]);
        }
    }
}
