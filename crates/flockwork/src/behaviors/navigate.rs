use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork_routes::{Destination, Ground, Level, MOST_TILES, Route, Tiles};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::arrival::{Approach, ArriveState, is_due};
use super::formulas::require_stopping;
use crate::navigation::{MapUser, Navigation};
use crate::plane::{from_plane, to_plane};
use crate::snapshot::Snapshot;
use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use crate::{BoidSettings, Place, Random, Rule, RuleState, SettingError, Targets, Vary, check};

/// A boid looks for its way again in the time that it takes to walk this many radii.
const RADII_PER_LOOK: f32 = 12.0;
/// First searches are spread so that about this many start in one tick, but over no more than 64 ticks.
const SEARCHES_PER_TICK: usize = 256;

/// Walks around the solid obstacles to the target that is nearest on foot, and stops there.
///
/// It goes at the cruise speed, straight where the target is in sight, and follows as obstacles and
/// targets move. It ends as [`Arrive`](super::Arrive) does, with one [`Arrived`](super::Arrived)
/// message. If there is no way, it sends one [`Unreachable`](super::Unreachable) message, and goes as
/// near as it can. The default weight is 1. It needs a planar space, and no minimum speed.
///
/// ```
/// # use flockwork::{behaviors::Navigate, prelude::*};
/// # let mut world = bevy_ecs::world::World::new();
/// let player = world.spawn(Position(glam::Vec3::ZERO)).id();
/// world.spawn((Flock::default(), Rule::new(Navigate::to(player))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Navigate {
    /// Where to go.
    pub target: Targets,
    /// How near counts as there. A hundredth of the perception range by default.
    pub stop_radius: Option<f32>,
    /// How much dearer a jam makes the ground, so that a crowd spreads over its ways. 1 by default, and
    /// 0 switches it off.
    #[serde(default = "default_crowding")]
    pub crowding: f32,
    /// The width of the field's cells, in world units. Wider cells are fewer and see jams less
    /// sharply, but miss no gap. By default 16 bodies, or more in a large and empty level.
    pub cell: Option<f32>,
    /// How far the level reaches, if there is a `cell` to check against that.
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    outline: Option<Level>,
}

fn default_crowding() -> f32 {
    1.0
}

impl Navigate {
    /// Navigates to `target`.
    pub fn to(target: impl Into<Targets>) -> Self {
        let (target, crowding) = (target.into(), default_crowding());
        Self { target, stop_radius: None, crowding, cell: None, outline: None }
    }

    setters! {
        with_stop_radius => stop_radius: Some(f32),
        with_crowding => crowding: f32,
        with_cell => cell: Some(f32),
    }
}

/// What [`Navigate`] remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NavigateState {
    pub(super) arrival: ArriveState,
    /// The tick in which the boid found that there is no way.
    pub(super) cut_off_in_tick: Option<u64>,
    plan: Option<Plan>,
}

/// What a boid found when it last looked for its way.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Plan {
    /// Its `target` is a place in the rule's list.
    destination: Destination,
    /// Where the target was then.
    target_was: Vec2,
    /// The point to head for unless the destination is in sight, and the offset to it at that time.
    corner: Option<(Vec2, Vec2)>,
    /// The boid's own route, with the fingerprint of its map and its targets. States are copied on
    /// every tick, so it is kept apart.
    route: Option<Arc<(Route, u64)>>,
}

impl NavigateState {
    /// Whether the boid is at its target, or as near as those that have arrived there let it get.
    pub fn has_arrived(&self) -> bool {
        self.arrival.has_arrived() && !self.is_cut_off()
    }

    /// Whether there is no way to any of the boid's targets.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off_in_tick.is_some()
    }

    /// The offsets to where the boid's target was, and to the point that it heads for if that is hidden.
    pub(super) fn bearing(&self, boid: &BoidView) -> Option<(Vec3, Option<Vec3>)> {
        let (plan, offset) =
            (self.plan.as_ref()?, |point| boid.offset_to(from_plane(boid.space(), point)));
        Some((offset(plan.target_was), plan.corner.map(|corner| offset(corner.0))))
    }
}

impl Behavior for Navigate {
    const NAME: &str = "navigate";
    type State = NavigateState;

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
        let cell = self.cell.filter(|&cell| check::positive("cell", cell).is_ok());
        self.outline =
            cell.and(world.get_resource::<Navigation>()).map(|it| it.level(world).outline());
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        if !boid.space().is_planar() {
            return Err(SettingError::new(
                "",
                "finds ways in a plane only, so the space must be `xy` or `xz`",
            ));
        } else if let Some(outline) = &self.outline {
            Tiles::new(outline, boid.radius(), self.cell).map_err(too_fine)?;
        }
        self.target.validate("target")?;
        check::positive("stop_radius", self.stop_radius)
            .and(check::not_negative("crowding", self.crowding))
            .and(check::positive("cell", self.cell))
            .and(require_stopping(boid))
    }
}

