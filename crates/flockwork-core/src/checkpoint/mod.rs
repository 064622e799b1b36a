//! Saving the boids of a world, and bringing them back to the bit.

mod batch;
mod belongings;
mod columns;
mod container;
mod decoded;
mod error;
mod flocks;
mod forms;
mod last_tick;
mod links;
mod part;
mod players;
mod registry;
mod scenery;
mod shares;

use std::io::{Read, Write};

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;
use serde::{Deserialize, Serialize};

use self::batch::Batch;
use self::decoded::Decoded;
pub use self::error::CheckpointError;
use self::flocks::Flocks;
pub use self::forms::{Form, Marker, NoForm, Whole};
use self::links::BoidsById;
pub use self::part::{CheckpointPart, Restored};
pub use self::registry::BUILT_IN;
pub(crate) use self::registry::Registry;
use self::scenery::Scenery;
use crate::{Boid, BoidId, Clock, NextBoidId, transform};

/// The most boids in one section of a file, which bounds the memory that reading a section takes.
pub const BATCH: usize = 1 << 14;

/// All that the tick keeps between ticks. Taking one and restoring it are quick enough for rollback.
///
/// | Of | It holds |
/// |---|---|
/// | The world | The [`Clock`], the next id, each [`CheckpointPart`], and what a [`BoidFinder`](crate::BoidFinder) answers |
/// | Each boid | Its id, flock, motion and behavior states, who moves it, and the settings and rules that it has of its own |
/// | Each target or obstacle that has a `Velocity` | Its motion, and its `Transform` |
///
/// Flocks, their settings and the shapes of the level are not in it, since your own code sets those up. A flock
/// is known by its [`Name`], so give each one a name if there are several. In a file, the same goes for
/// [`Unsteered`](crate::Unsteered) boids, for moving targets and obstacles, and for any entity that a boid's own
/// rule names. A file cannot hold what only code can make: a boid's own rule of a behavior of yours, a custom blend, or a
/// formation's surface.
///
/// The state of a rule that is [attached](crate::RuleOf) to a flock is known by its place among all that the
/// flock has had, so attach them in the same order. Anything else that you want in the same file goes into the
/// [attachment](Self::with_attachment).
///
/// Bevy's scenes cannot stand in for it, since rules name their targets by entity and shapes do not serialize.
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
    /// The world whose entities it names, unless it has been read from a file.
    home: Option<WorldId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Header {
    clock: Clock,
    next_id: u64,
    #[serde(with = "serde_bytes")]
    attachment: Vec<u8>,
    /// Whether it holds the settings and rules of single boids. The first release wrote none.
    #[serde(default)]
    has_own: bool,
    /// The length of the last tick, if it holds what that tick saw.
    #[serde(default)]
    last_tick: Option<f32>,
    #[serde(default)]
    scenery: Scenery,
}

impl Checkpoint {
    /// Copies the state of `world`. Call it between ticks.
    ///
    /// # Errors
    /// If two flocks share a name or two boids an id.
    pub fn of(world: &World) -> Result<Self, CheckpointError> {
        let flocks = Flocks::of(world)?;
        let mut checkpoint =
            Self::of_boids(world, &flocks, boids_of(world), Scenery::of(world, &flocks)?)?;
        let (seen, batches) = (last_tick::seen(world), &mut checkpoint.batches);
        batches.resize_with(batches.len().max(seen.len().div_ceil(BATCH)), Batch::default);
        batches
            .iter_mut()
            .zip(seen.chunks(BATCH))
            .for_each(|(batch, seen)| batch.seen = seen.to_vec());
        checkpoint.header.last_tick = last_tick::length(world);
        Ok(checkpoint)
    }

