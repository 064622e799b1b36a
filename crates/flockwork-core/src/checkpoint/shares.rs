//! Checkpoints of a world that lies in several apps, none of which has room for all of it.
//!
//! These methods are for the other Flockwork crates, and may change in any version.

use std::io::{Read, Write};

use bevy_ecs::prelude::*;

use super::batch::Batch;
use super::container::{SectionReader, SectionWriter};
use super::flocks::Flocks;
use super::links::BoidsById;
use super::scenery::Scenery;
use super::{Checkpoint, CheckpointError};
use crate::{Boid, BoidId};

impl Checkpoint {
    /// Like [`of`](Self::of), with only those of `entities` that are boids, and nothing that moves besides.
    /// The part without any entity has the data of features.
    ///
    /// # Errors
    /// As for `of`.
    pub fn of_part(world: &World, entities: &[Entity]) -> Result<Self, CheckpointError> {
        let is_boid = |entity: &&Entity| world.get::<Boid>(**entity).is_some();
        let boids = entities.iter().filter(is_boid);
        let boids = boids.filter_map(|&boid| Some((*world.get::<BoidId>(boid)?, boid))).collect();
        let scenery =
            if entities.is_empty() { Scenery::of_features(world)? } else { Scenery::default() };
        Self::of_boids(world, &Flocks::of(world)?, boids, scenery)
    }

    /// Spawns its boids beside those that `world` has, and leaves the clock alone.
    ///
    /// # Errors
    /// As for [`restore`](Self::restore).
    pub fn add_to(&self, world: &mut World) -> Result<Vec<Entity>, CheckpointError> {
        let (mut boids, mut spawned) = (BoidsById::new(), Vec::new());
        for batch in self.decode(world, &Flocks::of(world)?)? {
            batch.place(world, &mut boids, &mut spawned);
            batch.furnish(world, &boids, false, self.header.has_own);
        }
        Ok(spawned)
    }

    /// Like [`write`](Self::write), with the boids of `parts` too, which are taken one at a time.
    ///
    /// # Errors
    /// If `writer` fails, or a part is an error.
    pub fn write_with(
        &self,
        parts: impl IntoIterator<Item = Result<Self, CheckpointError>>,
        writer: impl Write,
    ) -> Result<(), CheckpointError> {
        let mut sections = SectionWriter::new(writer)?;
        sections.push(&self.header)?;
        self.batches.iter().try_for_each(|batch| sections.push(batch))?;
        for part in parts {
            part?.batches.iter().try_for_each(|batch| sections.push(batch))?;
        }
        Ok(sections.finish()?)
    }

    /// Reads the clock and the attachment of a checkpoint, and none of its boids.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_head(reader: impl Read) -> Result<Self, CheckpointError> {
        let header =
            SectionReader::new(reader)?.next()?.ok_or(CheckpointError::Truncated)?.parse()?;
        Ok(Self { header, batches: Vec::new(), home: None })
    }

    /// Like [`read`](Self::read), keeping the share of the boids that has the number `part`, from
    /// 0, of `parts` shares. It still verifies every checksum.
    ///
    /// # Errors
    /// As for `read`.
    pub fn read_part(
        reader: impl Read,
        part: usize,
        parts: usize,
    ) -> Result<Self, CheckpointError> {
        let mut sections = SectionReader::new(reader)?;
        let header = sections.next()?.ok_or(CheckpointError::Truncated)?.parse()?;
        let (mut batches, mut turns) = (Vec::<Batch>::new(), (0..parts).cycle());
        while let Some(section) = sections.next()? {
            if turns.next() == Some(part) {
                batches.push(section.parse()?);
            }
        }
        let checkpoint = Self { header, batches, home: None };
        if !checkpoint.ids().is_sorted_by(|a, b| a < b) {
            return Err(CheckpointError::Corrupt("two of its boids have one id".into()));
        }
        Ok(checkpoint)
    }
}
