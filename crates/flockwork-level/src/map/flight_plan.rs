//! The way of one boid through the air: finding it, following it, and keeping off the walls meanwhile.

use bevy_ecs::entity::Entity;
use flockwork_core::maneuvers::{is_due, turning_room};
use flockwork_core::steering::BoidView;
use flockwork_core::{BoidSettings, Vary, check};
use flockwork_routes::{AirRoute, Volume};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::airspace::Airspace;
use super::errand::Errand;
use super::goalposts::Goalpost;
use super::plan::Plan;
use super::questions::Route;
use super::ways::Ways;

/// A boid looks for a new way once its target has moved by this share of the old one.
const STRAYED: f32 = 0.25;
/// It has lost its way if the line to the next corner comes within this share of the usual distance of a surface.
const LOST: f32 = 0.4;
/// Boids that set out together spread their first searches over this many ticks.
const SETTING_OUT: f32 = 8.0;

/// What a boid in the air knows of its way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlightPlan {
    /// The number of its target.
    pub target: u32,
    /// Whether the way leads there. If not, it ends as near as the boid can get.
    pub reaches: bool,
    /// The corners that are left, with the next one last.
    corners: Vec<Vec3>,
    /// Where the way ends, and where the target was when that was last worked out.
    end: Vec3,
    target_was: Vec3,
    /// Where the target was when the way was found, and a number for the level then.
    found: (Vec3, u64),
}

impl FlightPlan {
    fn new(AirRoute { mut points, reaches }: AirRoute, post: Goalpost, fingerprint: u64) -> Self {
        let end = points.pop().unwrap_or(post.position);
        let corners = points.into_iter().skip(1).rev().collect();
        Self {
            target: post.number,
            reaches,
            corners,
            end,
            target_was: post.position,
            found: (post.position, fingerprint),
        }
    }

    /// The offset from `boid` to the next corner, unless it can go straight.
    pub fn detour(&self, boid: &BoidView) -> Option<Vec3> {
        self.corners.last().map(|&corner| boid.offset_to(corner))
    }

    /// The offset from `boid` to the end of the way, if its target now lies at this `offset`.
    pub fn offset_to_end(&self, boid: &BoidView, offset: Vec3) -> Vec3 {
        if self.reaches {
            offset + boid.offset_between(self.target_was, self.end)
        } else {
            boid.offset_to(self.end)
        }
    }

    /// The length of the way that `boid` has left.
    pub fn length(&self, boid: &BoidView) -> f32 {
        let points = self.points(boid.position(), |from, to| boid.offset_between(from, to));
        points.fold((boid.position(), 0.0), |(last, sum), it| (it, sum + last.distance(it))).1
    }

    /// The corners and the end, each as the image that the `offset` from the one before leads to.
    fn points(
        &self,
        start: Vec3,
        offset: impl Fn(Vec3, Vec3) -> Vec3,
    ) -> impl Iterator<Item = Vec3> {
        self.corners.iter().rev().chain([&self.end]).scan(start, move |last, &it| {
            *last += offset(*last, it);
            Some(*last)
        })
    }

    /// Passes the corners that `boid` no longer needs on its way to a target at `target`. There is none if the way is lost.
    fn followed(mut self, boid: &BoidView, air: &Airspace, target: Vec3) -> Option<Self> {
        let (from, offset) = (boid.position(), |from, to| boid.offset_between(from, to));
        let has_strayed =
            offset(self.found.0, target).length() > STRAYED * self.length(boid) + air.distance;
        if self.reaches && target != self.target_was {
            let (end, is_open) = air.perch(target);
            (self.end, self.target_was) = (is_open.then_some(end)?, target);
        }
        let points = Vec::from_iter(self.points(from, offset));
        let is_passed = |&[corner, next]: &[Vec3; 2]| {
            from.distance(corner) < 0.5 * air.distance || air.is_in_sight(from, next, air.distance)
        };
        let passed = points.array_windows().take_while(|it| is_passed(it)).count();
        self.corners.truncate(self.corners.len() - passed);
        let is_straight = self.reaches && self.corners.is_empty();
        let is_current = is_straight || self.found.1 == air.fingerprint() && !has_strayed;
        (is_current && air.is_clear(from, points[passed], LOST * air.distance)).then_some(self)
    }
}

