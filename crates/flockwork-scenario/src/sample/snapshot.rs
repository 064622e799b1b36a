//! The boids of one tick, copied out of the world.

use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use flockwork::behaviors::{Arrive, Formation, FormationState, Navigate, NavigateState};
use flockwork::fields::Grid;
use flockwork::plans::has_arrived;
use flockwork::snapshot::Snapshot;
use flockwork::{
    Asleep, Boid, BoidId, Clock, DesiredVelocity, Gait, Heading, InFlock, Individual, Orientation,
    Position, RuleState, Velocity, WorldSettings,
};
use flockwork_loader::FlockInfo;
use flockwork_loader::front_end::{FlockNumbers, Setup};
use glam::{Quat, Vec3};

use super::journeys::Journeys;
use super::scenery::Scenery;
use super::states::States;
use crate::crossings::Counts;
use crate::team::Team;

/// One boid at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoidRecord {
    /// The boid's [`BoidId`].
    pub id: u64,
    /// The index of the boid's flock among the [`flock_names`](Sample::flock_names).
    pub flock: usize,
    /// The position, in world units.
    pub position: Vec3,
    /// The velocity, in units per second.
    pub velocity: Vec3,
    /// The direction that the boid faces, as a unit vector.
    pub heading: Vec3,
    /// The orientation has its default value if the simulation does not track orientations.
    pub(super) orientation: Orientation,
    /// The phase of its gait, if it has one.
    pub(super) phase: Option<f32>,
    /// The radius of the boid's body.
    pub radius: f32,
    /// Whether the boid is [`Asleep`].
    pub is_asleep: bool,
    /// Its velocity along the way that it wants to go.
    pub(crate) progress: f32,
    pub(crate) has_arrived: bool,
    pub(crate) is_unreachable: bool,
    /// How far the boid is from its place in a formation, if it has one.
    pub(crate) from_place: Option<f32>,
}

/// The boids of a scenario's flocks at one tick, in id order. Clones share the boids.
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) boids: Arc<Vec<BoidRecord>>,
    /// The boids of all flocks, even if this is the sample of one flock.
    pub(crate) everyone: Arc<Vec<BoidRecord>>,
    /// The flock that the sample was narrowed to, if it has the boids of one among several.
    pub(crate) flock: Option<usize>,
    pub(crate) flocks: Arc<[FlockInfo]>,
    pub(crate) settings: WorldSettings,
    pub(crate) scenery: Arc<Scenery>,
    pub(crate) states: Arc<States>,
    pub(crate) mean_neighbors: Option<f64>,
    pub(crate) crossings: Arc<Counts>,
    pub(crate) journeys: Journeys,
    pub(crate) team: Team,
    pub(super) clock: Clock,
    pub(crate) shared: Arc<Shared>,
}

/// What is worked out once for the boids of all flocks, when the sample of any flock first needs
/// it. Otherwise measuring each of many flocks would take quadratic time.
#[derive(Debug, Default)]
pub(crate) struct Shared {
    /// For each flock, the indices of its boids among everyone.
    members: OnceLock<Vec<Vec<usize>>>,
    /// For each boid, 1 if its nearest neighbor is in its own flock, and otherwise 0.
    pub segregation: BoidValues,
    /// For each boid, its deepest overlap.
    pub overlap: BoidValues,
    /// For each boid, its least distance from another as a share of the two radii.
    pub spacing: BoidValues,
    /// For each boid, how much those in its lane go one way.
    pub lane_order: BoidValues,
}

/// A value for each of the boids of all flocks, in id order.
pub(crate) type BoidValues = OnceLock<Vec<Option<f64>>>;

/// What a [`BoidRecord`] is made from.
#[derive(QueryData)]
struct Components {
    entity: Entity,
    id: &'static BoidId,
    flock: &'static InFlock,
    position: &'static Position,
    velocity: &'static Velocity,
    heading: &'static Heading,
    desired: &'static DesiredVelocity,
    orientation: Option<&'static Orientation>,
    gait: Option<&'static Gait>,
    own: Option<&'static Individual>,
    is_asleep: Has<Asleep>,
    arrives: Has<RuleState<Arrive>>,
    navigation: Option<&'static RuleState<Navigate>>,
    formation: Option<&'static RuleState<Formation>>,
}