/// The error for a field of this many `cells`.
pub(crate) fn too_fine(cells: f64) -> SettingError {
    let problem = format!(
        "must be larger: the field would have {cells:.0} cells, and {MOST_TILES} are the limit"
    );
    SettingError::new("cell", problem)
}

impl SimpleBehavior for Navigate {
    #[inline]
    fn steer(&self, boid: &BoidView, state: &mut NavigateState) -> VelocityResult {
        let (space, speed) = (boid.space(), boid.settings().typical_speed());
        let offset_to = |point: Vec2| boid.offset_to(from_plane(space, point));
        let sight = |plan: &Plan| {
            self.target.get(plan.destination.target as usize)?.sighted_by(boid, f32::INFINITY)
        };
        let is_current = |plan: &&Plan| {
            plan.corner.is_none_or(|(corner, offset)| {
                let left = to_plane(space, offset_to(corner));
                left.dot(offset) > 0.0 && left.length() > 0.5 * boid.radius()
            })
        };
        let mut target = state.plan.as_ref().filter(is_current).and_then(sight);
        if target.is_none() || is_due(boid, RADII_PER_LOOK * boid.radius() / speed) {
            state.plan = self.plan(boid, state.plan.take());
            target = state.plan.as_ref().and_then(sight);
        }
        let (Some(plan), Some(target)) = (&state.plan, target) else {
            *state = NavigateState::default();
            let waits = self.target.nearest(boid).map_or(0.0, |target| target.strength);
            return VelocityResult::velocity(Vec3::ZERO, waits);
        };

        let Destination { place, reaches, .. } = plan.destination;
        if reaches == state.cut_off_in_tick.is_some() {
            (state.cut_off_in_tick, state.arrival) =
                ((!reaches).then(|| boid.tick()), ArriveState::default());
        }
        // The destination lies a little off a target that touches a wall.
        let shortfall =
            boid.context.offset(from_plane(space, plan.target_was), from_plane(space, place));
        let end = Approach {
            offset: if reaches { target.offset + shortfall } else { offset_to(place) },
            velocity: if reaches { target.velocity } else { Vec3::ZERO },
            stop_radius: self.stop_radius.unwrap_or(boid.range() / 100.0),
            top_speed: if boid.settings().stands { 0.0 } else { speed },
            detour: plan.corner.map(|corner| offset_to(corner.0)),
        };
        VelocityResult::velocity(state.arrival.pursue(boid, &end), target.strength)
    }
}

impl Navigate {
    /// Looks for the way. There is no plan without a target, or while the boid waits for its turn to search.
    #[inline(never)]
    fn plan(&self, boid: &BoidView, last: Option<Plan>) -> Option<Plan> {
        let (world, space) = (boid.world(), boid.space());
        let (numbers, targets): (SmallVec<[u32; 4]>, SmallVec<[Vec2; 4]>) = (0..)
            .zip(self.target.iter())
            .filter_map(|(number, target)| {
                Some((number, to_plane(space, target.position_for(boid)?)))
            })
            .unzip();
        numbers.first()?;
        let (user, radius) = map_of(boid);
        let terrain = world.resource::<Navigation>().terrain(world, user, (radius, self.cell))?;
        let ground = terrain.ground(self.crowding);
        let from = ground.map.start_for(to_plane(space, boid.position()));
        // A constraint spreads a crowd by itself, and wide turns would only cross in front of a door.
        let is_constrained = boid.settings().is_constrained;
        let lane =
            if is_constrained { 0.0 } else { Random::keyed([boid.seed(), boid.id().0]).unit() };

        let is_own = |place: Place| match place {
            Place::Goal => true,
            Place::Point(_) => boid.get::<Rule<Self>>().is_some(),
            Place::Entity(_) => false,
        };
        let (destination, corner, route) = if self.target.iter().any(|target| is_own(target.place))
        {
            let (route, corner) = own_route(boid, ground, (from, lane), &targets, last)?;
            (route.0.destination, corner, Some(route.into()))
        } else {
            let (destination, corner) =
                terrain.with_field(self.crowding, &targets, |field| field.lead(ground, from, lane));
            (destination, corner, None)
        };
        let target = destination.target as usize;
        Some(Plan {
            destination: Destination { target: numbers[target], ..destination },
            target_was: targets[target],
            corner: corner
                .map(|corner| (corner, to_plane(space, boid.offset_to(from_plane(space, corner))))),
            route,
        })
    }
}

/// Follows the route of the `last` plan if that still holds, and otherwise searches for a new one.
fn own_route(
    boid: &BoidView,
    ground: Ground,
    (from, lane): (Vec2, f32),
    targets: &[Vec2],
    last: Option<Plan>,
) -> Option<((Route, u64), Option<Vec2>)> {
    let fingerprint = ground.map.fingerprint(targets);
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

/// Opens a tick for navigation.
pub(crate) fn begin_navigation(
    mut navigation: ResMut<Navigation>,
    navigators: Query<(), With<RuleState<Navigate>>>,
) {
    navigation.is_in_use = !navigators.is_empty();
    navigation.begin_tick();
}