impl Errand {
    /// Keeps a boid in three dimensions on its `last` way, or looks for another. There is no plan without a target, or while
    /// the boid waits for its turn to search. It was last steered so many `ticks` ago.
    pub fn plan_flight(
        &self,
        boid: &BoidView,
        last: Option<FlightPlan>,
        ticks: u32,
    ) -> Option<FlightPlan> {
        let post_of = |plan: &FlightPlan| self.targets.iter().find(|it| it.number == plan.target);
        let last = last.filter(|it| post_of(it).is_some());
        let is_turn = Plan::rhythm(boid).was_due_within(ticks);
        let is_near = |corner: Vec3| corner.length() < turning_room(boid) + 4.0 * boid.radius();
        if !is_turn && last.as_ref().is_some_and(|it| !it.detour(boid).is_some_and(is_near)) {
            return last;
        }
        let ways = Ways::of(boid.world());
        let (flock, vary) = ways.flock_of(boid);
        let radius = ways.like((flock, vary), boid.settings()).1;
        let air = Airspace::new(ways.land, ways.areas, (flock, radius, boid.position()), self.cell);

        // No way is shorter than the straight line, so most targets need no search.
        let mut posts = self.targets.clone();
        posts.sort_by_key(|it| boid.offset_to(it.position).length().to_bits());
        let is_first = last.is_none();
        let kept = last.and_then(|plan| {
            let post = post_of(&plan)?;
            let is_outdone =
                plan.corners.is_empty() && plan.reaches && post.number != posts[0].number && {
                    let (nearest, _) =
                        air.perch(boid.position() + boid.offset_to(posts[0].position));
                    air.is_in_sight(boid.position(), nearest, air.distance)
                };
            plan.followed(boid, &air, post.position).filter(|_| !is_outdone)
        });
        if kept.is_some() {
            return kept;
        }
        let mut best = None::<(AirRoute, Goalpost)>;
        for post in posts {
            let target = boid.position() + boid.offset_to(post.position);
            let (end, is_open) = air.perch(target);
            if best
                .as_ref()
                .is_some_and(|it| it.0.reaches && it.0.length() <= boid.position().distance(end))
            {
                break;
            }
            let route = if is_open && air.is_in_sight(boid.position(), end, air.distance) {
                AirRoute { points: vec![boid.position(), end], reaches: true }
            } else if is_first && !is_due(boid, SETTING_OUT * boid.dt()) {
                ways.snapshot.roster.keep_awake(boid.entity());
                return None;
            } else {
                ways.atlas.air.route(&air, boid.position(), target)
            };
            if best
                .as_ref()
                .is_none_or(|it| route.reaches && (!it.0.reaches || route.length() < it.0.length()))
            {
                best = Some((route, post));
            }
        }
        best.map(|(route, post)| FlightPlan::new(route, post, air.fingerprint()))
    }
}

impl Ways<'_> {
    /// The way between two points for the boids of a `flock` that has these `settings` and flies, unless one of them is not finite.
    pub fn flight(
        self,
        (flock, vary): (Option<Entity>, Option<&Vary>),
        settings: &BoidSettings,
        [from, to]: [Vec3; 2],
    ) -> Option<Route> {
        check::vector("", from).and(check::vector("", to)).ok()?;
        let radius = vary.map_or(settings.radius(), |it| it.radii(settings.radius())[1]);
        let air = Airspace::new(self.land, self.areas, (flock, radius, from), None);
        Some(self.atlas.air.route(&air, from, from + self.land.context.offset(from, to)).into())
    }

    /// The way that a boid at `position` has ahead of it by its `plan`.
    pub fn flight_of(self, position: Vec3, plan: &FlightPlan) -> Route {
        let rest = plan.points(position, |from, to| self.land.context.offset(from, to));
        AirRoute { points: [position].into_iter().chain(rest).collect(), reaches: plan.reaches }
            .into()
    }

    /// The velocity nearest to a `wish` from which `boid` can stop before every solid, and whether it has to brake for one now.
    #[cfg_attr(not(feature = "obstacles"), expect(unused_variables, reason = "there are none"))]
    pub fn keep_clear(boid: &BoidView, wish: Vec3) -> (Vec3, bool) {
        #[cfg(feature = "obstacles")]
        {
            use flockwork_core::maneuvers::{braking_speed, lag};
            /// It stops this many radii from a surface, which is a little nearer than its route leads.
            const STAND_OFF: f32 = 1.1;
            let (geometry, settings) =
                (boid.world().resource::<crate::Geometry>(), boid.settings());
            let Some(fastest) = geometry.fastest() else { return (wish, false) };
            let (speed, stand_off) = (
                boid.speed().max(wish.length()) + fastest.min(settings.max_speed()),
                STAND_OFF * boid.radius(),
            );
            let reach =
                stand_off + speed * (2.0 * lag(settings) + speed / settings.max_acceleration());
            let safe =
                |distance: f32, closing| braking_speed(distance - stand_off, closing, settings);
            geometry.braked((boid.position(), boid.velocity(), wish), reach, safe)
        }
        #[cfg(not(feature = "obstacles"))]
        (wish, false)
    }
}

impl From<AirRoute> for Route {
    fn from(route: AirRoute) -> Self {
        Self {
            length: route.length(),
            points: route.points,
            reaches: route.reaches,
            links: Vec::new(),
        }
    }
}
