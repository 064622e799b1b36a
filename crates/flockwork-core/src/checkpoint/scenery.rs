//! What a checkpoint keeps of the entities that are not boids.

use std::collections::BTreeMap;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use ciborium::Value;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::CheckpointError;
use super::belongings::Holders;
use super::decoded::put;
use super::flocks::Flocks;
use super::links::{BoidsById, Links};
use super::part::{Restore, Restored};
use super::registry::Registry;
use crate::steering::rule::attached_rules;
use crate::transform::{SavedTransform, expect_jump, follow_position};
use crate::{
    Boid, BoidId, Heading, Keyframes, Patrol, Position, SeenMotion, SeenMotions, Spin, Velocity,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scenery {
    /// There is no list in the checkpoint of only some boids.
    movers: Option<Vec<Traveler>>,
    aims: Vec<Aim>,
    links: Links,
    /// When the last tick began.
    seen_at: f64,
    /// The data of features, by name.
    #[serde(flatten)]
    parts: BTreeMap<String, Value>,
}

/// An entity that has a velocity, and is no boid.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Traveler {
    entity: Entity,
    position: Vec3,
    velocity: Vec3,
    heading: Option<Vec3>,
    /// The speed and the start of its patrol.
    patrol: Option<(f32, f64)>,
    transform: Option<SavedTransform>,
    /// The position and the velocity with which the last tick saw it, if it has a placement.
    seen: Option<[Vec3; 2]>,
    /// The rotation and the spin with which it saw it.
    #[serde(default)]
    seen_turn: Option<(Quat, Vec3)>,
    #[serde(default)]
    spin: Option<Vec3>,
}

/// A place in a flock's rule that names a boid.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Aim {
    flock: Entity,
    /// The number of the attached rule, or 0, and the name of its kind.
    rule: (u32, String),
    /// How many entities the rule names before this one.
    place: usize,
    boid: u64,
}

type Traveling = (With<Velocity>, Without<Boid>);

impl Scenery {
    /// Only the data of features.
    pub fn of_features(world: &World) -> Result<Self, CheckpointError> {
        let mut scenery = Self::default();
        for part in Registry::of(world).parts.iter() {
            let data = (part.save)(world, &mut |entity| scenery.links.note(world, entity))?;
            scenery.parts.insert(part.name.to_owned(), data);
        }
        Ok(scenery)
    }

    pub fn of(world: &World, flocks: &Flocks) -> Result<Self, CheckpointError> {
        let (movers, aims) = (movers(world), aims(world, flocks));
        let Self { parts, mut links, .. } = Self::of_features(world)?;
        let named = movers.iter().map(|it| it.entity).chain(aims.iter().map(|it| it.flock));
        named.for_each(|entity| links.note(world, entity));
        let seen_at = world.get_resource().map_or(0.0, SeenMotions::time);
        Ok(Self { movers: Some(movers), aims, links, seen_at, parts })
    }

    /// The data of each feature that `world` has.
    pub fn decode_parts(&self, world: &World) -> Result<Vec<Restore>, CheckpointError> {
        Registry::of(world)
            .parts
            .iter()
            .map(|part| (part.decode)(self.parts.get(part.name)))
            .collect()
    }

    /// Puts the movers back.
    pub fn restore(
        &self,
        world: &mut World,
        is_home: bool,
        has_ticked: bool,
        boids: &BoidsById,
    ) -> Restored {
        let entities = self.links.resolve(world, is_home, boids);
        if let Some(movers) = &self.movers {
            let mut others =
                EntityHashSet::from_iter(world.query_filtered::<Entity, Traveling>().iter(world));
            for mover in movers {
                let entity =
                    entities.get(&mover.entity).and_then(|&it| world.get_entity_mut(it).ok());
                if let Some(mut entity) = entity {
                    others.remove(&entity.id());
                    mover.restore(&mut entity);
                }
            }
            if !others.is_empty() && movers.iter().any(|it| !entities.contains_key(&it.entity)) {
                log::warn!(
                    "moving things that are not boids need a `Name` each to be put back from a file"
                );
            }
            others.into_iter().for_each(|other| expect_jump(&mut world.entity_mut(other)));
        }
        self.aims.iter().for_each(|aim| _ = aim.restore(world, &entities, boids));
        let seen = self.movers.iter().flatten().filter_map(|it| {
            let [position, velocity] = it.seen?;
            Some((
                *entities.get(&it.entity)?,
                SeenMotion { position, velocity, turn: it.seen_turn },
            ))
        });
        world.insert_resource(SeenMotions { all: seen.collect(), time: self.seen_at });
        Restored { entities, is_whole: self.movers.is_some(), has_ticked }
    }
}

