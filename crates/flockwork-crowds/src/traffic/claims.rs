//! Hearing the claims of one tick.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use flockwork_core::plane::{from_plane, to_plane};
use flockwork_core::snapshot::{BoidState, Snapshot};
use flockwork_core::steering::BoidView;
use flockwork_core::tasks::lock;
use flockwork_level::Wall;
use glam::Vec3;
use smallvec::SmallVec;

use super::lane::{AHEAD, BESIDE, Lane, Limit};
use super::precedence::{Precedence, Role, Roles, Standing};
use crate::nearby::{Other, Others, RING, girth, others_near, walls_near};

/// A claim asks for this many widths beside its lane, so that others are on the move before they are touched.
const MARGIN: f32 = 0.15;
/// Within this many more, they only keep from coming nearer. So they wait there, and do not go in and out.
const VERGE: f32 = 0.3;
/// A boid that stands this many widths deep in a lane leaves it at its typical speed.
const DEEP: f32 = 0.5;
/// A claim keeps this share of its depth as it is handed on. So it dies out in a vast crowd, and not in a queue.
const HANDED_ON: f32 = 0.97;
/// Less than this share of anything is not worth a step.
const SLIGHT: f32 = 0.05;

/// The claims of this tick, each with the velocity that the boid wants and the length of its way.
#[derive(Resource, Default)]
pub(crate) struct Claims(Mutex<Vec<(BoidState, Vec3, f32)>>);

impl Claims {
    pub fn add(boid: &BoidView, wanted: Vec3, remaining: f32) {
        lock(&boid.world().resource::<Self>().0).push((**boid, wanted, remaining));
    }
}

/// Tells any boid's precedence. Each thread makes its own.
pub(crate) type Ranking<'a> = Box<dyn Fn(&BoidView) -> Precedence + 'a>;

/// Hears the claims, and changes the wishes of those who have to give way.
pub(crate) fn give_way(world: &World, ranking: fn(&World) -> Ranking<'_>) {
    let (snapshot, made) =
        (world.resource::<Snapshot>(), std::mem::take(&mut *lock(&world.resource::<Claims>().0)));
    if made.is_empty() {
        return;
    }
    // Looking around takes most of the time, and needs no order.
    let filed = Mutex::new(Vec::new());
    snapshot.context.threads.for_size(16 * made.len()).for_each(made.chunks(16), |made| {
        let precedence_of = ranking(world);
        let claims = made.iter().filter_map(|(state, wanted, remaining)| {
            Claim::new(BoidView::new(world, snapshot, state), (*wanted, *remaining), &precedence_of)
        });
        let claims = Vec::from_iter(claims);
        lock(&filed).extend(claims);
    });
    let mut claims = std::mem::take(&mut *lock(&filed));
    claims.sort_by_key(|claim| (claim.precedence, claim.wanted.to_array().map(f32::to_bits)));

    let known = claims.iter().flat_map(|it| it.in_lane.iter().cloned()).collect();
    let (mut hearing, precedence_of) =
        (Hearing { snapshot, heard: EntityHashSet::default(), known }, ranking(world));
    for Claim { precedence, wanted, push, .. } in claims {
        // Other rules may have the last word.
        let is_in_earnest =
            hearing.wish_of(&push.boid).dot(wanted) > SLIGHT * wanted.length_squared();
        if is_in_earnest && hearing.heard.insert(push.boid.entity()) {
            Roles::give(&push.boid, Role::Claims);
            hearing.clear(push, &|other| precedence < precedence_of(other));
        }
    }
}

/// A claim that is yet to be heard.
struct Claim<'a> {
    precedence: Precedence,
    wanted: Vec3,
    push: Push<'a>,
    /// What is around those who are likely to have to give way.
    in_lane: Vec<(Entity, Arc<Around<'a>>)>,
}

impl<'a> Claim<'a> {
    /// There is none for a boid that is bound nowhere or cannot move.
    fn new(
        boid: BoidView<'a>,
        (wanted, remaining): (Vec3, f32),
        precedence_of: &Ranking,
    ) -> Option<Self> {
        let precedence = Some(precedence_of(&boid))
            .filter(|it| !matches!(it.standing, Standing::Fixed | Standing::Idle))?;
        let (way, pace) = (wanted / boid.settings().typical_speed()).normalize_and_length();
        let lane = Lane { way, length: (0.5 * remaining / girth(&boid)).min(1.0), margin: MARGIN };
        let push = Push {
            boid,
            lane,
            depth: (pace / DEEP).min(1.0),
            least_cosine: BESIDE,
            around: Around::of(&boid),
        };
        let has_to_yield = |it: &&Other| {
            push.depth_of(it).is_some_and(|it| it > SLIGHT) && precedence < precedence_of(&it.boid)
        };
        let in_lane = push
            .around
            .others
            .iter()
            .filter(has_to_yield)
            .map(|it| (it.boid.entity(), Around::of(&it.boid)))
            .collect();
        Some(Self { precedence, wanted, push, in_lane })
    }
}

/// The bodies and the walls around a boid.
struct Around<'a> {
    others: Others<'a>,
    walls: Vec<Wall>,
}

