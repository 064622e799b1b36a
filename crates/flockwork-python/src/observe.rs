//! What each boid sees of its nearest neighbors, in its own frame.

use flockwork::{Space, WorldSettings};
use flockwork_loader::Error;
use flockwork_spatial::{Groups, Index, IndexKind, IndexSettings, Period, Point, Query, Threads};
use glam::{Mat3, Vec3};
use pyo3::prelude::*;

use crate::running::Running;

/// Up to this many boids are quicker compared with each other than put into an index.
const FEW: usize = 32;
/// Such a comparison keeps this many of the nearest, in order.
const KEPT: usize = 8;

/// How many neighbors are observed, within which range, and of which flocks.
#[derive(FromPyObject)]
pub struct Sight(pub usize, Option<f32>, Option<Vec<String>>);

/// The memory of an observation.
#[derive(Default)]
pub struct Observer {
    index: Index,
    points: [Vec<Point>; 2],
    /// The bits of the squared distance of each neighbor, above those of its row.
    near: Vec<u64>,
}

/// Where the entries of some boids go. They start out as no neighbor.
pub struct Entries<'a> {
    pub rows: &'a mut [i64],
    pub offsets: &'a mut [[f32; 3]],
    pub velocities: &'a mut [[f32; 3]],
}

/// The unit vectors forward, to the left and up of a boid with this `heading`.
pub fn frame(heading: Vec3, space: Space) -> [Vec3; 3] {
    let forward = space.flatten(heading).normalize_or(Vec3::X);
    let left = space.left_of(forward);
    [forward, left, forward.cross(left)]
}

impl Observer {
    /// Fills in the `entries` of the boids whose roll has been called.
    pub fn observe(
        &mut self,
        run: &Running,
        Sight(nearest, range, sees): &Sight,
        entries: Entries,
    ) -> Result<(), Error> {
        flockwork::check::limit("range", *range).map_err(Error::input)?;
        let flocks = sees.iter().flatten().map(|name| run.simulation.flock(name));
        let (flocks, boids) = (flocks.collect::<Result<Vec<_>, _>>()?, &run.roll.boids);
        let (&WorldSettings { space, bounds, .. }, Self { index, points: [points, by_slot], near }) =
            (run.simulation.world().resource(), self);
        points.clear();
        points.extend(boids.iter().zip(0..).map(|(boid, row)| {
            let is_unseen = sees.is_some() && !flocks.contains(&boid.flock);
            Point::new(bounds.wrapped(space, space.flatten(boid.position)), row)
                .in_group(is_unseen.into())
        }));
        let (period, range) = (Period::new(bounds.period(space)), range.unwrap_or(f32::INFINITY));
        let offset = |own: usize, other: usize| {
            period.shortest(points[other].position - points[own].position)
        };
        let rank = |squared: f32, row: usize| u64::from(squared.to_bits()) << 32 | row as u64;
        let mut note = |own: usize, ranks: &[u64]| {
            let [forward, left, up] = frame(boids[own].heading, space);
            let into_frame = Mat3::from_cols(forward, left, up).transpose();
            for (other, entry) in ranks.iter().map(|&it| it as u32 as usize).zip(own * nearest..) {
                entries.rows[entry] = other as i64;
                entries.offsets[entry] = (into_frame * offset(own, other)).into();
                entries.velocities[entry] =
                    (into_frame * space.flatten(boids[other].velocity)).into();
            }
        };
        if boids.len() <= FEW && *nearest <= KEPT {
            for own in 0..boids.len() {
                let mut least = [u64::MAX; KEPT];
                for other in
                    (0..boids.len()).filter(|&other| other != own && points[other].group == 0)
                {
                    let mut new = rank(offset(own, other).length_squared(), other);
                    least.iter_mut().for_each(|it| (*it, new) = (new.min(*it), new.max(*it)));
                }
                let count = least.partition_point(|&it| it <= rank(range * range, boids.len()));
                note(own, &least[..count.min(*nearest)]);
            }
            return Ok(());
        }

        let ranges = run.simulation.flocks().iter().map(|it| it.settings.perception().range);
        let mut settings = IndexSettings::new(ranges.fold(f32::MIN_POSITIVE, f32::max));
        (settings.kind, settings.period) = (IndexKind::Grid, period);
        index.rebuild(points, |point| *point, by_slot, &settings, &Threads::single());
        let groups = if sees.is_some() { Groups::one(0) } else { Groups::ALL };
        index.for_each_neighborhood(
            &Query::new(range).with_nearest(*nearest).with_groups(groups),
            |slot, neighbors| {
                near.clear();
                near.extend(
                    neighbors
                        .iter()
                        .map(|(slot, squared)| rank(squared, by_slot[slot].id as usize)),
                );
                near.sort_unstable();
                note(by_slot[slot].id as usize, near);
            },
        );
        Ok(())
    }
}
