//! Looking for the way to some targets, in a plane or on the ground.

use std::sync::Arc;

use flockwork_core::Random;
use flockwork_core::maneuvers::is_due;
use flockwork_core::plane::{from_plane, to_plane};

use flockwork_core::steering::BoidView;
use flockwork_routes::{Chart, Crowd, Destination, Ground, Lead, Post, Route};
use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::goalposts::{Ends, Goalpost, into_area};
use super::plan::Plan;
use super::traveler::Traveler;
use super::ways::Ways;

/// First searches are spread so that about this many start in one tick, but over no more than 64 ticks.
const SEARCHES_PER_TICK: usize = 256;
/// In a flock of up to this many, each boid keeps a route. They look in turns, so that costs less, and more evenly, than a
/// new flow field in each tick in which a target moves.
const SMALL_FLOCK: u32 = 256;
/// This many boids that set out together take their first bearings from a flow field all the same.
const SETTING_OUT_TOGETHER: u32 = 16;

/// Where one boid wants to go.
pub struct Errand {
    /// The targets, of which the nearest on foot counts.
    pub targets: SmallVec<[Goalpost; 4]>,
    /// Whether no other boid has these targets, so that a flow field to them would be wasted.
    pub is_own: bool,
    /// Whether the boid looks only because it has come to a corner, and so need not ask if its route is still the best.
    pub is_passing: bool,
    /// How much a crowd counts against a way.
    pub crowding: f32,
    /// The width of the map's tiles, unless that is the default.
    pub cell: Option<f32>,
}

impl Errand {
    /// Looks for the way. There is no plan without a target, or while the boid waits for its turn to search.
    ///
    /// A route to a boid's own goal heeds only the jams at the time of its search, since searching again for every boid
    /// would cost more than the tick. While a solid obstacle moves, a boid with a route searches each time that it looks,
    /// since a shorter way may have opened.
    pub fn plan(&self, boid: &BoidView, last: Option<Plan>) -> Option<Plan> {
        self.targets.first()?;
        let (ways, space) = (Ways::of(boid.world()), boid.space());
        let heeds = ways.posts.heeded_by(boid);
        let traveler = Traveler { heeds, ..ways.traveler_of(boid, self.cell)? };
        let (page, survey) =
            (ways.page(&traveler, Some(boid.position())), ways.surveyor(&traveler));
        let (chart, nobody) = (Chart { map: &page.map, survey: &survey }, Crowd::default());
        // An own route keeps the jams of its search for good, which is not worth it for a body that can overlap others.
        let crowd = match !self.is_own || self.crowding > 0.0 && boid.settings().is_hard() {
            true => page.crowd.get_or_init(|| {
                Crowd::new(
                    &page.map,
                    ways.atlas.census.bodies(ways.snapshot, ways.posts).iter().copied(),
                )
            }),
            false => &nobody,
        };
        // A boid that has no way need not find that out anew whenever a jam changes.
        let has_way = last.as_ref().is_none_or(|it| it.destination.reaches);
        let crowding = if has_way { self.crowding } else { 0.0 };
        let ground = Ground { chart, islands: &page.islands, crowd, crowding };

        // From inside an area it goes on toward the middle, to leave room for those behind it.
        let holds = |post: &&Goalpost| {
            post.area(ways).is_some_and(|it| it.holds(boid.position(), boid.radius()))
        };
        let inside =
            self.targets.iter().find(holds).map(|&post| [Goalpost { entity: None, ..post }]);
        let ends = Ends::of(
            inside.as_ref().map_or(&self.targets[..], |it| it),
            ways,
            survey,
            traveler.radius,
        );
        let from = chart.start_for(survey.under(boid.position()));
        // A boid that starts in a solid is about to be put out of it.
        let is_first = last.is_none();
        #[cfg(feature = "obstacles")]
        let stood_at = last.as_ref().and_then(|it| it.stood_at);
        let is_buried = is_first && !chart.is_open(from);
        let from = is_buried
            .then(|| chart.nearest_standing_place(from, traveler.cell))
            .flatten()
            .unwrap_or(from);
        // A constraint spreads a crowd by itself, and wide turns would only cross in front of a door.
        let lane = if boid.settings().is_constrained {
            0.0
        } else {
            Random::keyed([boid.seed(), boid.id().0]).unit()
        };

        let size = || {
            ways.atlas.size_of(ways.snapshot.essentials[boid.profile as usize].group, ways.snapshot)
        };
        let is_shared = !self.is_own
            && size() > if last.is_some() { SMALL_FLOCK } else { SETTING_OUT_TOGETHER };
        let along_the_old = || {
            let last = last.as_ref().filter(|_| self.is_passing && !self.is_own)?;
            let (mut route, found_on) = last.route.as_deref()?.clone();
            let lead = route.lead(ground, from, lane).filter(|it| it.corner.is_some())?;
            ends.posts.get(lead.destination.target as usize)?;
            Some((lead, Some(Arc::new((route, found_on)))))
        };
        let (mut lead, route) = if is_shared {
            (ways.atlas.lead(&page, ground, &ends.points, (from, lane)), None)
        } else if let Some(kept) = along_the_old() {
            kept
        } else {
            // An army that sets out all at once spreads its first searches over some ticks.
            let turns = ways.snapshot.boids.len().div_ceil(SEARCHES_PER_TICK);
            if last.is_none() && self.is_own && !is_due(boid, turns as f32 * boid.dt()) {
                ways.snapshot.roster.keep_awake(boid.entity());
                return None;
            }
            let jams = if self.is_own { 0 } else { ground.jams() };
            let numbers = ends.points.iter().flat_map(Vec3::to_array).map(|it| it.to_bits().into());
            let fingerprint = Random::keyed(numbers.chain([ways.fingerprint(&page), jams])).bits();
            let kept = last.and_then(|it| it.route).map(Arc::unwrap_or_clone);
            let (lead, route) = follow(kept, fingerprint, ground, (from, lane), &ends.points);
            (lead, Some(Arc::new((route, fingerprint))))
        };

        let post = ends.posts[lead.destination.target as usize];
        if let Some(area) = post.area(ways) {
            lead.destination = into_area(area, lead, (from, boid.position()), (chart, survey));
        } else if !chart.map.terms().posts.is_empty() {
            lead = up_to_post(chart, lead, survey.on_map(post.position)).unwrap_or(lead);
        }
        let offset_to = |place: Vec2| to_plane(space, boid.offset_to(from_plane(space, place)));
        let reaches = lead.destination.reaches || inside.is_some();
        let plan = Plan {
            destination: Destination { target: post.number, reaches, ..lead.destination },
            target_was: to_plane(space, post.position),
            corner: lead
                .corner
                .map(|it| (it.position.truncate(), offset_to(it.position.truncate()))),
            route,
            beyond: lead.corner.map_or((0.0, 0.0), |it| (it.position.z, it.length)),
            leap: lead.corner.and_then(|it| it.leap),
            is_inside: inside.is_some(),
            stood_at: None,
        };
        #[cfg(feature = "obstacles")]
        if !is_first && boid.speed() < 0.05 * boid.settings().typical_speed() {
            return Some(plan.out_of_notch(boid, stood_at, (chart, survey)));
        }
        Some(plan)
    }
}

