//! Giving way, after K. Okumura, M. Machida, X. Défago and Y. Tamura, "Priority inheritance with backtracking for iterative
//! multi-agent path finding", 2019.
//!
//! A boid that is held up by one that goes later *claims* its lane. The claims are heard in the order of precedence. Whoever
//! stands in the lane steps out of it, and claims the lane of that step with the same precedence. The hearing keeps nothing
//! between ticks.
//!
//! Only boids with `arrive` or `navigate` claim a lane: the others have no remaining way, and a horde that presses on is
//! meant to be held up. A claim changes what the blend has desired, before any constraint runs. While a boid has a part in
//! a claim, its constraint only keeps it from running into others and into walls, since a jam has no room to look farther
//! ahead.

mod claims;
mod lane;
mod precedence;

pub(crate) use self::claims::{Claims, Ranking, give_way};
pub(crate) use self::lane::{AHEAD, BESIDE, Lane};
pub(crate) use self::precedence::{Precedence, Role, Roles, Standing, forget_roles};
