//! Resolves the settings of flocks and of single boids into profiles.
//!
//! The few profiles of whole flocks are resolved in each tick. Each of the others stands until one of the components
//! that it was made from is written, comes or goes. None stands while the rules of single boids bring defaults of their own.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::entity::{Entities, EntityHashMap};
use bevy_ecs::system::SystemChangeTick;
use flockwork_spatial::split_lengths;

use super::flocks::Group;
use super::tables::Table;
use super::variants::Variants;
use crate::fault::Faults;
use crate::runner::RuleDefaults;
use crate::snapshot::{Essentials, Origin, Profile, Snapshot, TickContext};
use crate::tasks::CHUNK;
use crate::{FaultKind, SettingError, Vary};

/// All that the profiles are made from.
pub(super) struct ProfileInputs<'a> {
    pub groups: &'a [Group<'a>],
    pub tables: &'a [Table<'a>],
    pub defaults: &'a RuleDefaults,
    pub entities: &'a Entities,
    pub ticks: SystemChangeTick,
    pub faults: &'a Faults,
}

/// Some consecutive profiles, in each of the snapshot's lists.
struct ProfileSlices<'a> {
    profiles: &'a mut [Profile],
    essentials: &'a mut [Essentials],
    origins: &'a mut [Origin],
}

impl ProfileInputs<'_> {
    /// Fills in the snapshot's groups and profiles.
    pub fn resolve(&self, snapshot: &mut Snapshot) -> Variants {
        let count_before = snapshot.origins.len();
        let (variants, single_boids) = self.make_room(snapshot);
        let Snapshot { context, profiles, shared_profiles, essentials, origins, groups, .. } =
            &mut *snapshot;
        let (shared, profiles) = profiles.split_at_mut(*shared_profiles);
        let (of_shared, essentials) = essentials.split_at_mut(*shared_profiles);
        self.resolve_shared(shared, of_shared, context);

        let varied = ProfileSlices {
            profiles: &mut profiles[single_boids..],
            essentials: &mut essentials[single_boids..],
            origins: &mut origins[single_boids..],
        };
        let any_changed = AtomicBool::new(self.resolve_variants(&variants, shared, varied));

        let mut chunks = Vec::new();
        for table in self.tables.iter().filter(|table| table.first_individual.is_some()) {
            let len = table.numbers.len();
            chunks.extend(
                (0..len).step_by(CHUNK).map(|start| (table, start..len.min(start + CHUNK))),
            );
        }
        let lengths = || chunks.iter().map(|(_, rows)| rows.len());
        let outputs = (split_lengths(profiles, lengths())
            .zip(split_lengths(essentials, lengths())))
        .zip(split_lengths(origins, lengths()))
        .map(|((profiles, essentials), origins)| ProfileSlices { profiles, essentials, origins });
        context.threads.for_size(single_boids).for_each(
            chunks.iter().zip(outputs),
            |((table, rows), to)| {
                any_changed.fetch_or(
                    self.resolve_boids(table, rows.clone(), (groups, shared), context, to),
                    Relaxed,
                );
            },
        );
        if any_changed.into_inner() || origins.len() != count_before {
            snapshot.origins_changed = self.ticks.this_run();
        }
        self.sum_up(snapshot);
        variants
    }

    /// Numbers the groups, and gives the lists their lengths. Returns the variants, and the number of boids that
    /// have profiles of their own.
    fn make_room(&self, snapshot: &mut Snapshot) -> (Variants, usize) {
        let Snapshot {
            context,
            profiles,
            shared_profiles,
            essentials,
            origins,
            groups,
            hurried,
            ..
        } = snapshot;
        groups.clear();
        groups.extend(
            self.groups.iter().zip(0..).filter_map(|(it, group)| Some((it.source.flock?, group))),
        );
        let any_unsteered = self.tables.iter().any(|table| table.is_unsteered);
        let shared = self.groups.len() * (1 + usize::from(any_unsteered));
        if std::mem::replace(shared_profiles, shared) != shared {
            origins.clear();
        }
        if !hurried.is_empty() {
            hurried.clear();
            profiles.iter_mut().for_each(|profile| profile.settings.is_constrained = false);
        }
        let of_boids = self.tables.iter().filter(|table| table.first_individual.is_some());
        let single_boids = of_boids.map(|table| table.numbers.len()).sum();
        let are_varied = self.groups.iter().map(|group| group.source.vary != Vary::default());
        let variants =
            Variants::find(are_varied, (self.tables, groups), context.seed, shared + single_boids);
        origins.resize(single_boids + variants.count(), Origin::NONE);
        profiles.resize_with(shared + origins.len(), Profile::invalid);
        essentials.resize(profiles.len(), Essentials::default());
        (variants, single_boids)
    }

    fn resolve_shared(
        &self,
        profiles: &mut [Profile],
        essentials: &mut [Essentials],
        context: &TickContext,
    ) {
        let (steered, unsteered) = profiles.split_at_mut(self.groups.len());
        for ((profile, Group { source, .. }), group) in steered.iter_mut().zip(self.groups).zip(0..)
        {
            if let Err(error) = source.resolve(group, context, profile) {
                self.faults.report(source.flock, FaultKind::Boid(error));
            }
        }
        for (copy, profile) in unsteered.iter_mut().zip(steered) {
            *copy = Profile { is_steered: false, ..profile.clone() };
        }
        for (essentials, profile) in essentials.iter_mut().zip(profiles) {
            *essentials = profile.essentials();
        }
    }

    /// Returns whether any has changed.
    fn resolve_variants(&self, variants: &Variants, shared: &[Profile], to: ProfileSlices) -> bool {
        let mut any_changed = false;
        for (number, (group, variant)) in variants.all().enumerate() {
            let (Group { source, is_changed }, origin) =
                (&self.groups[group], &mut to.origins[number]);
            let (holder, form) = (source.flock.expect("only a flock varies"), variant as u32);
            if *is_changed || origin.holder != holder || origin.form != form {
                let profile = &mut to.profiles[number];
                profile.clone_from(&shared[group]);
                profile.settings.vary(&source.vary, variant);
                to.essentials[number] = profile.essentials();
                *origin =
                    Origin { holder, form, ruled_boid: None, resolved: self.ticks.this_run() };
                any_changed = true;
            }
        }
        any_changed
    }

    /// Returns whether any profile has changed.
    fn resolve_boids(
        &self,
        table: &Table,
        rows: Range<usize>,
        (groups, shared): (&EntityHashMap<u32>, &[Profile]),
        context: &TickContext,
        to: ProfileSlices,
    ) -> bool {
        let place =
            self.entities.get_spawned(table.entities[rows.start]).expect("the boid is in a table");
        let (form, last_run, now) =
            (place.table_id.as_u32(), self.ticks.last_run(), self.ticks.this_run());
        let (mut are_written, mut any_changed) = ([false; CHUNK], false);
        for changes in &table.changes {
            for (is_written, change) in are_written.iter_mut().zip(&changes[rows.clone()]) {
                *is_written |= change.is_newer_than(last_run, now);
            }
        }
        for (run, group) in table.runs(rows.clone(), groups) {
            for row in run {
                let (number, holder) = (row - rows.start, table.entities[row]);
                let (origin, essentials) = (&mut to.origins[number], &mut to.essentials[number]);
                // A fault has to be reported for as long as it lasts.
                let stands =
                    origin.holder == holder && origin.form == form && essentials.range > 0.0;
                if stands && !are_written[number] && !self.groups[group as usize].is_changed {
                    continue;
                }
                let profile = &mut to.profiles[number];
                // If the flock's settings are bad too, the flock has been named already.
                if let Err(error) = self.resolve_boid(table, row, group, context, profile)
                    && shared[group as usize].is_valid
                {
                    self.faults.report(Some(holder), FaultKind::Boid(error));
                }
                *essentials = profile.essentials();
                *origin = Origin { holder, form, ruled_boid: profile.ruled_boid, resolved: now };
                any_changed = true;
            }
        }
        any_changed
    }

    /// Overwrites `profile`, which is left invalid if a setting is.
    fn resolve_boid(
        &self,
        table: &Table,
        row: usize,
        group: u32,
        context: &TickContext,
        profile: &mut Profile,
    ) -> Result<(), SettingError> {
        let entity = table.entities[row];
        let mut source = self.groups[group as usize].source.replaced_by(entity, table.own(row));
        source.defaults = self.defaults.of_boids.get(&entity).unwrap_or(source.defaults);
        let mut result = source.resolve(group, context, profile);
        if source.vary != Vary::default() {
            let variant = Vary::variant(context.seed, table.ids[row].0);
            profile.settings.vary(&source.vary, variant);
        }
        if let Some(individuals) = table.individuals {
            result = result.and_then(|()| profile.settings.adopt(&individuals[row]));
            (profile.is_valid, profile.is_steered) = (result.is_ok(), result.is_ok());
        }
        if table.is_easing {
            profile.settings.ease();
        }
        profile.is_steered &= !table.is_unsteered;
        profile.ruled_boid = table.has_rules.then_some(entity);
        result
    }

    /// Notes what any profile may have, so that the later stages can skip what none has.
    fn sum_up(&self, snapshot: &mut Snapshot) {
        let (sources, tables) = (self.groups.iter().map(|group| &group.source), self.tables.iter());
        let shared = &snapshot.profiles[..snapshot.shared_profiles];
        snapshot.any_own_blend = shared.iter().any(|profile| profile.blend_holder.is_some())
            || tables.clone().any(|table| table.blends.is_some());
        let mut movers = sources.clone().zip(shared).filter(|it| it.0.mover.is_some());
        let any_own = tables.clone().any(|table| table.movers.is_some());
        snapshot.context.any_propelled =
            any_own || movers.clone().any(|it| it.1.settings.is_propelled());
        snapshot.context.any_mover =
            any_own || movers.any(|(_, it)| !(it.is_valid && it.settings.is_propelled()));
        let own_bodies = tables.filter_map(|table| table.bodies).flatten();
        snapshot.any_solid =
            sources.map(|source| source.body).chain(own_bodies).any(|body| body.solid);
    }
}
