//! What an animator needs to know of a boid's motion.

mod component;
mod follow;

pub use self::component::Gait;
pub(crate) use self::follow::{Adrift, follow_gaits, note_adrift};
