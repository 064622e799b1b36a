//! Going to a target, and coming to rest there among others.

mod arrival;
mod arrive;
mod coasts;
mod directions;
mod ends;
mod entering;
#[cfg(feature = "obstacles")]
mod flow_view;
mod look;
mod navigate;
mod navigate_kind;
mod navigate_state;
mod navigate_steer;
mod navigator;
mod news;
mod progress;
mod room;
mod state;
mod tactics;

pub use self::arrive::Arrive;
pub(crate) use self::arrive::arrival_of_arriver;
pub(crate) use self::coasts::{Bearings, Coasts, forget_coast};
pub use self::directions::{Aim, Directions};
#[cfg(feature = "obstacles")]
pub use self::flow_view::FlowView;
pub(crate) use self::look::{Arrivals, Leader, Roll};
pub use self::navigate::Navigate;
pub(crate) use self::navigate::{any_navigator, arrival_of_navigator};
pub(crate) use self::navigate_kind::{NavigateKind, note_coasts, note_progress};
pub use self::navigate_state::NavigateState;
pub use self::navigator::Navigator;
pub(crate) use self::news::announce;
pub use self::news::{Arrived, Unreachable};
pub use self::state::ArriveState;
