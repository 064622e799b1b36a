//! What a boid knows of its way between two looks at the map.

use std::sync::Arc;

use flockwork_core::maneuvers::{Rhythm, lag};
use flockwork_core::plane::{from_plane, to_plane};
use flockwork_core::steering::BoidView;
use flockwork_routes::{Chart, Destination, Leap, Route};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::posts::Posts;
use super::ways::Ways;
use crate::ground::Wary;
use crate::links::{Link, Request, Room};
use crate::walk::Legs;

/// A boid looks for its way again in the time that it takes to walk this many radii.
const RADII_PER_LOOK: f32 = 12.0;
/// A boid has left the end of a link to the next when it has gone this many radii.
const CLEAR: f32 = 3.0;

/// What a boid found when it last looked for its way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// Its `target` is the number that the errand gave it.
    pub destination: Destination,
    /// Where the target was then.
    pub target_was: Vec2,
    /// The point to head for unless the destination is in sight, and the offset to it at that time.
    pub(super) corner: Option<(Vec2, Vec2)>,
    /// The boid's own route, with the fingerprint of its map and its targets. States are copied on
    /// every tick, so it is kept apart.
    pub(super) route: Option<Arc<(Route, u64)>>,
    /// The height of the floor at the corner, and the length of the way from there.
    #[serde(default)]
    pub(super) beyond: (f32, f32),
    /// How the way goes on from the corner, unless that is on foot.
    #[serde(default)]
    pub(super) leap: Option<Leap>,
    /// Whether the boid was in an area that is one of its targets.
    #[serde(default)]
    pub is_inside: bool,
    /// Where the boid was, if it is a walker and stood still.
    #[serde(default)]
    pub(super) stood_at: Option<Vec2>,
}

impl Plan {
    /// The turns of `boid` to look for its way again.
    #[inline]
    pub fn rhythm(boid: &BoidView) -> Rhythm {
        Rhythm::of(boid, RADII_PER_LOOK * boid.radius() / boid.settings().typical_speed())
    }

    /// The point to head for unless the destination is in sight, and the offset to it when the plan was made.
    #[inline]
    pub fn corner(&self) -> Option<(Vec2, Vec2)> {
        self.corner
    }

    /// Whether there is no need to [`follow`](Self::follow) it in each tick.
    #[inline]
    pub fn is_plain_for(&self, boid: &BoidView) -> bool {
        self.leap.is_none() && !Legs::of(boid.settings()).is_some_and(|legs| legs.falls)
    }

    /// Whether `boid` has yet to reach or pass the point that it heads for. At a link it has to wait.
    #[inline]
    pub fn is_current(&self, boid: &BoidView) -> bool {
        self.detour(boid).zip(self.corner).is_none_or(|(left, (_, offset))| {
            let left = to_plane(boid.space(), left);
            left.dot(offset) > 0.0 && left.length() > 0.5 * boid.radius()
                || self.link_at(boid).is_some()
        })
    }

    /// Makes the next look a new search, unless the last has failed.
    pub fn forget_route(&mut self) {
        self.route.take_if(|_| self.destination.reaches);
    }

    /// The offset to the point that `boid` has to head for, if it cannot go straight.
    #[inline]
    pub fn detour(&self, boid: &BoidView) -> Option<Vec3> {
        self.corner.map(|(corner, _)| boid.offset_to(from_plane(boid.space(), corner)))
    }

    /// The length of the way from the point that the boid heads for, if it cannot go straight.
    #[inline]
    pub fn length_beyond_detour(&self) -> f32 {
        self.beyond.1
    }

    /// The key of the link that `boid` stands at, if its way leads across that.
    #[inline]
    pub(super) fn link_at(&self, boid: &BoidView) -> Option<u64> {
        let Leap::Link(key) = self.leap? else { return None };
        (self.detour(boid)?.length() < (Link::REACH * boid.radius()).max(boid.speed() * boid.dt()))
            .then_some(key)
    }

    /// Tells the level that `boid` follows this plan in this tick. It then goes over a ledge only where its way drops. If it
    /// stands at a link of its way, it is carried across in the `turn` that it has or takes now.
    #[inline]
    pub fn follow(&self, boid: &BoidView, turn: &mut Option<Turn>) {
        if self.leap != Some(Leap::Drop) && Legs::of(boid.settings()).is_some_and(|legs| legs.falls)
        {
            boid.world().resource::<Wary>().add(boid.entity());
        }
        // One that is jostled away from its link keeps its turn.
        turn.take_if(|turn| self.leap != Some(Leap::Link(turn.key)));
        if let Some(key) =
            self.link_at(boid).filter(|_| !boid.world().resource::<Posts>().contains(boid.entity()))
        {
            request(boid, *turn.get_or_insert(Turn { key, since: boid.tick() }));
        }
    }
}

/// A boid's place among those that wait at a link.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Turn {
    key: u64,
    /// The tick in which it came.
    since: u64,
}

#[cold]
fn request(boid: &BoidView, Turn { key, since }: Turn) -> Option<()> {
    let (ways, settings) = (Ways::of(boid.world()), boid.settings());
    let traveler = ways.traveler_of(boid, None)?;
    let (page, survey) = (ways.page(&traveler, Some(boid.position())), ways.surveyor(&traveler));
    let (_, end) = ways.links.lead_of(key, traveler.flock)?;
    let foot =
        Chart { map: &page.map, survey: &survey }.standing_place(survey.on_map_beside(end))?;
    // The map's heights lie between its samples, and a step may be in there.
    let to =
        survey.center_over(survey.on_map(survey.center_over(foot, boid.radius())), boid.radius());
    let room = settings.is_hard().then(|| Room {
        radius: boid.radius(),
        clears_in: lag(settings) + CLEAR * boid.radius() / settings.typical_speed(),
    });
    let seconds = boid.context.offset(boid.position(), to).length() / settings.typical_speed();
    ways.links.request(Request {
        since,
        id: boid.id(),
        boid: boid.entity(),
        key,
        to,
        room,
        seconds,
    });
    Some(())
}
