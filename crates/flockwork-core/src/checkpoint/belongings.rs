//! The states, settings and rules that boids have of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::archetype::ArchetypeId;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use super::columns::{Holder, Saved, SavedColumn, Visit, remove};
use super::error::CheckpointError;
use super::registry::{BUILT_IN, KindsByName};
use crate::steering::rule::{HasRules, RuleNumber, attached_rules};
use crate::{RuleOf, Rules};

pub(super) type SavedByName = BTreeMap<String, Saved>;
pub(super) type SavedColumns = BTreeMap<String, Arc<dyn SavedColumn>>;

/// Some boids, and the entities of the rules that are attached to them, in order.
#[derive(Default)]
pub(super) struct Holders {
    pub all: Vec<(Holder, Entity)>,
    /// They tell which components are not worth looking for.
    archetypes: Vec<ArchetypeId>,
}

impl Holders {
    /// The `owners` have to be in id order. Those that are gone are left out.
    pub fn of(owners: impl Iterator<Item = (u64, Entity)>, world: &World) -> Self {
        let (mut holders, rules) = (Self::default(), world.component_id::<Rules>());
        holders.all.reserve(owners.size_hint().1.unwrap_or(0));
        for (id, owner) in
            owners.filter_map(|(id, owner)| Some((id, world.get_entity(owner).ok()?)))
        {
            holders.push((id, 0), owner);
            if rules.is_some_and(|rules| owner.contains_id(rules)) {
                attached_rules(owner, world)
                    .for_each(|(number, rule)| holders.push((id, number), world.entity(rule)));
            }
        }
        holders
    }

    #[inline]
    fn push(&mut self, holder: Holder, entity: EntityRef) {
        self.all.push((holder, entity.id()));
        if !self.archetypes.contains(&entity.location().archetype_id) {
            self.archetypes.push(entity.location().archetype_id);
        }
    }

    pub fn any_has(&self, component: Option<ComponentId>, world: &World) -> bool {
        component
            .is_some_and(|id| self.archetypes.iter().any(|&it| world.archetypes()[it].contains(id)))
    }

    /// The id and the component of each owner that has a `C`.
    pub fn each<C: Component + Copy>(&self, world: &World) -> impl Iterator<Item = (u64, C)> {
        let all = if self.any_has(world.component_id::<C>(), world) { &self.all[..] } else { &[] };
        all.iter()
            .filter(|it| it.0.1 == 0)
            .filter_map(|&((id, _), owner)| Some((id, *world.get(owner)?)))
    }

    pub fn save(&self, kinds: &KindsByName, world: &World, visit: Visit) -> SavedByName {
        let present = kinds.iter().filter(|(_, kind)| self.any_has(kind.component(world), world));
        let saved = present.filter_map(|(name, kind)| {
            Some((name.clone(), Saved::new(kind.save(world, &self.all, visit)?)))
        });
        saved.collect()
    }

    /// Despawns the attached entities whose rules have not come back, so that the game can attach those again.
    pub fn drop_empty_rules(&self, world: &mut World) {
        for &(_, rule) in self.all.iter().filter(|it| it.0.1 > 0) {
            if world.get::<HasRules>(rule).is_none() {
                let _ = world.try_despawn(rule);
            }
        }
    }

    /// Gives them the `columns`, and takes all other `kinds` from them.
    pub fn restore(
        &self,
        kinds: &KindsByName,
        columns: &SavedColumns,
        entities: &EntityHashMap<Entity>,
        world: &mut World,
    ) {
        for (name, kind) in kinds {
            match columns.get(name) {
                Some(column) if !column.restore(world, &self.all, entities) => log::warn!(
                    "a boid has come back without its own `{name}`, which is made in code or names an entity \
                    that no `Name` tells from the others"
                ),
                None if self.any_has(kind.component(world), world) => {
                    remove(world, kind.component(world), &self.all)
                }
                _ => {}
            }
        }
    }
}

/// A rule of the user's has no form in a file, so unless `needs_all`, nothing is lost if its kind is unknown.
pub(super) fn decode(
    saved: &SavedByName,
    kinds: &KindsByName,
    needs_all: bool,
) -> Result<SavedColumns, CheckpointError> {
    let needed = saved
        .iter()
        .filter(|(name, _)| needs_all || name.starts_with(BUILT_IN) || kinds.contains_key(*name));
    let columns = needed.map(|(name, saved)| {
        let kind = kinds.get(name).ok_or("the behavior is not registered".to_owned());
        match kind.and_then(|kind| saved.column(&**kind)) {
            Ok(column) => Ok((name.clone(), column)),
            Err(problem) => Err(CheckpointError::State { behavior: name.clone(), problem }),
        }
    });
    columns.collect()
}

/// Leaves `boid` with attached rules of just these `numbers`. Those that it lacks start out empty.
pub(super) fn attach(boid: Entity, numbers: &[u32], world: &mut World) {
    let Ok(owner) = world.get_entity(boid) else { return };
    let mut old = BTreeMap::from_iter(attached_rules(owner, world));
    if old.keys().eq(numbers) {
        return;
    }
    for &number in numbers {
        // Attaching a rule again moves it to the end of the list.
        let rule = old.remove(&number).unwrap_or_else(|| world.spawn_empty().id());
        world.entity_mut(rule).insert((RuleOf(boid), RuleNumber(number)));
    }
    old.into_values().for_each(|rule| _ = world.try_despawn(rule));
}
