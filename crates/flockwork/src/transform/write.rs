//! From `Position` to `Transform`.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_ecs::query::ArchetypeFilter;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use glam::{Quat, Vec3, Vec4};

use super::facing::Corrections;
use super::parents::{Linked, Parents, Relative};
use super::{Driven, Facing, Link};
use crate::tick::{CHUNK, Frame, Snapshot, chunks};
use crate::{InFlock, Orientation, Position, WorldSettings};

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
                (link.step, link.position) = (frame.offset(link.position, position.0), position.0);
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
            || rows.write(behind, &settings, &snapshot.frame, parents, corrections),
        );
    });
}

impl Rows<'_> {
    /// `behind` is the share of the last tick that the picture has yet to show.
    #[inline(always)]
    fn write(
        self,
        behind: f32,
        settings: &WorldSettings,
        frame: &Frame,
        parents: &Parents,
        mut corrections: Corrections,
    ) {
        for ((transform, link), row) in self.transforms.iter_mut().zip(self.links).zip(self.first..)
        {
            let parent = parents.of(self.children.map(|children| &children[row]));
            // The game has moved it, and the next tick will take that in.
            if parent.differ(link.translation, transform.translation, settings.space) {
                continue;
            }
            // A teleport is shown at once.
            let position = self.positions[row].0;
            let behind = if position == link.position { behind } else { 0.0 };
            let back = if link.step.is_finite() { link.step * behind } else { Vec3::ZERO };
            let shown = frame.wrap((position - back).into()).into();
            transform.translation = parent.place(transform.translation, shown, settings.space);
            link.translation = transform.translation;

            if let Some(now) = self.orientations.and_then(|all| all[row].get())
                && let Some(correction) = corrections
                    .of(self.facings.map(|all| all[row]), self.flocks.map(|all| all[row]))
            {
                let before =
                    link.orientation.get().filter(|before| before.dot(now) >= 0.0).unwrap_or(now);
                let between = Vec4::from(now).lerp(before.into(), behind).normalize();
                let rotation = Quat::from_vec4(between) * correction;
                transform.rotation =
                    parent.0.map_or(rotation, |pose| pose.rotation.conjugate() * rotation);
            }
        }
    }
}
