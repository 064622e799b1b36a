//! Who may cross a link, and when.

use bevy_ecs::prelude::*;
use flockwork_core::snapshot::Snapshot;
use flockwork_core::tasks::lock;
use flockwork_core::{BoidId, InFlock, Position, Stunned};

use super::crossing::{Crossing, CrossingEnded, CrossingStarted};
use super::placed::{Links, Request};

pub(crate) fn any_crossing(links: Res<Links>) -> bool {
    !links.is_empty() || links.has_crossers()
}

type Waiting<'w, 's> = Query<
    'w,
    's,
    (&'static Position, Option<&'static InFlock>),
    (Without<Crossing>, Without<Stunned>),
>;

/// Ends the crossings that are over, and starts those for which there is room, in the order in which the boids came.
pub(crate) fn cross(
    (mut crossers, waiting): (Query<(Entity, &BoidId, &mut Crossing)>, Waiting),
    (links, snapshot): (Res<Links>, Res<Snapshot>),
    (mut starts, mut ends): (MessageWriter<CrossingStarted>, MessageWriter<CrossingEnded>),
    mut commands: Commands,
) {
    let (context, mut under_way) = (&snapshot.context, Vec::new());
    for (boid, _, mut crossing) in crossers.iter_mut().sort::<&BoidId>() {
        crossing.elapsed += context.dt;
        if crossing.played_by_game || crossing.progress() < 1.0 {
            under_way.push(*crossing);
        } else {
            commands.entity(boid).try_remove::<Crossing>();
            ends.write(CrossingEnded { boid });
        }
    }
    let (mut requests, mut held_up) = (std::mem::take(&mut *lock(&links.requests)), Vec::new());
    requests.sort_unstable_by_key(|it| (it.since, it.id, it.key));
    requests.dedup_by_key(|it| it.id);
    for Request { boid, key, to, room, seconds, .. } in requests {
        let Ok((&Position(from), flock)) = waiting.get(boid) else { continue };
        let Some(placed) = links.with_key(key, flock.map(|it| it.0)) else { continue };
        if room.is_some_and(|own| {
            held_up.contains(&placed.key) || !has_room(key, own.radius, &under_way)
        }) {
            held_up.push(placed.key);
            continue;
        }
        let crossing = Crossing {
            from,
            to: from + context.offset(from, to),
            seconds: placed.link.seconds.unwrap_or(seconds),
            elapsed: 0.0,
            played_by_game: placed.link.played_by_game,
            key,
            room,
        };
        under_way.push(crossing);
        commands.entity(boid).try_insert(crossing);
        starts.write(CrossingStarted { boid, link: placed.entity, crossing });
    }
}

/// Whether a body of this `radius` can follow those that are `under_way`, in the direction that `key` names.
///
/// It waits until the link is free of those who come the other way, and until the one before it is far enough ahead to get
/// clear of the end.
fn has_room(key: u64, radius: f32, under_way: &[Crossing]) -> bool {
    under_way.iter().filter(|it| it.key | 1 == key | 1).all(|ahead| {
        let made = ahead.progress() * ahead.from.distance(ahead.to);
        ahead.room.is_none_or(|other| {
            ahead.key == key && made >= radius + other.radius && ahead.elapsed >= other.clears_in
        })
    })
}