    fn of_boids(
        world: &World,
        flocks: &Flocks,
        mut boids: Vec<(BoidId, Entity)>,
        scenery: Scenery,
    ) -> Result<Self, CheckpointError> {
        boids.sort_by_key(|boid| boid.0);
        if let Some([(id, _), _]) = boids.array_windows().find(|[a, b]| a.0 == b.0) {
            return Err(CheckpointError::SharedId(id.0));
        }
        let header = Header {
            clock: world.get_resource().copied().unwrap_or_default(),
            next_id: world.get_resource::<NextBoidId>().map_or(0, |next| next.0),
            attachment: Vec::new(),
            has_own: true,
            last_tick: None,
            scenery,
        };
        let batches = boids.chunks(BATCH).map(|boids| Batch::of(world, flocks, boids)).collect();
        Ok(Self { header, batches, home: Some(world.id()) })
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
    /// If `writer` fails, or a behavior's state does not serialize.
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
    /// A boid whose id the world already has keeps its entity and your components. A boid that
    /// the checkpoint lacks is despawned. Rules that named a boid which is spawned again name its new entity.
    ///
    /// In a world that was set up anew, each [`Unsteered`](crate::Unsteered) boid becomes the saved one of its
    /// [`Name`], or the next without one if it has none, and takes its id. Undo your own changes to the level first, so
    /// that `Geometry` shows them undone.
    ///
    /// # Errors
    /// If the world lacks a flock or a behavior that the checkpoint needs, or has an unsteered boid that it
    /// cannot place. The world is then unchanged.
    pub fn restore(&self, world: &mut World) -> Result<Vec<Entity>, CheckpointError> {
        let Header { clock, next_id, has_own, last_tick, scenery, .. } = &self.header;
        let (mut decoded, is_home) =
            (self.decode(world, &Flocks::of(world)?)?, self.home == Some(world.id()));
        let (old, parts) = (boids_of(world), scenery.decode_parts(world)?);
        let renumbered = players::renumbered(world, &old, (&decoded, *next_id, *has_own), is_home)?;
        let mut boids = self.keep_boids(world, old, &renumbered);

        let mut spawned = Vec::new();
        Decoded::overwrite(&mut decoded, world);
        decoded.iter().for_each(|batch| batch.place(world, &mut boids, &mut spawned));
        decoded.iter().for_each(|batch| batch.furnish(world, &boids, is_home, *has_own));
        world.insert_resource(*clock);
        world.insert_resource(NextBoidId(*next_id));
        last_tick::restore(
            world,
            *last_tick,
            self.batches.iter().flat_map(|batch| &batch.seen),
            &boids,
        );
        last_tick::restore_wishes(world, self.batches.iter().flat_map(|it| &it.wishes), &boids);
        let restored = scenery.restore(world, is_home, last_tick.is_some(), &boids);
        transform::finish_restore(world);
        parts.into_iter().for_each(|restore| restore(world, &restored));
        Ok(spawned)
    }

    /// Gives the `renumbered` boids their ids, and despawns those of the `old` that the checkpoint lacks.
    fn keep_boids(
        &self,
        world: &mut World,
        mut old: Vec<(BoidId, Entity)>,
        renumbered: &[(BoidId, Entity)],
    ) -> BoidsById {
        let (saved, mut kept) = (self.ids(), BoidsById::with_capacity(old.len()));
        for &(id, boid) in renumbered {
            world.entity_mut(boid).insert(id);
            kept.insert(id.0, boid);
        }
        old.sort_by_key(|boid| boid.0);
        let mut saved = saved.into_iter().peekable();
        for (id, boid) in old.into_iter().filter(|old| renumbered.iter().all(|new| new.1 != old.1))
        {
            while saved.next_if(|&it| it < id).is_some() {}
            if saved.peek() != Some(&id) || *kept.entry(id.0).or_insert(boid) != boid {
                // It may have gone with its parent.
                let _ = world.try_despawn(boid);
            }
        }
        kept
    }

    /// The ids of its boids, in order.
    fn ids(&self) -> Vec<BoidId> {
        let mut ids: Vec<BoidId> = self.batches.iter().flat_map(Batch::ids).collect();
        ids.sort_unstable();
        ids
    }

    fn decode(&self, world: &World, flocks: &Flocks) -> Result<Vec<Decoded<'_>>, CheckpointError> {
        self.batches
            .iter()
            .map(|batch| Decoded::new(batch, world, flocks, self.home == Some(world.id())))
            .collect()
    }
}

fn boids_of(world: &World) -> Vec<(BoidId, Entity)> {
    let query = world.try_query_filtered::<(&BoidId, Entity), (With<Boid>, Allow<Disabled>)>();
    query.map_or(Vec::new(), |mut boids| boids.iter(world).map(|(&id, boid)| (id, boid)).collect())
}
