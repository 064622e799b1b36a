//! What can be tuned, for the world and for each boid, and the limits on it.

mod body;
pub mod check;
mod defaults;
pub(crate) mod degrees;
mod motion;
mod perception;
mod resolved;
mod space;
mod variety;
mod walk;
mod world;

pub use self::body::Body;
pub use self::check::SettingError;
pub use self::defaults::Defaults;
pub use self::motion::{Motion, SpeedLimit};
pub use self::perception::{FlockList, Perception, Sees};
pub use self::resolved::BoidSettings;
pub use self::space::{Bounds, Space};
pub use self::variety::{Individual, Vary};
pub(crate) use self::walk::Gait;
pub use self::walk::{Ledges, Walk};
pub use self::world::WorldSettings;
