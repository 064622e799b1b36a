//! Copies boids and their settings out of the ECS.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_time::Time;
use flockwork_spatial::{make_room, split_lengths};

use crate::fault::Faults;
use crate::prelude::*;
use crate::snapshot::{BoidState, Kinematics, Profile, Snapshot, TickContext, WholeWorld};
use crate::steering::rule::HasRules;
use crate::tasks::CHUNK;
use crate::{BoidSettings, Clock, FaultKind, Stage, TickStats};

type Settings<'a> =
    (Option<&'a Perception>, Option<&'a Motion>, Option<&'a Body>, Option<&'a Blend>);
type State<'a> = (&'a Position, &'a Velocity, &'a Heading);
type BoidData<'a> = (
    (Entity, &'a BoidId),
    State<'a>,
    Option<&'a InFlock>,
    Settings<'a>,
    (Has<HasRules>, Has<Unsteered>),
);

pub(crate) fn gather(
    (settings, time, clock): (Res<WorldSettings>, Res<Time>, Res<Clock>),
    flocks: Query<(Entity, Settings<'static>), With<Flock>>,
    boids: Query<BoidData<'static>, With<Boid>>,
    faults: Res<Faults>,
    mut snapshot: ResMut<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let Snapshot { context, rows, profiles, groups, totals, outcomes, first_boids, .. } =
        &mut *snapshot;
    *context =
        TickContext::new(&settings, checked_bounds(&settings, &faults), *clock, time.delta_secs());

    first_boids.take();
    groups.clear();
    let mut sources = vec![SettingsSource::DEFAULT];
    for (flock, own) in &flocks {
        groups.insert(flock, sources.len() as u32);
        sources.push(SettingsSource {
            flock: Some(flock),
            ..SettingsSource::DEFAULT.replaced_by(flock, own)
        });
    }

    let mut tables = Vec::new();
    match boids.contiguous_iter() {
        Ok(columns) => {
            tables.extend(columns.map(|(who, state, flocks, own, (has_rules, is_unsteered))| {
                Table { who, state, flocks, own, has_rules, is_unsteered }
            }))
        }
        Err(_) => faults.report(None, FaultKind::SparseFilter),
    }
    let chunks: Vec<(&Table, Range<usize>)> = tables.iter().flat_map(Table::chunks).collect();
    let row_counts = || chunks.iter().map(|(_, rows)| rows.len());
    let profile_counts =
        || chunks.iter().map(|(table, rows)| rows.len() * usize::from(table.is_individual()));
    make_room(rows, row_counts().sum());
    rows.resize(row_counts().sum(), BoidState::ABSENT);
    let any_unsteered = tables.iter().any(|table| table.is_unsteered);
    let shared_count = sources.len() * (1 + usize::from(any_unsteered));
    profiles.resize(shared_count + profile_counts().sum::<usize>(), Profile::invalid());

    let (shared, individual) = profiles.split_at_mut(shared_count);
    for ((profile, source), group) in shared.iter_mut().zip(&sources).zip(0..) {
        *profile = source.resolve(group, context, |error| faults.report(source.flock, error));
    }
    let (steered, unsteered) = shared.split_at_mut(sources.len());
    for (copy, profile) in unsteered.iter_mut().zip(steered) {
        *copy = Profile { is_steered: false, ..profile.clone() };
    }

    let reader = Reader {
        context,
        groups,
        sources: &sources,
        shared,
        faults: &faults,
        totals: Totals::default(),
    };
    let first_profiles = profile_counts()
        .scan(shared_count, |next, count| Some(std::mem::replace(next, *next + count)));
    let threads = context.threads.for_size(rows.len());
    let outputs =
        split_lengths(rows, row_counts()).zip(split_lengths(individual, profile_counts()));
    threads.for_each(
        chunks.iter().zip(outputs).zip(first_profiles),
        |(((table, range), (rows, profiles)), first)| {
            context.simd.run(
                #[inline(always)]
                || reader.read(table, range.clone(), rows, profiles, first),
            );
        },
    );

    let Totals { boids, range_bits, last_entity } = reader.totals;
    *totals = WholeWorld::from_totals(boids.into_inner(), range_bits.into_inner());
    outcomes.begin(last_entity.into_inner());
    stats.durations[Stage::Gather as usize] = start.elapsed();
}

fn checked_bounds(settings: &WorldSettings, faults: &Faults) -> Bounds {
    settings.bounds.validate(settings.space).map(|()| settings.bounds).unwrap_or_else(|error| {
        faults.report(None, FaultKind::Ignored(error.inside("bounds")));
        Bounds::Open
    })
}

/// The components that a profile is made from.
#[derive(Clone, Copy)]
struct SettingsSource<'a> {
    flock: Option<Entity>,
    perception: &'a Perception,
    motion: &'a Motion,
    body: &'a Body,
    blend: &'a Blend,
    blend_holder: Option<Entity>,
}

