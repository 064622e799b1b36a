//! The order of the work in a frame.

use bevy::prelude::*;

/// The parts of a frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Input,
    Simulate,
    Frame,
    Draw,
}
