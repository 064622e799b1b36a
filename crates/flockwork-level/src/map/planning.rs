//! Looking for the way to some targets, in a plane or on the ground.

use std::sync::Arc;

use flockwork_core::maneuvers::is_due;
use flockwork_core::plane::{from_plane, to_plane};
use flockwork_core::snapshot::Snapshot;
use flockwork_core::steering::BoidView;
use flockwork_core::{Random, Vary};
use flockwork_routes::{Chart, Destination, Ground, Route};
#[cfg(feature = "obstacles")]
use glam::Vec3Swizzles;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::navigation::{MapUser, Navigation, Terrain};
use crate::ground::Land;
use crate::stature::Stature;
use crate::walk::Gait;

/// A boid looks for its way again in the time that it takes to walk this many radii.
const RADII_PER_LOOK: f32 = 12.0;
/// First searches are spread so that about this many start in one tick, but over no more than 64 ticks.
const SEARCHES_PER_TICK: usize = 256;

/// What a boid found when it last looked for its way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// Its `target` is the number that the errand gave it.
    pub destination: Destination,
    /// Where the target was then.
    pub target_was: Vec2,
    /// The point to head for unless the destination is in sight, and the offset to it at that time.
    corner: Option<(Vec2, Vec2)>,
    /// The boid's own route, with the fingerprint of its map and its targets. States are copied on
    /// every tick, so it is kept apart.
    route: Option<Arc<(Route, u64)>>,
}

impl Plan {
    /// Whether it is the turn of `boid` to look for its way again.
    #[inline]
    pub fn is_due(boid: &BoidView) -> bool {
        is_due(boid, RADII_PER_LOOK * boid.radius() / boid.settings().typical_speed())
    }

    /// Whether `boid` has yet to reach or pass the point that it heads for.
    #[inline]
    pub fn is_current(&self, boid: &BoidView) -> bool {
        self.detour(boid).zip(self.corner).is_none_or(|(left, (_, offset))| {
            let left = to_plane(boid.space(), left);
            left.dot(offset) > 0.0 && left.length() > 0.5 * boid.radius()
        })
    }

    /// The offset to the point that `boid` has to head for, if it cannot go straight.
    #[inline]
    pub fn detour(&self, boid: &BoidView) -> Option<Vec3> {
        self.corner.map(|(corner, _)| boid.offset_to(from_plane(boid.space(), corner)))
    }

    /// Beside its chart, the ground may have a notch that holds a walker. It then first goes back onto the chart
    /// by the shortest straight way, and without one it is cut off.
    #[cfg(feature = "obstacles")]
    fn out_of_notch(mut self, boid: &BoidView, stature: Stature, chart: &impl Chart) -> Self {
        const WAYS: u8 = 24;
        let goal = self.corner.map_or(self.destination.place.truncate(), |corner| corner.0);
        let way = to_plane(boid.space(), boid.offset_to(from_plane(boid.space(), goal)));
        let (land, here, radius) = (Land::of(boid.world()), boid.position(), stature.radius);
        let creep =
            |way: Vec2, length| land.creep(stature, here, way, length).map(|foot| foot.xzy());
        let is_near = self.corner.is_none() && way.length() < 4.0 * radius;
        if is_near
            || chart.can_stand(land.on_chart(stature, here))
            || creep(way.normalize_or_zero(), radius / 4.0).count() > 3
        {
            return self;
        }
        let exits = (0..WAYS).filter_map(|number| {
            let (sin, cos) =
                libm::sincosf(std::f32::consts::TAU * f32::from(number) / f32::from(WAYS));
            let mut path = creep(Vec2::new(cos, sin), 8.0 * radius).enumerate();
            let first = path.find(|it| chart.can_stand(it.1))?;
            // It goes on a little, or it would turn while still on the border.
            let end = path.take_while(|it| chart.can_stand(it.1)).take(12).last().unwrap_or(first);
            Some((first.0, end.1.truncate()))
        });
        match exits.min_by_key(|exit| exit.0) {
            Some((_, exit)) => self.corner = Some((exit, exit - here.xz())),
            None => {
                let place = land.on_chart(stature, here);
                (self.destination, self.corner) =
                    (Destination { place, reaches: false, ..self.destination }, None);
            }
        }
        self
    }
}

/// Where one boid wants to go.
pub struct Errand {
    /// A number for each target, and its position.
    pub targets: SmallVec<[(u32, Vec3); 4]>,
    /// Whether no other boid has these targets, so that a field to them would be wasted.
    pub is_own: bool,
    /// How much a crowd counts against a way.
    pub crowding: f32,
    /// The width of the map's cells, unless that is the default.
    pub cell: Option<f32>,
}

