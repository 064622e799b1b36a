//! Turns the orientation of each boid that has one.

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use glam::Vec3;

use super::walls::Walls;
use crate::snapshot::{Snapshot, TickContext};
use crate::tasks::{CHUNK, chunks};
use crate::{Boid, Heading, Orientation, Position, Stage, TickStats, Velocity};

type State<'a> = (&'a Position, &'a Velocity, &'a Heading);

pub(crate) fn orient(
    mut boids: Query<(Entity, State<'static>, &mut Orientation), With<Boid>>,
    (snapshot, walls): (Res<Snapshot>, Walls),
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let mut tasks = Vec::new();
    for (entities, (positions, velocities, headings), orientations) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let states =
            positions.chunks(CHUNK).zip(headings.chunks(CHUNK).zip(velocities.chunks(CHUNK)));
        tasks.extend(entities.chunks(CHUNK).zip(states).zip(chunks(orientations)));
    }
    let threads = snapshot.context.threads.for_size(snapshot.boids.len());
    threads.for_each(
        tasks.into_iter(),
        |((entities, (positions, (headings, velocities))), orientations)| {
            snapshot.context.level.run(
                #[inline(always)]
                || {
                    let TickContext { space, dt, .. } = snapshot.context;
                    Orientation::follow(
                        orientations,
                        space,
                        dt,
                        #[inline(always)]
                        |row| {
                            Some((
                                headings[row].0,
                                velocities[row].length(),
                                snapshot.steered(entities[row]).filter(|it| !it.1.walks())?.1,
                            ))
                        },
                    );
                },
            );
            if !snapshot.any_walker {
                return;
            }
            let collider = walls.collider(&snapshot.context);
            for (row, orientation) in orientations.iter_mut().enumerate() {
                let settings = snapshot.steered(entities[row]).map(|(_, settings)| settings);
                if let Some(walker) =
                    settings.and_then(|it| collider.walker(entities[row], it, false))
                {
                    let normal =
                        walker.gait.tilts.then(|| walker.normal(positions[row].0)).flatten();
                    orientation.stand(
                        headings[row].0,
                        normal.unwrap_or(Vec3::Y),
                        snapshot.context.dt,
                    );
                }
            }
        },
    );
    stats.durations[Stage::Integrate as usize] += start.elapsed();
}
