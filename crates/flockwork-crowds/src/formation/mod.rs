//! Holding a shape around a target.

#[cfg(feature = "obstacles")]
mod detour;
mod drill;
mod front;
mod layout;
mod surface;

use bevy_ecs::prelude::*;
use flockwork_core::maneuvers::approach;
use flockwork_core::snapshot::Snapshot;
use flockwork_core::steering::{Behavior, BoidView, Member, TeamBehavior, VelocityResult};
use flockwork_core::{BoidSettings, Place, SettingError, Space, Targets, check, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::drill::{Drill, Layout, Seat};
use self::layout::Arrangement;
pub use self::layout::FormationShape;
pub use self::surface::Surface;

/// Gives each boid a place around a target, which turns with it.
///
/// All the boids whose rules have the same target and places are one formation. Places are dealt so that
/// the ways to them are short, and a boid keeps its place for as long as that exists. A place gives way to
/// solid obstacles. The desires are the target's strength, and the default weight is 1.
///
/// In the frame of the target, X points ahead, Y up and Z to the right. In the plane `xy`, Y points to the
/// left. So the frame of a target that faces +X, or has no heading, is that of the world.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let leader = world.spawn(Position(glam::Vec3::ZERO)).id();
/// let wedge = Formation::around(leader).with_shape(FormationShape::Wedge).with_spacing(2.0);
/// world.spawn((Flock::default(), Rule::new(wedge)));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Formation {
    /// What the places lie around. Of several, the first that exists counts.
    pub target: Targets,
    /// How the places are arranged. A grid by default.
    pub shape: Option<FormationShape>,
    /// The places themselves, in the frame of the target, in place of `shape`. Boids that are left over
    /// form a grid behind them.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<[f32; 3]>>"))]
    pub points: Option<Vec<Vec3>>,
    /// Triangles over which the places are spread evenly, in place of `shape`.
    #[serde(skip)]
    pub surface: Option<Surface>,
    /// The distance between two places of a `shape`, in world units. Half of the perception range by default,
    /// and at least three body radii.
    pub spacing: Option<f32>,
    /// The number of files in a grid. By default it is about as wide as deep.
    pub columns: Option<u32>,
    /// Multiplies the coordinates of all places. 1 by default.
    #[serde(default = "unscaled")]
    pub scale: f32,
    /// The direction that the formation faces, whatever its target does. By default it turns with the target, unless that
    /// is only nudged.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f32; 3]>"))]
    pub facing: Option<Vec3>,
    /// The fingerprint of the arrangement, for this tick.
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    fingerprint: u64,
    /// Spares each boid with settings of its own from going through the points again.
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    are_points_checked: bool,
}

fn unscaled() -> f32 {
    1.0
}

impl Formation {
    /// A grid behind `target`.
    pub fn around(target: impl Into<Targets>) -> Self {
        let (shape, points, surface, spacing, columns) = Default::default();
        Self {
            target: target.into(),
            shape,
            points,
            surface,
            spacing,
            columns,
            scale: unscaled(),
            facing: None,
            fingerprint: 0,
            are_points_checked: false,
        }
    }

    setters! {
        with_shape => shape: Some(FormationShape),
        with_points => points: Some(Vec<Vec3>),
        with_surface => surface: Some(Surface),
        with_spacing => spacing: Some(f32),
        with_columns => columns: Some(u32),
        with_scale => scale: f32,
        with_facing => facing: Some(Vec3),
    }

    fn check_points(&self) -> Result<(), SettingError> {
        check::vectors("points", self.points.iter().flatten())
    }

    fn arrangement(&self) -> Arrangement<'_> {
        let given = self
            .surface
            .as_ref()
            .map(Arrangement::Surface)
            .or(self.points.as_deref().map(Arrangement::Points));
        given.unwrap_or(Arrangement::Named(self.shape.unwrap_or_default()))
    }
}

/// What [`Formation`] remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FormationState {
    seat: Option<Seat>,
    place: Vec3,
    #[cfg(feature = "obstacles")]
    detour: detour::Detour,
}

impl FormationState {
    /// Where the boid's place is in the world when the tick is over, after it has given way to any obstacle.
    /// That of a walker is level with where the walker was, unless it is on another floor. The target itself has none.
    pub fn place(&self) -> Option<Vec3> {
        self.seat.map(|_| self.place)
    }

    /// The number of that place. Of `points`, it is the index.
    pub fn number(&self) -> Option<usize> {
        self.seat.map(|seat| seat.number as usize)
    }
}