impl Errand {
    /// Looks for the way. There is no plan without a target, or while the boid waits for its turn to search.
    pub fn plan(&self, boid: &BoidView, last: Option<Plan>) -> Option<Plan> {
        self.targets.first()?;
        let (world, (user, radius)) = (boid.world(), map_of(boid));
        let navigation = world.resource::<Navigation>();
        let Some(gait) = Gait::of(boid.settings()) else {
            let terrain = navigation.in_plane(world, user, (radius, self.cell))?;
            return self.plan_on(
                &terrain,
                |point| to_plane(boid.space(), point).extend(0.0),
                boid,
                last,
            );
        };
        let mut gait = *gait;
        if user.own_radius.is_some() {
            // The default step follows the radius, so it is rounded down as that is rounded up.
            gait.step_height = f32::from_bits(gait.step_height.to_bits() & !((1 << 19) - 1));
        }
        let (land, stature) = (Land::of(world), Stature::new(&gait, radius));
        let terrain = navigation.on_ground(world, user, (stature, self.cell))?;
        let plan = self.plan_on(&terrain, |point| land.on_chart(stature, point), boid, last)?;
        #[cfg(feature = "obstacles")]
        if boid.speed() < 0.05 * boid.settings().typical_speed() {
            return Some(plan.out_of_notch(boid, stature, terrain.ground(0.0).map));
        }
        Some(plan)
    }

    fn plan_on(
        &self,
        terrain: &Terrain<impl Chart>,
        on_chart: impl Fn(Vec3) -> Vec3,
        boid: &BoidView,
        last: Option<Plan>,
    ) -> Option<Plan> {
        let (ground, space) = (terrain.ground(self.crowding), boid.space());
        let from = ground.map.start_for(on_chart(boid.position()));
        let targets: SmallVec<[Vec3; 4]> =
            self.targets.iter().map(|target| on_chart(target.1)).collect();
        // A constraint spreads a crowd by itself, and wide turns would only cross in front of a door.
        let is_constrained = boid.settings().is_constrained;
        let lane =
            if is_constrained { 0.0 } else { Random::keyed([boid.seed(), boid.id().0]).unit() };
        let (destination, corner, route) = if self.is_own {
            let (route, corner) = own_route(boid, ground, (from, lane), &targets, last)?;
            (route.0.destination, corner, Some(route.into()))
        } else {
            let (destination, corner) =
                terrain.with_field(self.crowding, &targets, |field| field.lead(ground, from, lane));
            (destination, corner, None)
        };
        let target = destination.target as usize;
        let offset_to = |place: Vec2| to_plane(space, boid.offset_to(from_plane(space, place)));
        Some(Plan {
            destination: Destination { target: self.targets[target].0, ..destination },
            target_was: targets[target].truncate(),
            corner: corner.map(|corner| (corner.truncate(), offset_to(corner.truncate()))),
            route,
        })
    }
}

/// Follows the route of the `last` plan if that still holds, and otherwise searches for a new one.
fn own_route(
    boid: &BoidView,
    ground: Ground<impl Chart>,
    (from, lane): (Vec3, f32),
    targets: &[Vec3],
    last: Option<Plan>,
) -> Option<((Route, u64), Option<Vec3>)> {
    let fingerprint = ground.fingerprint(targets);
    match last {
        Some(Plan { route: Some(kept), .. }) => {
            let (mut route, found_on) = Arc::unwrap_or_clone(kept);
            if found_on == fingerprint
                && let Some(corner) = route.lead(ground, from, lane)
            {
                return Some(((route, fingerprint), corner));
            }
        }
        // An army that sets out all at once spreads its first searches over some ticks.
        _ => {
            let turns = boid.world().resource::<Snapshot>().boids.len().div_ceil(SEARCHES_PER_TICK);
            is_due(boid, turns as f32 * boid.dt()).then_some(())?;
        }
    }
    let mut route = Route::new(ground, from, targets);
    let corner = route.lead(ground, from, lane).flatten();
    Some(((route, fingerprint), corner))
}

/// Who shares a map with `boid`, and the radius of that map. That is the largest of its flock, or for a boid of
/// another size its own, rounded up to one of 16 steps in each doubling so that maps are few.
fn map_of(boid: &BoidView) -> (MapUser, f32) {
    let snapshot: &Snapshot = boid.world().resource();
    let group = snapshot.essentials[boid.profile as usize].group;
    let flock = &snapshot.profiles[group as usize];
    let share =
        flock.flock.and_then(|flock| boid.world().get::<Vary>(flock)).map_or(0.0, |it| it.radius);
    let [least, most] = [1.0 - share, 1.0 + share].map(|factor| flock.settings.radius() * factor);
    let own_radius = (!(least..=most).contains(&boid.radius()))
        .then(|| f32::from_bits(boid.radius().to_bits().next_multiple_of(1 << 19)));
    (MapUser { group, own_radius }, own_radius.unwrap_or(most))
}
