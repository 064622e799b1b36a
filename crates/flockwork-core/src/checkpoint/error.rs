use std::io;

use bevy_ecs::prelude::*;

/// The version of the format that is written, and the newest that is read.
pub(super) const FORMAT: u32 = 1;

/// Why a [`Checkpoint`](super::Checkpoint) could not be made, read or restored.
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
    /// The checkpoint has no [`Unsteered`](crate::Unsteered) boid that this one could be, and gives its id to another.
    #[error(
        "the unsteered boid {0} is not in the checkpoint; give it the `Name` that it had, or spawn it afterward"
    )]
    UnknownUnsteered(Entity),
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
