//! Resolves the settings of flocks and of single boids into profiles.

use bevy_ecs::prelude::*;
use flockwork_spatial::split_lengths;

use super::tables::{Settings, Table};
use super::variants::Variants;
use crate::fault::Faults;
use crate::runner::RuleDefaults;
use crate::settings::{AnyMoverSettings, Defaults};
use crate::snapshot::{Essentials, Profile, Snapshot, TickContext};
use crate::tasks::CHUNK;
use crate::{
    Blend, Body, BoidSettings, FaultKind, Motion, MovesBy, Perception, SettingError, Vary,
};

/// Fills in the snapshot's groups and profiles.
pub(super) fn resolve_profiles<'a>(
    flocks: impl Iterator<Item = (Entity, Settings<'a>, Option<&'a Vary>)>,
    tables: &[Table<'a>],
    defaults: &'a RuleDefaults,
    faults: &Faults,
    snapshot: &mut Snapshot,
) -> Variants {
    let Snapshot {
        context,
        profiles,
        shared_profiles,
        essentials,
        any_own_blend,
        any_mover,
        groups,
        ..
    } = snapshot;
    groups.clear();
    let mut sources = vec![SettingsSource::DEFAULT];
    for (flock, own, vary) in flocks {
        groups.insert(flock, sources.len() as u32);
        sources.push(SettingsSource {
            flock: Some(flock),
            defaults: defaults.of_flocks.get(&flock).unwrap_or(&Defaults::NONE),
            vary: vary.copied().unwrap_or_default(),
            ..SettingsSource::DEFAULT.replaced_by(flock, own)
        });
    }

    let mut chunks = Vec::new();
    for table in tables.iter().filter(|table| table.first_individual.is_some()) {
        let len = table.numbers.len();
        chunks.extend((0..len).step_by(CHUNK).map(|start| (table, start..len.min(start + CHUNK))));
    }
    let lengths = || chunks.iter().map(|(_, rows)| rows.len());
    let any_unsteered = tables.iter().any(|table| table.is_unsteered);
    *shared_profiles = sources.len() * (1 + usize::from(any_unsteered));
    let first_variant = *shared_profiles + lengths().sum::<usize>();
    let are_varied = sources.iter().map(|source| source.vary != Vary::default());
    let variants = Variants::find(are_varied, (tables, groups), context.seed, first_variant);
    profiles.resize(first_variant + variants.all().count(), Profile::invalid());
    essentials.resize(profiles.len(), Essentials::default());

    let (shared, individual) = profiles.split_at_mut(*shared_profiles);
    for ((profile, source), group) in shared.iter_mut().zip(&sources).zip(0..) {
        if let Err(error) = source.resolve(group, context, profile) {
            faults.report(source.flock, FaultKind::Boid(error));
        }
    }
    let (steered, unsteered) = shared.split_at_mut(sources.len());
    for (copy, profile) in unsteered.iter_mut().zip(steered) {
        *copy = Profile { is_steered: false, ..profile.clone() };
    }
    let (shared_essentials, individual_essentials) = essentials.split_at_mut(*shared_profiles);
    for (essentials, profile) in shared_essentials.iter_mut().zip(&*shared) {
        *essentials = profile.essentials();
    }
    *any_own_blend = shared.iter().any(|profile| profile.blend_holder.is_some())
        || tables.iter().any(Table::has_blends);
    *any_mover =
        sources.iter().any(|source| source.mover.is_some()) || tables.iter().any(Table::has_movers);

    let varied =
        individual.iter_mut().zip(&mut *individual_essentials).skip(first_variant - shared.len());
    for ((profile, essentials), (group, variant)) in varied.zip(variants.all()) {
        profile.clone_from(&shared[group]);
        profile.settings.scale(sources[group].vary.factors(variant));
        *essentials = profile.essentials();
    }

    let threads = context.threads.for_size(individual.len());
    let outputs =
        split_lengths(individual, lengths()).zip(split_lengths(individual_essentials, lengths()));
    threads.for_each(chunks.iter().zip(outputs), |((table, rows), (profiles, essentials))| {
        let mut outputs = profiles.iter_mut().zip(essentials);
        for (run, group) in table.runs(rows.clone(), groups) {
            let (flock, flock_is_valid) =
                (sources[group as usize], shared[group as usize].is_valid);
            for (row, (profile, essentials)) in run.zip(&mut outputs) {
                let entity = table.who.0[row];
                let mut source = flock.replaced_by(entity, table.own(row));
                source.defaults = defaults.of_boids.get(&entity).unwrap_or(source.defaults);
                let mut result = source.resolve(group, context, profile);
                if source.vary != Vary::default() {
                    let variant = Vary::variant(context.seed, table.who.1[row].0);
                    profile.settings.scale(source.vary.factors(variant));
                }
                if let Some(individuals) = table.individuals {
                    result = result.and_then(|()| profile.settings.adopt(&individuals[row]));
                    (profile.is_valid, profile.is_steered) = (result.is_ok(), result.is_ok());
                }
                // If the flock's settings are bad too, the flock has been named already.
                if let Err(error) = result
                    && flock_is_valid
                {
                    faults.report(Some(entity), FaultKind::Boid(error));
                }
                profile.is_steered &= !table.is_unsteered;
                profile.ruled_boid = table.has_rules.then_some(entity);
                *essentials = profile.essentials();
            }
        }
    });
    variants
}

