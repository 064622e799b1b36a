//! The behaviors that feel for obstacles with rays.

mod geometry;
mod ground;
mod shared;
mod wall_following;
mod walls;

pub use self::geometry::AvoidGeometry;
pub use self::ground::AvoidGround;
pub use self::walls::AvoidWalls;
