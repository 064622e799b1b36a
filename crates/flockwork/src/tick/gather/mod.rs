//! Copies boids and their settings out of the ECS.

mod profiles;
mod reader;
mod tables;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_time::Time;

use self::profiles::resolve_profiles;
use self::reader::Reader;
use self::tables::{BoidData, Settings, Table};
use crate::fault::Faults;
use crate::snapshot::{Snapshot, TickContext, WholeWorld};
use crate::{Boid, Bounds, Clock, FaultKind, Flock, Stage, TickStats, WorldSettings};

pub(crate) fn gather(
    (settings, time, clock): (Res<WorldSettings>, Res<Time>, Res<Clock>),
    flocks: Query<(Entity, Settings<'static>), With<Flock>>,
    boids: Query<BoidData<'static>, With<Boid>>,
    (faults, whole): (Res<Faults>, Option<Res<WholeWorld>>),
    mut snapshot: ResMut<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    snapshot.context =
        TickContext::new(&settings, checked_bounds(&settings, &faults), *clock, time.delta_secs());
    snapshot.first_boids.take();
    let tables = Table::all(&boids).unwrap_or_else(|| {
        faults.report(None, FaultKind::SparseFilter);
        Vec::new()
    });
    resolve_profiles(flocks.iter(), &tables, &faults, &mut snapshot);

    // Each boid is copied once, straight into its region of space.
    let Snapshot { context, essentials, shared_profiles, groups, index, boids, outcomes, .. } =
        &mut *snapshot;
    let reader = Reader::new(&tables, (essentials, *shared_profiles), groups, context, &faults);
    index.locate(&reader, &context.threads);
    let mut index_settings = whole.map_or(reader.whole_world(), |whole| *whole).index_settings();
    (index_settings.simd, index_settings.period) = (context.simd, context.period);
    index.deal(&reader, boids, &index_settings, &context.threads);
    outcomes.begin(reader.last_entity());
    stats.durations[Stage::Gather as usize] = start.elapsed();
}

fn checked_bounds(settings: &WorldSettings, faults: &Faults) -> Bounds {
    settings.bounds.validate(settings.space).map(|()| settings.bounds).unwrap_or_else(|error| {
        faults.report(None, FaultKind::Ignored(error.inside("bounds")));
        Bounds::Open
    })
}