/// The components that a profile is made from.
#[derive(Clone, Copy)]
struct SettingsSource<'a> {
    flock: Option<Entity>,
    perception: Option<&'a Perception>,
    motion: &'a Motion,
    body: &'a Body,
    blend: &'a Blend,
    blend_holder: Option<Entity>,
    mover: Option<&'a dyn AnyMoverSettings>,
    defaults: &'a Defaults,
    vary: Vary,
}

impl<'a> SettingsSource<'a> {
    const DEFAULT: SettingsSource<'static> = SettingsSource {
        flock: None,
        perception: None,
        motion: &Motion::DEFAULT,
        body: &Body::DEFAULT,
        blend: &Blend::Priority,
        blend_holder: None,
        mover: None,
        defaults: &Defaults::NONE,
        vary: Vary { cruise_speed: 0.0, radius: 0.0 },
    };

    /// These settings, with those that `holder` has of its own in their place.
    fn replaced_by(
        self,
        holder: Entity,
        (perception, motion, body, blend, mover): Settings<'a>,
    ) -> Self {
        Self {
            flock: self.flock,
            perception: perception.or(self.perception),
            motion: motion.unwrap_or(self.motion),
            body: body.unwrap_or(self.body),
            blend: blend.unwrap_or(self.blend),
            blend_holder: blend.map(|_| holder).or(self.blend_holder),
            mover: mover.and_then(MovesBy::settings).or(self.mover),
            defaults: self.defaults,
            vary: Vary {
                cruise_speed: motion.map_or(self.vary.cruise_speed, |_| 0.0),
                radius: body.map_or(self.vary.radius, |_| 0.0),
            },
        }
    }

    /// Overwrites `profile`, which is left invalid if a setting is.
    #[inline(always)]
    fn resolve(
        &self,
        group: u32,
        context: &TickContext,
        profile: &mut Profile,
    ) -> Result<(), SettingError> {
        (profile.group, profile.flock, profile.ruled_boid) = (group, self.flock, None);
        (profile.is_valid, profile.is_steered, profile.blend_holder) = (false, false, None);
        self.blend.validate().map_err(|error| error.inside("blend"))?;
        self.vary.validate().map_err(|error| error.inside("vary"))?;
        let Self { motion, body, defaults, .. } = *self;
        let perception = match self.perception {
            Some(perception) => perception,
            None => &Perception::new(defaults.range_for(body)),
        };
        profile.settings =
            BoidSettings::new(perception, motion, body, defaults, context.space, context.dt)?;
        if let Some(mover) = self.mover {
            profile.settings.set_any_mover(mover, defaults)?;
        }
        profile.blend_holder = self.blend_holder.filter(|_| !matches!(self.blend, Blend::Priority));
        (profile.is_valid, profile.is_steered) = (true, true);
        Ok(())
    }
}
