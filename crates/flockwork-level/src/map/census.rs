//! The crowd and the targets as routes count them.
//!
//! A flow field covers the whole level, and would have to be made anew whenever anybody moved. So jams and targets are noted when
//! first asked for, and hold for a short term. Unlike all else in the atlas, that does not follow from the present.

use std::sync::{Mutex, OnceLock};

use flockwork_core::plane::to_plane;
use flockwork_core::snapshot::{BoidState, Snapshot, TickContext};
use flockwork_core::tasks::lock;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::posts::Posts;

/// A term lasts for this many ticks, but for no more than this many seconds.
///
/// For that long, a flow field also serves a target that has moved by less than half a `cell`.
const TERM: (f32, f32) = (16.0, 0.64);
/// Bodies with a constraint slow down long before they touch, so in a jam each counts with this many times its radius.
const ELBOW_ROOM: f32 = 2.0;

/// Where a body stands on a map, its radius, and its speed as a share of what is usual for it.
type Counted = (Vec3, f32, f32);

#[derive(Default)]
pub(super) struct Census {
    term: u64,
    bodies: OnceLock<Vec<Counted>>,
    /// The sets of targets that flow fields have been made for in the earlier ticks of this term, the latest last.
    anchors: Vec<Vec<Vec3>>,
    /// Those of this tick, which nobody else may use yet, since threads come in any order.
    new_anchors: Mutex<Vec<Vec<Vec3>>>,
}

impl Census {
    /// Starts a tick, and returns whether that starts a term.
    pub fn begin_tick(&mut self, context: &TickContext) -> bool {
        let term =
            context.clock.tick() / (TERM.1 / context.dt).round().clamp(1.0, TERM.0).max(1.0) as u64;
        let is_new = term != self.term;
        if is_new {
            *self = Self { term, ..Self::default() };
        }
        self.anchors.extend(in_order(std::mem::take(&mut lock(&self.new_anchors))));
        is_new
    }

    /// The bodies that are in anyone's way.
    pub fn bodies(&self, snapshot: &Snapshot, posts: &Posts) -> &[Counted] {
        let space = snapshot.context.space;
        let counted = |boid: &BoidState| {
            let (settings, Vec3 { x, y, z }) =
                (snapshot.settings(boid.profile as usize), boid.position());
            let foot = match space.is_planar() {
                true => to_plane(space, boid.position()).extend(0.0),
                false => settings.is_grounded().then(|| Vec3::new(x, z, y - boid.radius()))?,
            };
            let keeps_apart = settings.is_constrained && !posts.contains(boid.entity());
            let (radius, usual) = (boid.radius(), settings.cruise_speed());
            let pace = if usual > 0.0 { boid.speed() / usual } else { 0.0 };
            Some((foot, if keeps_apart { ELBOW_ROOM * radius } else { radius }, pace))
        };
        self.bodies.get_or_init(|| snapshot.boids.iter().filter_map(counted).collect())
    }

    /// The latest anchor whose points each lie within `reach` of those of the `targets`.
    pub fn anchor_near(&self, targets: &[Vec3], reach: f32) -> Option<&[Vec3]> {
        let is_near = |anchor: &&Vec<Vec3>| {
            anchor.len() == targets.len()
                && anchor.iter().zip(targets).all(|(a, b)| a.distance_squared(*b) <= reach * reach)
        };
        let exact = self.anchors.iter().find(|it| it[..] == *targets);
        exact.or_else(|| self.anchors.iter().rev().find(is_near)).map(Vec::as_slice)
    }

    pub fn add_anchor(&self, targets: &[Vec3]) {
        let mut new = lock(&self.new_anchors);
        if !new.iter().any(|it| it[..] == *targets) {
            new.push(targets.into());
        }
    }
}

fn in_order(mut anchors: Vec<Vec<Vec3>>) -> Vec<Vec<Vec3>> {
    anchors.sort_by_cached_key(|it| {
        Vec::from_iter(it.iter().map(|it| (it + 0.0).to_array().map(f32::to_bits)))
    });
    anchors
}

/// A [`Census`] in a checkpoint.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedCensus {
    term: u64,
    /// The five numbers of each body, with the low byte first.
    bodies: Option<serde_bytes::ByteBuf>,
    anchors: Vec<Vec<Vec3>>,
}

impl From<&Census> for SavedCensus {
    fn from(Census { term, bodies, anchors, new_anchors }: &Census) -> Self {
        let bytes = |&(foot, radius, pace): &Counted| {
            [foot.x, foot.y, foot.z, radius, pace].map(f32::to_le_bytes)
        };
        let bodies = bodies.get().map(|all| {
            Vec::from_iter(all.iter().map(bytes)).into_flattened().into_flattened().into()
        });
        let anchors = [anchors.clone(), in_order(lock(new_anchors).clone())].concat();
        Self {
            term: if bodies.is_none() && anchors.is_empty() { 0 } else { *term },
            bodies,
            anchors,
        }
    }
}

impl From<SavedCensus> for Census {
    fn from(SavedCensus { term, bodies, anchors }: SavedCensus) -> Self {
        let body = |bytes: &[[u8; 4]; 5]| {
            let [x, y, z, radius, pace] = bytes.map(f32::from_le_bytes);
            (Vec3::new(x, y, z), radius, pace)
        };
        let bodies =
            bodies.map(|bytes| Vec::from_iter(bytes.as_chunks().0.as_chunks().0.iter().map(body)));
        Self {
            term,
            bodies: bodies.map(OnceLock::from).unwrap_or_default(),
            anchors,
            ..Self::default()
        }
    }
}