impl Sample {
    pub(crate) fn of(
        world: &World,
        setup: &Setup,
        team: &Team,
        (mean_neighbors, crossings): (Option<f64>, &Counts),
    ) -> Self {
        let mut numbers = FlockNumbers::new(&setup.flocks);
        let mut boids = Vec::new();
        let snapshot = world.get_resource::<Snapshot>();
        let &WorldSettings { seed, bounds, .. } = world.resource();
        if let Some(mut query) = world.try_query_filtered::<Components, With<Boid>>() {
            boids.reserve_exact(query.query(world).count());
            boids.extend(query.iter(world).filter_map(|boid| {
                let flock = numbers.of(boid.flock)?;
                let (position, velocity) = (boid.position.0, boid.velocity.0);
                let place = boid.formation.and_then(|it| it.iter().find_map(FormationState::place));
                let settings = &setup.flocks[flock].settings;
                let from_place = place.map(|place| {
                    // A walker's height counts only if it is on the wrong floor.
                    let is_astray = (place.y - position.y).abs() > 2.0 * settings.radius();
                    let space = if is_astray { setup.space } else { settings.space() };
                    bounds.offset(space, position, place).length()
                });
                let wish = snapshot.and_then(|it| it.wish(boid.entity)).unwrap_or(boid.desired.0);
                Some(BoidRecord {
                    from_place,
                    is_asleep: boid.is_asleep,
                    progress: velocity.dot(wish.normalize_or_zero()),
                    id: boid.id.0,
                    flock,
                    radius: setup.flocks[flock].radius_of(seed, *boid.id, boid.own),
                    has_arrived: (boid.arrives || boid.navigation.is_some())
                        && has_arrived(world, boid.entity),
                    is_unreachable: (boid.navigation)
                        .is_some_and(|it| it.iter().any(NavigateState::is_unreachable)),
                    position,
                    velocity,
                    heading: boid.heading.0,
                    orientation: boid.orientation.copied().unwrap_or_default(),
                    phase: boid.gait.map(|it| it.phase),
                })
            }));
        }
        boids.sort_unstable_by_key(|boid| boid.id);
        let boids = Arc::new(boids);
        Self {
            everyone: boids.clone(),
            flock: None,
            flocks: setup.flocks[..].into(),
            settings: world.resource::<WorldSettings>().clone(),
            scenery: Scenery::of(world, setup).into(),
            states: States::of(world, setup).into(),
            team: team.clone(),
            clock: *world.resource(),
            shared: Arc::default(),
            crossings: crossings.clone().into(),
            journeys: Journeys::of(world, setup),
            boids,
            mean_neighbors,
        }
    }

    /// The number of ticks that had run.
    pub fn tick(&self) -> u64 {
        self.clock.tick()
    }

    /// The simulated time that had passed, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// The boids, in id order.
    pub fn boids(&self) -> &[BoidRecord] {
        &self.boids
    }

    /// The rotation of a boid that faces -Z, with +Y up. It is level unless the simulation
    /// [tracks orientations](crate::Simulation::track_orientations).
    pub fn rotation(&self, boid: &BoidRecord) -> Quat {
        let level = || Orientation::level(boid.heading, self.settings.space);
        Some(boid.orientation)
            .filter(|&own| own != Orientation::default())
            .unwrap_or_else(level)
            .rotation()
    }

    /// How far a boid is through a beat of its wings or a stride, from 0 to 1. It stays where it starts unless the
    /// simulation [tracks gaits](crate::Simulation::track_gaits).
    pub fn phase(&self, boid: &BoidRecord) -> f32 {
        boid.phase
            .unwrap_or_else(|| Gait::default().started(self.settings.seed, BoidId(boid.id)).phase)
    }

    /// The one number or the three that a formula keeps for `boid` under this `name`, which is `STATE` or
    /// `BEHAVIOR.STATE`. There are none until the rule has run for that boid.
    pub fn state(&self, boid: &BoidRecord, name: &str) -> Option<&[f32]> {
        self.states.get(boid.id, self.states.named(name).ok()?)
    }

    /// The field called `name`.
    pub fn field(&self, name: &str) -> Option<&Grid> {
        self.scenery.fields.iter().find(|it| it.name == name).map(|it| &it.grid)
    }

    /// The names of the scenario's flocks, in order.
    pub fn flock_names(&self) -> impl Iterator<Item = &str> {
        self.flocks.iter().map(|flock| flock.name.as_str())
    }

    /// Where the target called `name` is. A flock stands for its boid with the lowest id, and an area for
    /// its middle.
    pub fn target(&self, name: &str) -> Option<Vec3> {
        let placed = self.scenery.target(name);
        placed.or_else(|| Some(self.first_of(name)?.position))
    }