impl<'a> SettingsSource<'a> {
    const DEFAULT: SettingsSource<'static> = SettingsSource {
        flock: None,
        perception: &Perception::DEFAULT,
        motion: &Motion::DEFAULT,
        body: &Body::DEFAULT,
        blend: &Blend::Priority,
        blend_holder: None,
    };

    /// These settings, with those that `holder` has of its own in their place.
    fn replaced_by(self, holder: Entity, (perception, motion, body, blend): Settings<'a>) -> Self {
        Self {
            flock: self.flock,
            perception: perception.unwrap_or(self.perception),
            motion: motion.unwrap_or(self.motion),
            body: body.unwrap_or(self.body),
            blend: blend.unwrap_or(self.blend),
            blend_holder: blend.map(|_| holder).or(self.blend_holder),
        }
    }

    #[inline(always)]
    fn resolve(
        &self,
        group: u32,
        context: &TickContext,
        report: impl FnOnce(FaultKind),
    ) -> Profile {
        let settings =
            self.blend.validate().map_err(|error| error.inside("blend")).and_then(|()| {
                BoidSettings::new(
                    self.perception,
                    self.motion,
                    self.body,
                    context.space,
                    context.dt,
                )
            });
        match settings {
            Ok(settings) => Profile {
                is_valid: true,
                is_steered: true,
                settings,
                blend_holder: self.blend_holder.filter(|_| !matches!(self.blend, Blend::Priority)),
                group,
                flock: self.flock,
                ruled_boid: None,
            },
            Err(error) => {
                report(FaultKind::Boid(error));
                Profile { group, flock: self.flock, ..Profile::invalid() }
            }
        }
    }
}

type OwnColumns<'a> =
    (Option<&'a [Perception]>, Option<&'a [Motion]>, Option<&'a [Body]>, Option<&'a [Blend]>);

/// The columns of the boids that have one set of components.
struct Table<'a> {
    who: (&'a [Entity], &'a [BoidId]),
    state: (&'a [Position], &'a [Velocity], &'a [Heading]),
    flocks: Option<&'a [InFlock]>,
    own: OwnColumns<'a>,
    has_rules: bool,
    is_unsteered: bool,
}

impl<'a> Table<'a> {
    fn chunks(&self) -> impl Iterator<Item = (&Self, Range<usize>)> {
        let len = self.who.0.len();
        (0..len).step_by(CHUNK).map(move |start| (self, start..len.min(start + CHUNK)))
    }

    /// Whether each boid needs a profile of its own.
    fn is_individual(&self) -> bool {
        self.has_rules || !matches!(self.own, (None, None, None, None))
    }

    fn own(&self, row: usize) -> Settings<'a> {
        let (perception, motion, body, blend) = self.own;
        (
            perception.map(|c| &c[row]),
            motion.map(|c| &c[row]),
            body.map(|c| &c[row]),
            blend.map(|c| &c[row]),
        )
    }
}

/// The sums are of integers, so that the order of the tasks cannot show.
#[derive(Default)]
struct Totals {
    boids: AtomicU64,
    range_bits: AtomicU64,
    last_entity: AtomicU32,
}

struct Reader<'a> {
    context: &'a TickContext,
    groups: &'a EntityHashMap<u32>,
    sources: &'a [SettingsSource<'a>],
    shared: &'a [Profile],
    faults: &'a Faults,
    totals: Totals,
}

impl Reader<'_> {
    /// `profiles` is empty unless the table is individual. The first of them has the number `first`.
    #[inline(always)]
    fn read(
        &self,
        table: &Table,
        range: Range<usize>,
        rows: &mut [BoidState],
        profiles: &mut [Profile],
        first: usize,
    ) {
        let (mut count, mut range_bits, mut last_entity) = (0, 0, 0);
        let (mut flock, mut group) = (None, 0);
        let unsteered = if table.is_unsteered { self.sources.len() as u32 } else { 0 };
        let (entities, ids) = (&table.who.0[range.clone()], &table.who.1[range.clone()]);
        let (positions, velocities, headings) = (
            &table.state.0[range.clone()],
            &table.state.1[range.clone()],
            &table.state.2[range.clone()],
        );
        let (flocks, rows) =
            (table.flocks.map(|flocks| &flocks[range.clone()]), &mut rows[..entities.len()]);
        for row in 0..entities.len() {
            let (entity, id) = (entities[row], ids[row]);
            let in_flock = flocks.map(|flocks| flocks[row].0);
            if in_flock != flock {
                flock = in_flock;
                group = flock.and_then(|flock| self.groups.get(&flock).copied()).unwrap_or(0);
            }
            let (profile, number) = match profiles.get_mut(row) {
                Some(profile) => {
                    *profile = self.individual(table, range.start + row, group);
                    (&*profile, (first + row) as u32)
                }
                None => (&self.shared[(unsteered + group) as usize], unsteered + group),
            };

            let state =
                Kinematics::read(positions[row], velocities[row], headings[row], &id, self.context);
            rows[row] = match (profile.is_valid, state) {
                (true, Some(state)) => {
                    let settings = &profile.settings;
                    count += 1;
                    range_bits += u64::from(settings.perception().range.to_bits());
                    last_entity = last_entity.max(entity.index_u32());
                    BoidState::new(entity, id, state, settings.radius(), number)
                }
                (false, _) => BoidState::ABSENT,
                (_, None) => {
                    self.faults.report(Some(entity), FaultKind::NotFinite);
                    BoidState::ABSENT
                }
            };
        }
        self.totals.boids.fetch_add(count, Ordering::Relaxed);
        self.totals.range_bits.fetch_add(range_bits, Ordering::Relaxed);
        self.totals.last_entity.fetch_max(last_entity, Ordering::Relaxed);
    }

    #[inline(never)]
    fn individual(&self, table: &Table, row: usize, group: u32) -> Profile {
        let entity = table.who.0[row];
        let source = self.sources[group as usize].replaced_by(entity, table.own(row));
        let profile = source.resolve(group, self.context, |fault| {
            // If the flock's settings are bad too, the flock has been named already.
            if self.shared[group as usize].is_valid {
                self.faults.report(Some(entity), fault);
            }
        });
        let is_steered = profile.is_steered && !table.is_unsteered;
        Profile { ruled_boid: table.has_rules.then_some(entity), is_steered, ..profile }
    }
}
