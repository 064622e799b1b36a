//! From `Position` to `Transform`.

use std::cell::Cell;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use glam::{BVec3A, Quat, Vec3, Vec3A, Vec4};

use super::facing::Corrections;
use super::parents::{Linked, Parent, Parents, Relative};
use super::{Driven, Facing, Link};
use crate::tick::{CHUNK, Frame, Snapshot, chunks};
use crate::{InFlock, Orientation, Position, Space, WorldSettings};

/// How ticks fall among frames.
#[derive(Resource)]
pub(crate) struct Pacing {
    /// Whether frames come between ticks of a fixed length.
    pub is_fixed: bool,
    /// The time at which the last tick ended.
    last_tick: Duration,
}

impl Pacing {
    pub fn new(is_fixed: bool) -> Self {
        Self { is_fixed, last_tick: Duration::ZERO }
    }
}

pub(crate) fn interpolates(pacing: Res<Pacing>, settings: Res<WorldSettings>) -> bool {
    pacing.is_fixed && settings.interpolate
}

/// Notes the move that each has made, and its orientation before that follows.
pub(crate) fn finish_tick(
    mut driven: Query<(&Position, Option<&Orientation>, &mut Link), Driven>,
    (snapshot, time): (Res<Snapshot>, Res<Time>),
    mut pacing: ResMut<Pacing>,
) {
    pacing.last_tick = time.elapsed();
    let (frame, count, mut tasks) = (&snapshot.frame, driven.count(), Vec::new());
    for (positions, orientations, links) in driven.contiguous_iter_mut().into_iter().flatten() {
        let rows = positions.chunks(CHUNK).zip(chunks(links)).zip((0..).step_by(CHUNK));
        tasks.extend(rows.map(|(rows, first)| (rows, orientations.map(|all| &all[first..]))));
    }
    frame.threads.for_size(count).for_each(
        tasks.into_iter(),
        |((positions, links), orientations)| {
            for (row, (position, link)) in positions.iter().zip(links).enumerate() {
                let step = frame.offset(link.position, position.0);
                (link.step, link.position) =
                    (if step.is_finite() { step } else { Vec3::ZERO }, position.0);
                link.orientation = orientations.map_or(link.orientation, |all| all[row]);
                link.was_driven = true;
            }
        },
    );
}

type Followed = (Driven, With<Link>);

/// Whether the parents are other than they were a frame ago.
pub(super) fn have_parents_moved(
    (children, all): (Query<&ChildOf, Followed>, Query<Relative<'static>>),
    adopted: Query<(), (Followed, Changed<ChildOf>)>,
    mut before: Local<Parents>,
) -> bool {
    let mut now = Parents::default();
    now.find((children, all));
    std::mem::replace(&mut *before, now) != *before || !adopted.is_empty()
}

type Shown<'a> = (
    (&'a mut Transform, &'a mut Link, &'a Position),
    (Option<&'a Orientation>, Option<&'a ChildOf>, Option<&'a Facing>, Option<&'a InFlock>),
);

/// Part of one table.
struct Rows<'a> {
    transforms: &'a mut [Transform],
    links: &'a mut [Link],
    /// Where the two above start in the columns below.
    first: usize,
    positions: &'a [Position],
    orientations: Option<&'a [Orientation]>,
    children: Option<&'a [ChildOf]>,
    facings: Option<&'a [Facing]>,
    flocks: Option<&'a [InFlock]>,
}

