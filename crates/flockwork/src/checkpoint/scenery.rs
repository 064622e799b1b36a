//! What a checkpoint keeps of the entities that are not boids.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::belongings::Holders;
use super::decoded::put;
use super::flocks::Flocks;
use super::kinds::Kinds;
use super::links::{BoidsById, Links};
use crate::contacts::{Contact, Contacts};
use crate::steering::rule::attached_rules;
use crate::transform::{SavedTransform, expect_jump, follow_position};
use crate::{Boid, BoidId, Heading, Keyframes, Patrol, Position, Velocity};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Scenery {
    /// There is no list in the checkpoint of only some boids.
    movers: Option<Vec<Mover>>,
    aims: Vec<Aim>,
    contacts: Vec<Contact>,
    links: Links,
}

/// A target or an obstacle that has a velocity.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Mover {
    entity: Entity,
    position: Vec3,
    velocity: Vec3,
    heading: Option<Vec3>,
    /// The speed and the start of its patrol.
    patrol: Option<(f32, f64)>,
    transform: Option<SavedTransform>,
    /// The position and the velocity with which the last tick saw it as an obstacle.
    seen: Option<[Vec3; 2]>,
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

type Moves = (With<Velocity>, Without<Boid>);

impl Scenery {
    /// Only the contacts.
    pub fn of_part(world: &World) -> Self {
        let contacts = world.get_resource::<Contacts>().map_or(Vec::new(), |it| it.all().to_vec());
        let mut links = Links::default();
        contacts
            .iter()
            .flat_map(|it| [it.boid, it.other])
            .for_each(|entity| links.note(world, entity));
        Self { contacts, links, ..Self::default() }
    }

    pub fn of(world: &World, flocks: &Flocks) -> Self {
        let (movers, aims) = (movers(world), aims(world, flocks));
        let Self { contacts, mut links, .. } = Self::of_part(world);
        let named = movers.iter().map(|it| it.entity).chain(aims.iter().map(|it| it.flock));
        named.for_each(|entity| links.note(world, entity));
        Self { movers: Some(movers), aims, contacts, links }
    }

    /// Puts the movers back, and returns the entity that stands for each of those that it names.
    pub fn restore(
        &self,
        world: &mut World,
        is_home: bool,
        boids: &BoidsById,
    ) -> EntityHashMap<Entity> {
        let entities = self.links.resolve(world, is_home, boids);
        if let Some(movers) = &self.movers {
            let mut others =
                EntityHashSet::from_iter(world.query_filtered::<Entity, Moves>().iter(world));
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
                    "moving targets and obstacles need a `Name` each to be put back from a file"
                );
            }
            others.into_iter().for_each(|other| expect_jump(&mut world.entity_mut(other)));
        }
        self.aims.iter().for_each(|aim| _ = aim.restore(world, &entities, boids));
        entities
    }

    /// Makes the obstacles those that the last tick saw, or none unless it `has_ticked`.
    #[cfg(feature = "obstacles")]
    pub fn restore_geometry(
        &self,
        world: &mut World,
        entities: &EntityHashMap<Entity>,
        has_ticked: bool,
    ) {
        let (Some(mut geometry), movers) =
            (world.get_resource_mut::<crate::Geometry>(), self.movers.iter().flatten())
        else {
            return;
        };
        if self.movers.is_some() && !has_ticked {
            *geometry = crate::Geometry::default();
        } else if self.movers.is_some() || !self.contacts.is_empty() {
            let seen =
                movers.filter_map(|mover| Some((*entities.get(&mover.entity)?, mover.seen?)));
            // The plugin is there, so this cannot fail.
            let _ = world.run_system_cached_with(crate::obstacles::rewind_geometry, seen.collect());
        }
    }

    /// Call it when the geometry is back.
    pub fn restore_contacts(&self, world: &mut World, entities: &EntityHashMap<Entity>) {
        let contacts = self.contacts.iter().map(|&Contact { boid, other, key }| {
            let [boid, other] = [boid, other].map(|it| entities.get(&it).copied());
            #[cfg(feature = "obstacles")]
            let other = other.or_else(|| match key {
                crate::contacts::OtherKey::Obstacle(corners) => {
                    world.get_resource::<crate::Geometry>()?.with_corners(corners)
                }
                crate::contacts::OtherKey::Boid(_) => None,
            });
            let [boid, other] = [boid, other].map(|it| it.unwrap_or(Entity::PLACEHOLDER));
            Contact { boid, other, key }
        });
        world.insert_resource(Contacts::new(contacts.collect()));
    }
}

fn movers(world: &World) -> Vec<Mover> {
    let Some(mut all) = world.try_query_filtered::<EntityRef, Moves>() else { return Vec::new() };
    #[cfg(feature = "obstacles")]
    let seen = EntityHashMap::from_iter(
        world.get_resource().into_iter().flat_map(crate::Geometry::motions),
    );
    #[cfg(not(feature = "obstacles"))]
    let seen = EntityHashMap::default();
    let movers = all.iter(world).filter_map(|entity| {
        let leads = !(entity.contains::<Keyframes>() || entity.contains::<Patrol>());
        Some(Mover {
            entity: entity.id(),
            position: entity.get::<Position>()?.0,
            velocity: entity.get::<Velocity>()?.0,
            heading: entity.get::<Heading>().map(|it| it.0),
            patrol: entity.get::<Patrol>().map(|it| (it.speed, it.start)),
            transform: SavedTransform::of(entity, leads, world),
            seen: seen.get(&entity.id()).copied(),
        })
    });
    movers.collect()
}

impl Mover {
    fn restore(&self, entity: &mut EntityWorldMut) {
        entity.insert((Position(self.position), Velocity(self.velocity)));
        self.heading.into_iter().for_each(|heading| put(entity, Some(Heading(heading))));
        if entity.is_despawned() {
            return;
        }
        if let Some((mut patrol, saved)) = entity.get_mut::<Patrol>().zip(self.patrol) {
            (patrol.speed, patrol.start) = saved;
        }
        let leads = !(entity.contains::<Keyframes>() || entity.contains::<Patrol>());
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
    for (name, kind) in Kinds::of(world)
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
            Kinds::of(world).own.get(&self.rule.1)?.clone(),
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