/// Follows the route that a body has `kept` if that has this `fingerprint` and is not lost, and otherwise a new one.
fn follow(
    kept: Option<(Route, u64)>,
    fingerprint: u64,
    ground: Ground,
    (from, lane): (Vec3, f32),
    targets: &[Vec3],
) -> (Lead, Route) {
    let mut route = match kept {
        Some((mut route, found_on)) => {
            match (found_on == fingerprint).then(|| route.lead(ground, from, lane)) {
                Some(Some(lead)) => return (lead, route),
                _ => route.renewed(ground, from, targets),
            }
        }
        None => Route::new(ground, from, targets),
    };
    let straight = Lead { destination: route.destination, corner: None };
    (route.lead(ground, from, lane).unwrap_or(straight), route)
}

/// The `lead` to a `target` on which a post stands, such as a unit to attack, if a body can get next to that. It goes
/// straight at the post from wherever it comes.
fn up_to_post(chart: Chart, Lead { destination, corner }: Lead, target: Vec3) -> Option<Lead> {
    let is_within = |post: &Post, point: Vec3, radii: f32| {
        chart.distance(post.foot, point) < post.radius + radii * chart.radius()
    };
    let mut posts = chart.map.terms().posts.iter();
    let post =
        posts.find(|it| is_within(it, target, 0.0) && is_within(it, destination.place, 2.0))?;
    Some(Lead {
        destination: Destination { place: target, reaches: true, ..destination },
        corner: corner.filter(|it| !is_within(post, it.position, 2.0)),
    })
}