impl<'a> Around<'a> {
    fn of(boid: &BoidView<'a>) -> Arc<Self> {
        let reach = 4.0 * girth(boid);
        Arc::new(Self {
            others: others_near(boid, reach, RING),
            walls: walls_near(boid, reach).to_vec(),
        })
    }
}

/// A boid that needs its lane.
struct Push<'a> {
    boid: BoidView<'a>,
    lane: Lane,
    /// Nobody counts as deeper in the lane than this.
    depth: f32,
    /// Nor does anybody count whose direction has a smaller cosine.
    least_cosine: f32,
    around: Arc<Around<'a>>,
}

impl Push<'_> {
    /// How deep `other` stands in the lane, if it is at least on its verge.
    fn depth_of(&self, other: &Other) -> Option<f32> {
        let is_hidden = || {
            self.around.walls.iter().any(|it| it.hides(to_plane(self.boid.space(), other.offset)))
        };
        let is_ahead = other.offset.dot(self.lane.way) > self.least_cosine * other.width;
        is_ahead
            .then(|| self.lane.depth(other).min(self.depth))
            .filter(|&depth| depth > -VERGE * self.depth && !is_hidden())
    }

    /// What the boid cannot step through: the walls, and the others that `stay`.
    fn limits(&self, stays: impl Fn(&BoidView) -> bool) -> SmallVec<[Limit; 16]> {
        let of_others =
            self.around.others.iter().filter(|it| stays(&it.boid)).map(|it| (it.offset, it.width));
        let of_walls = self.around.walls.iter().map(|it| {
            (from_plane(self.boid.space(), it.nearest()), it.radius + self.boid.radius())
        });
        let limits = of_others.chain(of_walls).map(|(offset, width)| {
            let (toward, distance) = offset.normalize_and_length();
            Limit { toward, gap: (distance - width).max(0.0) }
        });
        limits.collect()
    }
}

struct Hearing<'a> {
    snapshot: &'a Snapshot,
    /// The boids whose wishes are settled.
    heard: EntityHashSet,
    known: EntityHashMap<Arc<Around<'a>>>,
}

impl<'a> Hearing<'a> {
    /// Moves all who go later out of the lane of a `claim`, and out of the lanes of those in turn.
    fn clear(&mut self, claim: Push<'a>, goes_later: &dyn Fn(&BoidView) -> bool) {
        let stays =
            |heard: &EntityHashSet, it: &BoidView| heard.contains(&it.entity()) || !goes_later(it);
        let mut queue = VecDeque::from([claim]);
        while let Some(current) = queue.pop_front() {
            let Push { boid: pusher, lane, depth: most, least_cosine, ref around } = current;
            for other in &around.others {
                let (boid, verge) = (other.boid, VERGE * most);
                let Some(depth) = current.depth_of(other).filter(|_| !stays(&self.heard, &boid))
                else {
                    continue;
                };
                let (wish, out) = (
                    self.wish_of(&boid),
                    lane.away(other.offset / other.width).normalize_or(lane.way),
                );
                let mut wish =
                    wish - out * (wish.dot(out).min(0.0) * (1.0 + depth / verge).min(1.0));
                if depth > SLIGHT {
                    self.heard.insert(boid.entity());
                    Roles::give(&boid, Role::Yields);
                    let mut push = Push {
                        boid,
                        lane: Lane { length: depth, margin: MARGIN * depth, ..lane },
                        depth: HANDED_ON * depth,
                        least_cosine: AHEAD,
                        around: self
                            .known
                            .get(&boid.entity())
                            .cloned()
                            .unwrap_or_else(|| Around::of(&boid)),
                    };
                    let way = lane.way_out(
                        other,
                        &push.limits(|it| it.id() != pusher.id() && stays(&self.heard, it)),
                    );
                    // One that can get out only by coming nearer, as from a corner, has the one behind it back off.
                    let (back, distance) = (-other.offset).normalize_and_length();
                    let nearing = way.dot(back);
                    if nearing > 2.0 * SLIGHT && distance < (1.0 + MARGIN) * other.width {
                        self.set_wish(&pusher, back * nearing * pusher.settings().typical_speed());
                        let lane = Lane { way: back, length: nearing, ..lane };
                        queue.push_back(Push {
                            boid: pusher,
                            lane,
                            depth: most * nearing,
                            least_cosine,
                            around: Arc::clone(around),
                        });
                    }
                    (wish, push.lane.way) = (
                        wish.lerp(way * boid.settings().typical_speed(), (depth / DEEP).min(1.0)),
                        way,
                    );
                    queue.push_back(push);
                }
                self.set_wish(&boid, wish);
            }
        }
    }

    fn wish_of(&self, boid: &BoidView) -> Vec3 {
        self.snapshot.desire_of(boid)
    }

    /// A vehicle has to back out of a lane, and would turn around for a faster wish.
    fn set_wish(&self, boid: &BoidView, wish: Vec3) {
        let backs = boid.settings().is_vehicle() && wish.dot(boid.heading()) < 0.0;
        let most =
            if backs { boid.settings().reverse_speed() } else { boid.settings().max_speed() };
        self.snapshot.revise(
            boid.entity(),
            boid.space().flatten(wish).clamp_length_max(most),
            boid.profile,
        );
    }
}
