//! Saving the boids of a world, and bringing them back to the bit.

mod batch;
mod container;
mod parts;
mod states;

use std::collections::HashMap;
use std::io::{self, Read, Write};

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use self::batch::{Batch, Decoded, Flocks};
use self::container::FORMAT;
pub(crate) use self::states::StateCodecs;
use crate::{Boid, BoidId, Clock, NextBoidId};

/// The most boids in one section of a file, which bounds the memory that reading a section takes.
pub const BATCH: usize = 1 << 14;

/// All that the tick keeps between ticks: the [`Clock`], the next id, and each boid's id, flock,
/// position, velocity, heading, orientation, [`Goal`](crate::Goal), [`Individual`](crate::Individual) and
/// behavior states, and who moves it.
///
/// Settings, rules, targets and obstacles are not in it, since your own code sets those up. A flock
/// is known by its [`Name`], so give each one a name if there are several. The state of an
/// [attached rule](crate::RuleOf) is known by its place among all that its owner has had, so attach
/// them in the same order. Anything else that you want in the same file goes into the [attachment](Self::with_attachment).
///
/// ```
/// # use flockwork::{Checkpoint, prelude::*, state_hash, step};
/// # let dt = std::time::Duration::from_millis(20);
/// # let mut app = bevy_app::App::new();
/// # let world = app.add_plugins(FlockworkPlugin::default()).world_mut();
/// # let birds = world.spawn((Flock::default(), classic_rules())).id();
/// # world.spawn_batch([(Boid, InFlock(birds)); 9]);
/// let mut file = Vec::new();
/// Checkpoint::of(world)?.write(&mut file)?;
/// step(world, dt);
/// let first_time = state_hash(world);
///
/// Checkpoint::read(&file[..])?.restore(world)?;
/// step(world, dt);
/// assert_eq!(state_hash(world), first_time);
/// # Ok::<(), flockwork::CheckpointError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoint {
    header: Header,
    batches: Vec<Batch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Header {
    clock: Clock,
    next_id: u64,
    #[serde(with = "serde_bytes")]
    attachment: Vec<u8>,
}

/// Why a [`Checkpoint`] could not be made, read or restored.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// The reader or the writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes do not start as a checkpoint does.
    #[error("this is not a Flockwork checkpoint")]
    NotACheckpoint,
    /// It was written in this format, by a later version.
    #[error("the checkpoint has format {0}, newer than this version reads, which is {FORMAT}")]
    Newer(u32),
    /// Its end is missing.
    #[error("the checkpoint is cut short")]
    Truncated,
    /// A checksum is wrong, or the content makes no sense.
    #[error("the checkpoint is corrupt: {0}")]
    Corrupt(String),
    /// The world has two boids with this id.
    #[error("two boids have the id {0}")]
    SharedId(u64),
    /// The world has two flocks with this [`Name`], which is empty if they have none.
    #[error("two flocks are named {0:?}, and a checkpoint needs a `Name` to tell them apart")]
    SharedName(String),
    /// The world has no flock with this [`Name`].
    #[error("the checkpoint has boids of a flock named {0:?}, and the world has no such flock")]
    UnknownFlock(String),
    /// The state of this behavior is not registered, or has another type.
    #[error("the state of the behavior `{behavior}` cannot be carried over: {problem}")]
    #[non_exhaustive]
    State {
        /// Its name, after `flockwork::` if it is built in.
        behavior: String,
        /// What is wrong.
        problem: String,
    },
}

impl Checkpoint {
    /// Copies the state of `world`. Call it between ticks.
    ///
    /// # Errors
    /// If two flocks share a name or two boids an id, or a behavior's state does not serialize.
    pub fn of(world: &World) -> Result<Self, CheckpointError> {
        Self::of_boids(world, boids_of(world))
    }

    fn of_boids(world: &World, mut boids: Vec<(BoidId, Entity)>) -> Result<Self, CheckpointError> {
        boids.sort_unstable();
        if let Some([(id, _), _]) = boids.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(CheckpointError::SharedId(id.0));
        }
        let flocks = Flocks::of(world)?;
        let batches = boids.chunks(BATCH).map(|boids| Batch::of(world, &flocks, boids));
        let header = Header {
            clock: world.get_resource().copied().unwrap_or_default(),
            next_id: world.get_resource::<NextBoidId>().map_or(0, |next| next.0),
            attachment: Vec::new(),
        };
        Ok(Self { header, batches: batches.collect::<Result<_, _>>()? })
    }

    /// Adds bytes of your own, which the checksums cover too.
    #[must_use]
    pub fn with_attachment(mut self, bytes: Vec<u8>) -> Self {
        self.header.attachment = bytes;
        self
    }

    /// The bytes given to [`with_attachment`](Self::with_attachment), or none.
    pub fn attachment(&self) -> &[u8] {
        &self.header.attachment
    }

    /// The clock when it was made.
    pub fn clock(&self) -> Clock {
        self.header.clock
    }

    /// Writes it in a format that every later version reads.
    ///
    /// # Errors
    /// If `writer` fails.
    pub fn write(&self, writer: impl Write) -> Result<(), CheckpointError> {
        self.write_with([], writer)
    }

    /// Reads one checkpoint, and no byte beyond its end.
    ///
    /// # Errors
    /// If the bytes are not a checkpoint, or one that is cut short, corrupt or too new.
    pub fn read(reader: impl Read) -> Result<Self, CheckpointError> {
        Self::read_part(reader, 0, 1)
    }

    /// Makes the boids of `world` those of the checkpoint, and returns the ones it had to spawn.
    ///
    /// A boid whose id the world already has keeps its entity and its other components. A boid that
    /// the checkpoint lacks is despawned.
    ///
    /// # Errors
    /// If the world lacks a flock or a behavior that the checkpoint needs. It is then unchanged.
    pub fn restore(&self, world: &mut World) -> Result<Vec<Entity>, CheckpointError> {
        let decoded = self.decode(world, &Flocks::of(world)?)?;
        let saved = self.ids();
        let mut kept = HashMap::new();
        for (id, entity) in boids_of(world) {
            if saved.binary_search(&id).is_err() || *kept.entry(id).or_insert(entity) != entity {
                // It may have gone with its parent.
                let _ = world.try_despawn(entity);
            }
        }
        let mut spawned = Vec::new();
        for batch in decoded {
            batch.apply(world, &kept, &mut spawned);
        }
        world.insert_resource(self.header.clock);
        world.insert_resource(NextBoidId(self.header.next_id));
        Ok(spawned)
    }

    /// The ids of its boids, in order.
    fn ids(&self) -> Vec<BoidId> {
        let mut ids: Vec<BoidId> = self.batches.iter().flat_map(Batch::ids).collect();
        ids.sort_unstable();
        ids
    }

    fn decode(&self, world: &World, flocks: &Flocks) -> Result<Vec<Decoded<'_>>, CheckpointError> {
        self.batches.iter().map(|batch| batch.decode(world, flocks)).collect()
    }
}

fn boids_of(world: &World) -> Vec<(BoidId, Entity)> {
    let query = world.try_query_filtered::<(&BoidId, Entity), (With<Boid>, Allow<Disabled>)>();
    query.map_or(Vec::new(), |mut boids| boids.iter(world).map(|(&id, boid)| (id, boid)).collect())
}