impl Behavior for Formation {
    const NAME: &str = "formation";
    type State = FormationState;

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn is_storable(&self) -> bool {
        self.surface.is_none()
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
        self.fingerprint = self.arrangement().fingerprint();
        self.are_points_checked = self.check_points().is_ok();
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        let refuse = |key, problem| Err(SettingError::new(key, problem));
        if [self.shape.is_some(), self.points.is_some(), self.surface.is_some()]
            .iter()
            .filter(|&&it| it)
            .count()
            > 1
        {
            return refuse("", "takes only one of `shape`, `points` and a surface from a `file`");
        } else if self.target.iter().any(|target| target.place == Place::Goal) {
            return refuse(
                "target",
                "must be the same for all the boids, so it cannot be their goals",
            );
        } else if self.columns == Some(0) {
            return refuse("columns", "must be at least 1");
        } else if self.points.as_ref().is_some_and(Vec::is_empty) {
            return refuse("points", "must hold at least one");
        } else if self.surface.as_ref().is_some_and(|it| !it.has_area_in(boid.space())) {
            return refuse(
                "",
                "has a surface that stands edge on to the plane in which the boids move",
            );
        } else if self.facing.is_some_and(|it| boid.space().flatten(it).try_normalize().is_none()) {
            return refuse("facing", "must be a direction in the space in which the boids move");
        } else if !self.are_points_checked {
            self.check_points()?;
        }
        self.target
            .validate("target")
            .and(check::positive("spacing", self.spacing))
            .and(check::positive("scale", self.scale))
    }
}

impl TeamBehavior for Formation {
    type Key = (u64, u8);
    type Role = Option<Seat>;
    type Orders = Drill;

    fn key(&self, boid: &BoidSettings) -> Self::Key {
        let targets = self.target.iter().flat_map(|target| match target.place {
            Place::Point(point) => point.to_array().map(|it| it.to_bits().into()),
            Place::Entity(entity) => [entity.to_bits(), u64::MAX, 0],
            _ => [u64::MAX; 3],
        });
        let numbers =
            [self.spacing.map_or(0, f32::to_bits), self.columns.unwrap_or(0), self.scale.to_bits()];
        let all = targets.chain(numbers.map(u64::from)).chain([self.fingerprint]);
        (flockwork_core::Random::keyed(all).bits(), boid.space() as u8)
    }

    fn role_in(state: &FormationState) -> Option<Seat> {
        state.seat
    }

    fn muster(&self, members: &mut [Member<Option<Seat>>], world: &World) -> Option<Drill> {
        let target = self
            .target
            .iter()
            .enumerate()
            .find_map(|(number, it)| Some((number, it.located()?)))?;
        let followers = members.iter().filter(|it| Some(it.boid.entity()) != target.1.entity);
        let room =
            followers.map(|it| (0.5 * it.settings.perception().range).max(3.0 * it.boid.radius()));
        let spacing = self.spacing.or_else(|| room.reduce(f32::max))?;
        let layout = Layout {
            arrangement: self.arrangement(),
            fingerprint: self.fingerprint,
            columns: self.columns,
            spacing,
            scale: self.scale,
            facing: self.facing,
        };
        Drill::new(&layout, target, members, &world.resource::<Snapshot>().context)
    }

    #[inline]
    fn steer(
        &self,
        boid: &BoidView,
        drill: &Drill,
        seat: Option<Seat>,
        state: &mut FormationState,
    ) -> VelocityResult {
        state.seat = seat;
        let Some(local) = seat.map(|seat| drill.places[seat.number as usize]) else {
            return VelocityResult::NONE;
        };
        let (space, [now, next]): (Space, _) = (boid.space(), drill.axes.map(|axes| axes * local));
        let velocity = space.flatten(drill.target.velocity) + (next - now) / boid.dt();
        let offset = boid.offset_to(drill.target.position + now);
        #[cfg(feature = "obstacles")]
        let (via, offset) = {
            let (middle, target) = (
                drill.axes[0].x_axis * local.x,
                boid.context.offset(boid.position(), drill.target.position),
            );
            let bearings =
                detour::Bearings { place: offset, middle: offset - now + middle, target, velocity };
            (state.detour.follow(boid, &bearings), offset + state.detour.shift)
        };
        #[cfg(not(feature = "obstacles"))]
        let via = None::<Vec3>;
        state.place = boid.position() + offset + velocity * boid.dt();

        let offset = space.flatten(offset);
        let Some(target) =
            self.target.get(drill.target_number).and_then(|it| it.sighted_by(boid, f32::INFINITY))
        else {
            return VelocityResult::NONE;
        };
        let wanted = match via {
            Some(via) => via.normalize_or_zero() * boid.settings().max_speed(),
            None if offset.length() < 0.02 * boid.radius() => velocity,
            None => approach(boid, offset, velocity),
        };
        VelocityResult::velocity(wanted, target.strength)
    }
}
