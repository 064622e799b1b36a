//! The maps that boids share, and the ways that they find on them.

mod navigation;
mod planning;

pub use self::navigation::Navigation;
pub use self::planning::{Errand, Plan};