    pub(crate) fn first_of(&self, flock: &str) -> Option<&BoidRecord> {
        self.members(self.flock_number(flock)?).first().map(|&index| &self.everyone[index])
    }

    fn flock_number(&self, name: &str) -> Option<usize> {
        self.flocks.binary_search_by(|flock| flock.name.as_str().cmp(name)).ok()
    }

    /// Returns the indices of a flock's boids among everyone, in id order.
    fn members(&self, flock: usize) -> &[usize] {
        let members = self.shared.members.get_or_init(|| {
            let mut members = vec![Vec::new(); self.flocks.len()];
            for (index, boid) in self.everyone.iter().enumerate() {
                members[boid.flock].push(index);
            }
            members
        });
        &members[flock]
    }

    /// The part of the sample that belongs to the flock called `name`.
    #[must_use]
    pub fn of_flock(&self, name: &str) -> Self {
        self.narrowed_to(self.flock_number(name))
    }

    /// Returns the part that belongs to the flock with this number, which is empty for `None`.
    pub(crate) fn narrowed_to(&self, flock: Option<usize>) -> Self {
        if flock.is_some() && self.flocks.len() == 1 {
            return self.clone();
        }
        let journeys = self.journeys.narrowed_to(flock);
        let flock = flock
            .filter(|&flock| !self.boids.is_empty() && self.flock.is_none_or(|own| own == flock));
        let members = flock.map_or(&[][..], |flock| self.members(flock));
        let boids = members.iter().map(|&index| self.everyone[index]).collect();
        Self { boids: Arc::new(boids), flock, journeys, mean_neighbors: None, ..self.clone() }
    }

    /// Returns the `values` that belong to this sample's boids. If they are not known yet,
    /// `compute` works them out from the sample of all flocks.
    pub(crate) fn own_values<'a>(
        &'a self,
        values: &'a BoidValues,
        compute: fn(&Self) -> Vec<Option<f64>>,
    ) -> impl Iterator<Item = f64> {
        let everyone = || Self { boids: self.everyone.clone(), flock: None, ..self.clone() };
        let values = values.get_or_init(|| compute(&everyone()));
        let members = self.flock.map(|flock| self.members(flock));
        (0..self.boids.len())
            .filter_map(move |own| values[members.map_or(own, |members| members[own])])
    }

    /// Returns `position` as the tick sees it: flattened into the space, and wrapped into the
    /// bounds.
    pub(crate) fn place(&self, position: Vec3) -> Vec3 {
        self.settings.bounds.wrapped(self.settings.space, self.settings.space.flatten(position))
    }

    /// The largest perception range among the flocks that have boids here.
    pub(crate) fn range(&self) -> f32 {
        self.boids
            .iter()
            .map(|boid| self.flocks[boid.flock].settings.perception().range)
            .fold(0.0, f32::max)
    }

    /// The shortest offset between two points.
    pub(crate) fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.settings.bounds.offset(self.settings.space, from, to)
    }

    /// The straight lines that show the paths, the borders of the areas and the links.
    pub fn guide_lines(&self) -> Vec<[Vec3; 2]> {
        let Scenery { paths, areas, links, .. } = &*self.scenery;
        let paths = paths
            .iter()
            .flat_map(|(_, path)| path.points().zip(path.points().skip(1)).map(Into::into));
        let areas = areas.iter().flat_map(|(_, area)| area.borders().concat());
        paths.chain(areas).chain(links.iter().map(|link| [link.from, link.to])).collect()
    }

    /// The tail and the tip of arrows along the flow fields that flocks navigate by, each with the number of
    /// its flock. About `count` for each of those cover the bounds, or else the boids and the scenery.
    pub fn flow_arrows(&self, count: u32) -> Vec<(usize, [Vec3; 2])> {
        let (scenery, settings) = (&*self.scenery, &self.settings);
        let arrows = scenery.flows.iter().flat_map(|(flock, flow)| {
            let places = scenery.landmarks(settings.space).map(|it| (it, it));
            let places =
                places.chain(self.everyone.iter().map(|boid| (boid.position, boid.position)));
            let around = || places.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            let region = settings.bounds.corners().or_else(around).unwrap_or_default();
            let bodies = self.everyone.iter().map(|boid| {
                let usual = self.flocks[boid.flock].settings.typical_speed();
                (boid.position, boid.radius, boid.velocity.length() / usual)
            });
            let arrows =
                flow.arrows((scenery.geometry(settings.space), settings), bodies, (region, count));
            arrows.into_iter().map(|arrow| (*flock, arrow))
        });
        arrows.collect()
    }
}
