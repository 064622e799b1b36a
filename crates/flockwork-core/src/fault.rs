//! Telling the user, once, about input that the tick had to leave out.

use std::collections::HashSet;
use std::fmt;
use std::sync::Mutex;

use bevy_ecs::prelude::*;

use crate::SettingError;
use crate::tasks::lock;

/// Something that a tick left out. It is sent and logged once, when it first appears.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The boid, flock or rule at fault, unless it is the world as a whole.
    pub entity: Option<Entity>,
    /// What is wrong.
    pub kind: FaultKind,
}

/// What is wrong, and what the tick does about it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum FaultKind {
    /// The entity is neither moved nor seen until its state is finite again.
    #[error("its position, velocity or orientation is not finite, so it is set aside")]
    NotFinite,
    /// The boids with this setting neither move nor are seen until it is corrected.
    #[error("{0}, so the boids that use it are set aside")]
    Boid(SettingError),
    /// The rule is skipped until it is corrected.
    #[error("{0}, so the rule is skipped")]
    Rule(SettingError),
    /// The bounds, or some other component, have no effect until they are corrected.
    #[error("{0}, so it is ignored")]
    Ignored(SettingError),
    /// A result of a behavior counts as no opinion wherever it is not finite, and a
    /// state then keeps its value. Or a boid has several rules of a formula with states, which all read those of
    /// the first. This is sent once for each behavior.
    #[error("{0}")]
    Behavior(SettingError),
    /// No boid moves while a component that disables entities is stored in a sparse set.
    #[error("boids cannot be read while a disabling component has sparse storage")]
    SparseFilter,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.entity {
            Some(entity) => write!(formatter, "entity {entity}: {}", self.kind),
            None => self.kind.fmt(formatter),
        }
    }
}

/// What has gone wrong in this tick. Each fault is logged and sent as a [`Fault`] when it first appears.
#[derive(Resource, Default)]
pub struct Faults {
    this_tick: Mutex<Vec<Fault>>,
    /// Faults are known by entity and setting, not by value, so a bad setting that is animated is
    /// still one fault.
    known: HashSet<(Option<Entity>, String)>,
}

impl Faults {
    /// Notes a fault, of an `entity` or of the world.
    #[cold]
    pub fn report(&self, entity: Option<Entity>, kind: FaultKind) {
        lock(&self.this_tick).push(Fault { entity, kind });
    }
}

pub(crate) fn announce(mut faults: ResMut<Faults>, mut messages: MessageWriter<Fault>) {
    const MOST_LOGGED: usize = 10;
    let mut current = std::mem::take(&mut *lock(&faults.this_tick));
    let earlier = std::mem::take(&mut faults.known);
    current.sort_by_key(|fault| fault.entity);
    current.retain(|fault| {
        let setting = match &fault.kind {
            FaultKind::Boid(error)
            | FaultKind::Rule(error)
            | FaultKind::Behavior(error)
            | FaultKind::Ignored(error) => error.key(),
            FaultKind::NotFinite | FaultKind::SparseFilter => "",
        };
        let key = (fault.entity, setting.to_owned());
        !earlier.contains(&key) & faults.known.insert(key)
    });
    for fault in current.iter().take(MOST_LOGGED) {
        log::error!("{fault}");
    }
    if current.len() > MOST_LOGGED {
        log::error!("and {} more faults", current.len() - MOST_LOGGED);
    }
    messages.write_batch(current);
}
