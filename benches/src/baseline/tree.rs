//! The loop on kiddo's k-d tree.

use std::num::NonZero;

use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::snapshot::Kinematics;
use glam::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::{MeanNeighbors, Setup, for_each_image};
use crate::Sums;

#[derive(Default)]
pub(super) struct Buffers<const K: usize> {
    points: Vec<[f32; K]>,
    /// Position, then heading and speed: what is read from a neighbor, side by side.
    others: Vec<(Vec3, Vec3, f32)>,
    states: Vec<(Kinematics, u32)>,
}

pub(super) fn tick<const K: usize>(
    mut boids: Query<(&mut Position, &mut Velocity, &mut Heading)>,
    setup: Res<Setup>,
    mut mean_neighbors: ResMut<MeanNeighbors>,
    mut buffers: Local<Buffers<K>>,
) {
    let Buffers { points, others, states } = &mut *buffers;
    points.clear();
    others.clear();
    states.clear();
    for (position, velocity, heading) in &boids {
        points.push(coordinates(position.0));
        others.push((position.0, heading.0, velocity.length()));
        states.push((Kinematics::new(position.0, velocity.0, heading.0), 0));
    }
    let tree = ImmutableKdTree::<f32, K>::new_from_slice(points).expect("the tree can be built");

    let Setup { settings, bounds } = &*setup;
    let range = settings.perception().range;
    states.par_iter_mut().enumerate().for_each(|(me, (state, count))| {
        let mut sums = Sums::default();
        let mut add = |from: Vec3, other: u32, distance_squared: f32| {
            if other as usize != me {
                let (position, heading, speed) = others[other as usize];
                sums.add(position - from, distance_squared, heading, speed, range);
            }
        };
        if let Some(nearest) = settings.perception().nearest {
            let with_self = NonZero::<usize>::MIN.saturating_add(nearest as usize);
            let point = coordinates(state.position());
            let query = tree.query(&point).nearest_n::<SquaredEuclidean<f32>>(with_self);
            for found in query.within(range * range).unsorted().execute() {
                add(state.position(), found.item, found.distance);
            }
        } else {
            for_each_image(state.position(), range, bounds, |from| {
                let point = coordinates(from);
                let query = tree.query(&point).within::<SquaredEuclidean<f32>>(range * range);
                query.unsorted().visit(|found| add(from, found.item, found.distance));
            });
        }
        *count = sums.count;
        *state = setup.advance(*state, &sums);
    });

    let mut total = 0_u64;
    for ((mut position, mut velocity, mut heading), (state, count)) in
        boids.iter_mut().zip(&*states)
    {
        (*position, *velocity, *heading) = setup.components(*state);
        total += u64::from(*count);
    }
    mean_neighbors.0 = total as f64 / states.len() as f64;
}

fn coordinates<const K: usize>(position: Vec3) -> [f32; K] {
    std::array::from_fn(|axis| position[axis])
}
