//! Finding an entity again, in a world where it has another number.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use serde::{Deserialize, Serialize};

use crate::pose::Placement;
use crate::{Boid, BoidId, Flock, Path, Velocity};

/// The entity of each boid of a checkpoint, by id.
pub(super) type BoidsById = HashMap<u64, Entity>;

/// What is known of the entities that a part of a checkpoint names, by their bits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Links(BTreeMap<u64, Link>);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Link {
    Boid(u64),
    Labeled(Label),
    /// It has no name, so only its own world knows it.
    Anonymous,
    Despawned,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Label(Role, String);

/// What an entity is, since several of different kinds may have one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Role {
    Flock,
    /// It has a [`Placement`]. The other name is the one in stored checkpoints.
    #[serde(rename = "Obstacle")]
    Placed,
    Path,
    Other,
}

impl Label {
    /// A flock or a thing that moves needs no name, as long as it is the only one without.
    fn of(entity: EntityRef) -> Option<Self> {
        let roles = [
            (entity.contains::<Flock>(), Role::Flock),
            (entity.contains::<Placement>(), Role::Placed),
            (entity.contains::<Path>(), Role::Path),
        ];
        let role = roles.into_iter().find(|it| it.0).map_or(Role::Other, |it| it.1);
        let unnamed = (role == Role::Flock || entity.contains::<Velocity>()).then_some("");
        Some(Self(role, entity.get::<Name>().map(Name::as_str).or(unnamed)?.to_owned()))
    }
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note(&mut self, world: &World, entity: Entity) {
        self.0.entry(entity.to_bits()).or_insert_with(|| match world.get_entity(entity) {
            Err(_) => Link::Despawned,
            Ok(entity) => match entity.get::<BoidId>() {
                Some(id) => Link::Boid(id.0),
                None => Label::of(entity).map_or(Link::Anonymous, Link::Labeled),
            },
        });
    }

    /// The entity in `world` for each that can be told. `is_home` says that this is the world where they were
    /// noted.
    pub fn resolve(
        &self,
        world: &World,
        is_home: bool,
        boids: &BoidsById,
    ) -> EntityHashMap<Entity> {
        let in_world = LazyCell::new(|| {
            let mut all = world.try_query_filtered::<EntityRef, Without<Boid>>();
            let all = all.iter_mut().flat_map(|all| all.iter(world));
            unique(all.filter_map(|entity| Some((Label::of(entity)?, entity.id()))))
        });
        let noted = LazyCell::new(|| {
            unique(self.0.iter().filter_map(|(&bits, link)| match link {
                Link::Labeled(label) => Some((label.clone(), bits)),
                _ => None,
            }))
        });
        let pairs = self.0.iter().filter_map(|(&bits, link)| {
            let old = Entity::try_from_bits(bits)?;
            let new = match link {
                Link::Boid(id) => boids.get(id).copied(),
                _ if is_home && world.get_entity(old).is_ok() => Some(old),
                Link::Labeled(label) => noted[label].and_then(|_| *in_world.get(label)?),
                Link::Anonymous => None,
                Link::Despawned => (!is_home).then_some(Entity::PLACEHOLDER),
            };
            Some((old, new.or(is_home.then_some(old))?))
        });
        pairs.collect()
    }
}

/// The value of each label, or `None` if it has several.
fn unique<T>(all: impl Iterator<Item = (Label, T)>) -> HashMap<Label, Option<T>> {
    let mut values = HashMap::new();
    for (label, value) in all {
        values.entry(label).and_modify(|it| *it = None).or_insert(Some(value));
    }
    values
}