fn movers(world: &World) -> Vec<Traveler> {
    let Some(mut all) = world.try_query_filtered::<EntityRef, Traveling>() else {
        return Vec::new();
    };
    let seen = world.get_resource::<SeenMotions>();
    let movers = all.iter(world).filter_map(|entity| {
        let leads = is_led_by_transform(entity);
        let seen = seen.and_then(|seen| seen.get(entity.id()));
        Some(Traveler {
            entity: entity.id(),
            position: entity.get::<Position>()?.0,
            velocity: entity.get::<Velocity>()?.0,
            heading: entity.get::<Heading>().map(|it| it.0),
            patrol: entity.get::<Patrol>().map(|it| (it.speed, it.start)),
            transform: SavedTransform::of(entity, leads, world),
            seen: seen.map(|it| [it.position, it.velocity]),
            seen_turn: seen.and_then(|it| it.turn),
            spin: entity.get::<Spin>().map(|it| it.0),
        })
    });
    movers.collect()
}

/// Whether the `Transform` of `entity` leads its position, which it does unless the tick moves the entity.
fn is_led_by_transform(entity: EntityRef) -> bool {
    !(entity.contains::<Keyframes>() || entity.contains::<Patrol>())
}

impl Traveler {
    fn restore(&self, entity: &mut EntityWorldMut) {
        entity.insert((Position(self.position), Velocity(self.velocity)));
        self.heading.into_iter().for_each(|heading| put(entity, Some(Heading(heading))));
        self.spin.into_iter().for_each(|spin| put(entity, Some(Spin(spin))));
        if entity.is_despawned() {
            return;
        }
        if let Some((mut patrol, saved)) = entity.get_mut::<Patrol>().zip(self.patrol) {
            (patrol.speed, patrol.start) = saved;
        }
        let leads = is_led_by_transform(entity.as_readonly());
        match &self.transform {
            Some(transform) => transform.restore(entity, leads),
            None => follow_position(entity, leads),
        }
    }
}

fn aims(world: &World, flocks: &Flocks) -> Vec<Aim> {
    let owners = Vec::from_iter(flocks.by_name.values().copied());
    let holders = Holders::of((0..).zip(owners.iter().copied()), world);
    let mut aims = Vec::new();
    for (name, kind) in Registry::of(world)
        .own
        .iter()
        .filter(|(_, kind)| holders.any_has(kind.component(world), world))
    {
        for holder @ &((owner, number), _) in &holders.all {
            let mut places = 0..;
            kind.save(world, std::slice::from_ref(holder), &mut |&mut entity| {
                aims.extend(places.next().zip(world.get::<BoidId>(entity)).map(|(place, id)| {
                    Aim {
                        flock: owners[owner as usize],
                        rule: (number, name.clone()),
                        place,
                        boid: id.0,
                    }
                }));
            });
        }
    }
    aims
}

impl Aim {
    /// Settings are the game's, so the rule is changed only if what it names there is gone.
    fn restore(
        &self,
        world: &mut World,
        entities: &EntityHashMap<Entity>,
        boids: &BoidsById,
    ) -> Option<()> {
        let (flock, boid) =
            (world.get_entity(*entities.get(&self.flock)?).ok()?, *boids.get(&self.boid)?);
        let mut rules = attached_rules(flock, world).chain([(0, flock.id())]);
        let (holder, kind) = (
            rules.find(|it| it.0 == self.rule.0)?.1,
            Registry::of(world).own.get(&self.rule.1)?.clone(),
        );
        drop(rules);
        let mut are_gone = Vec::new();
        kind.save(world, &[((0, 0), holder)], &mut |it| {
            are_gone.push(world.get_entity(*it).is_err())
        });
        let mut places = 0..;
        are_gone.get(self.place)?.then(|| {
            kind.relink(world, holder, &mut |it| {
                *it = if places.next() == Some(self.place) { boid } else { *it }
            });
        })
    }
}