/// Puts each between where the last two ticks left it, as far along as the frame is.
pub(crate) fn write_transforms<F: ArchetypeFilter + 'static>(
    mut queries: ParamSet<Linked<Shown<'static>, (Driven, F)>>,
    (settings, snapshot, facings): (Res<WorldSettings>, Res<Snapshot>, Query<&'static Facing>),
    (pacing, fixed): (Res<Pacing>, Option<Res<Time<Fixed>>>),
    mut parents: Local<Parents>,
) {
    // If fixed time has gone on without a tick, the game has switched the stages off.
    let ticking = fixed.filter(|fixed| {
        pacing.is_fixed && settings.interpolate && fixed.elapsed() == pacing.last_tick
    });
    let behind = ticking.map_or(0.0, |fixed| (1.0 - fixed.overstep_fraction()).max(0.0));

    parents.find(queries.p0());
    let (mut driven, mut tasks) = (queries.p1(), Vec::new());
    let count = driven.count();
    for ((transforms, links, positions), (orientations, children, facings, flocks)) in
        driven.contiguous_iter_mut().into_iter().flatten()
    {
        let parts = chunks(transforms).zip(chunks(links)).zip((0..).step_by(CHUNK));
        tasks.extend(parts.map(|((transforms, links), first)| Rows {
            transforms,
            links,
            first,
            positions,
            orientations,
            children,
            facings,
            flocks,
        }));
    }
    let parents = &*parents;
    settings.threads.for_size(count).for_each(tasks.into_iter(), |rows| {
        let corrections = Corrections::new(&facings, settings.space);
        settings.simd.run(
            #[inline(always)]
            || match (rows.children, (settings.space, &snapshot.frame)) {
                (None, world) => rows.write(behind, world, |_| Parent(None), corrections),
                (Some(children), world) => {
                    let last = Cell::new((&children[0], parents.of(children.first())));
                    let parent_of = |row: usize| {
                        if children[row] != *last.get().0 {
                            last.set((&children[row], parents.of(children.get(row))));
                        }
                        last.get().1
                    };
                    rows.write(behind, world, parent_of, corrections);
                }
            },
        );
    });
}

impl Rows<'_> {
    /// `behind` is the share of the last tick that the picture has yet to show.
    #[inline(always)]
    fn write<'p>(
        self,
        behind: f32,
        (space, frame): (Space, &Frame),
        parent_of: impl Fn(usize) -> Parent<'p>,
        mut corrections: Corrections,
    ) {
        let (rows, axes) =
            (self.first..self.first + self.links.len(), BVec3A::from_array(space.axes().into()));
        let shown = self.transforms.iter_mut().zip(self.links).zip(&self.positions[rows.clone()]);
        for (((transform, link), position), row) in shown.zip(rows) {
            let (parent, before) = (parent_of(row), Vec3A::from(transform.translation));
            // The game has moved it, and the next tick will take that in.
            if before != link.translation.into()
                && parent.differ(link.translation, transform.translation, space)
            {
                continue;
            }
            // A teleport is shown at once.
            let position = Vec3A::from(position.0);
            let behind = if position == link.position.into() { behind } else { 0.0 };
            let place = frame.wrap(position - Vec3A::from(link.step) * behind);
            let translation = match parent.0 {
                None => Vec3A::select(axes & place.is_finite_mask(), place, before).into(),
                Some(_) => parent.place(before.into(), place.into(), space),
            };
            (transform.translation, link.translation) = (translation, translation);

            if let Some(now) = self.orientations.and_then(|all| all[row].get())
                && let Some(correction) = corrections
                    .of(self.facings.map(|all| all[row]), self.flocks.map(|all| all[row]))
            {
                let rotation =
                    between(now, link.orientation.get().unwrap_or(now), behind) * correction;
                transform.rotation =
                    parent.0.map_or(rotation, |pose| pose.rotation.conjugate() * rotation);
            }
        }
    }
}

/// [`Quat::lerp`], without a root or a division for the small turns that nearly all are.
#[inline(always)]
fn between(from: Quat, to: Quat, share: f32) -> Quat {
    match 1.0 - from.dot(to) {
        gap @ ..0.004 => Quat::from_vec4(
            Vec4::from(from).lerp(to.into(), share) * (1.0 + share * (1.0 - share) * gap),
        ),
        _ => from.lerp(to, share),
    }
}
