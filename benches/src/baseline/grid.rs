//! The loop on a dense grid, as fast as it gets without SIMD. A counting sort puts the boids in
//! rows of cells, so the 27 cells around a boid are nine stretches of memory.

use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::snapshot::Kinematics;
use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::{MeanNeighbors, Setup, for_each_image};
use crate::Sums;

/// Cells are as wide as the range, but this many times finer along a row, which trims its ends.
const FINER: f32 = 4.0;

#[derive(Default)]
pub(super) struct Buffers {
    states: Vec<Kinematics>,
    /// First the cell of each boid, and then its place in the sorted order.
    places: Vec<u32>,
    /// Where each cell's boids start.
    starts: Vec<u32>,
    order: Vec<u32>,
    positions: Vec<Vec3>,
    /// The heading and the speed.
    courses: Vec<(Vec3, f32)>,
    moved: Vec<(Kinematics, u32)>,
}

pub(super) fn tick(
    mut boids: Query<(&mut Position, &mut Velocity, &mut Heading)>,
    setup: Res<Setup>,
    mut mean_neighbors: ResMut<MeanNeighbors>,
    mut buffers: Local<Buffers>,
) {
    let Buffers { states, places, starts, order, positions, courses, moved } = &mut *buffers;
    let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    states.clear();
    states.extend(boids.iter().map(|(position, velocity, heading)| {
        (min, max) = (min.min(position.0), max.max(position.0));
        Kinematics::new(position.0, velocity.0, heading.0)
    }));

    let range = setup.settings.perception().range;
    let scale = Vec3::new(FINER, 1.0, 1.0) / range;
    let last = ((max - min) * scale).as_uvec3();
    let cell_of = |position: Vec3| ((position - min) * scale).as_uvec3().min(last);
    let number = |cell: UVec3| (cell.z * (last.y + 1) + cell.y) * (last.x + 1) + cell.x;
    states.par_iter().map(|state| number(cell_of(state.position()))).collect_into_vec(places);
    starts.clear();
    starts.resize(number(last) as usize + 3, 0);
    places.iter().for_each(|&cell| starts[cell as usize + 2] += 1);
    (2..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
    order.resize(states.len(), 0);
    for (place, boid) in places.iter_mut().zip(0..) {
        let next = &mut starts[*place as usize + 1];
        (order[*next as usize], *place) = (boid, *next);
        *next += 1;
    }
    let sorted = || order.par_iter().map(|&boid| states[boid as usize]);
    sorted()
        .map(|state| (state.position(), (state.heading(), state.velocity().length())))
        .unzip_into_vecs(positions, courses);

    let steer = |near: &mut Vec<u32>, (me, state): (usize, Kinematics)| {
        let mut sums = Sums::default();
        for_each_image(state.position(), range, &setup.bounds, |from| {
            let (low, high, mut count) = (cell_of(from - range), cell_of(from + range), 0);
            for z in low.z..high.z + 1 {
                for y in low.y..high.y + 1 {
                    let start = starts[number(UVec3::new(low.x, y, z)) as usize];
                    let end = starts[number(UVec3::new(high.x, y, z)) as usize + 1];
                    near.resize(near.len().max(count + (end - start) as usize), 0);
                    // Few are in range, so a branch here would often be mispredicted.
                    for (position, other) in
                        positions[start as usize..end as usize].iter().zip(start..)
                    {
                        near[count] = other;
                        count += usize::from(position.distance_squared(from) <= range * range);
                    }
                }
            }
            for &other in near[..count].iter().filter(|&&other| other as usize != me) {
                let (offset, (heading, speed)) =
                    (positions[other as usize] - from, courses[other as usize]);
                sums.add(offset, offset.length_squared(), heading, speed, range);
            }
        });
        (setup.advance(state, &sums), sums.count)
    };
    sorted().enumerate().with_min_len(256).map_init(Vec::new, steer).collect_into_vec(moved);

    let mut total = 0_u64;
    for ((mut position, mut velocity, mut heading), &place) in boids.iter_mut().zip(&*places) {
        let (state, count) = moved[place as usize];
        (*position, *velocity, *heading) = setup.components(state);
        total += u64::from(count);
    }
    mean_neighbors.0 = total as f64 / states.len() as f64;
}
