use bevy_ecs::prelude::*;
use flockwork_core::maneuvers::{braking_speed, turning_speed};
use flockwork_core::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use flockwork_core::{BoidSettings, Path, SettingError, check, enabled, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Goes to a [`Path`], then along it in the order of its points, and stops at the end of an open one.
///
/// It aims at the point `look_ahead` beyond the nearest one. After the first tick it looks for that
/// only a little past its last progress, so a path may cross itself. The desire is 1 and the default
/// weight 1. A boid with a minimum speed flies on past the end, where the behavior has no opinion.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let corners = [glam::Vec3::ZERO, glam::Vec3::X * 50.0, glam::Vec3::Z * 50.0];
/// let path = world.spawn(Path::closed(corners).unwrap().smoothed()).id();
/// world.spawn((Flock::default(), Rule::new(FollowPath::new(path).with_radius(2.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FollowPath {
    /// The entity that holds the path. While it is gone or disabled, the behavior has no opinion.
    #[serde(with = "path_entity")]
    #[cfg_attr(feature = "schema", schemars(with = "String", description = "The path's name."))]
    pub path: Entity,
    /// How far along the path to aim. Half the perception range by default.
    pub look_ahead: Option<f32>,
    /// How far to the side a boid may be without being pulled in. 0 by default.
    #[serde(default)]
    pub radius: f32,
    /// Where a boid joins the path. By default where it is nearest, unless the path has come back to its
    /// start there.
    #[serde(default)]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub join: PathJoin,
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    found: Option<Path>,
}

/// Where a boid joins the path of a [`FollowPath`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PathJoin {
    /// At its nearest point, unless an open path has come back toward its start there. The boid then goes to
    /// the first point, so that a flock that waits there makes the whole round trip.
    #[default]
    Auto,
    /// At its nearest point, and of several that are equally near, the first.
    Nearest,
    /// At its first point, so that the boid travels all of it.
    Start,
}

/// Marks the entity as a path's, so that a file can give it by name.
mod path_entity {
    use super::{Deserialize, Entity, Serialize};

    #[derive(Serialize, Deserialize)]
    #[serde(rename = "flockwork::Path")]
    struct PathEntity(Entity);

    pub fn serialize<S: serde::Serializer>(
        entity: &Entity,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        PathEntity(*entity).serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Entity, D::Error> {
        PathEntity::deserialize(deserializer).map(|path| path.0)
    }
}

impl FollowPath {
    /// Follows the [`Path`] on the entity `path`.
    pub fn new(path: Entity) -> Self {
        Self { path, look_ahead: None, radius: 0.0, join: PathJoin::Auto, found: None }
    }

    setters! {
        with_look_ahead => look_ahead: Some(f32),
        with_radius => radius: f32,
        with_join => join: PathJoin,
    }
}

/// What [`FollowPath`] remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FollowPathState {
    progress: Option<f32>,
    /// Progress on one path means nothing on another, and their lengths tell them apart.
    length: f32,
}

impl FollowPathState {
    /// How far along the path the boid is, in world units.
    pub fn progress(&self) -> f32 {
        self.progress.unwrap_or(0.0)
    }
}

impl Behavior for FollowPath {
    const NAME: &str = "follow_path";
    type State = FollowPathState;

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        visit(&mut self.path);
    }

    fn prepare(&mut self, world: &World) {
        self.found = enabled(world, self.path).and_then(|path| path.get()).cloned();
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("look_ahead", self.look_ahead)
            .and(check::not_negative("radius", self.radius))
    }
}

impl SimpleBehavior for FollowPath {
    fn steer(&self, boid: &BoidView, state: &mut FollowPathState) -> VelocityResult {
        let Some(path) = &self.found else { return VelocityResult::NONE };
        let look_ahead = self.look_ahead.unwrap_or(boid.range() / 2.0);
        let settings = boid.settings();
        let progress = match state.progress.filter(|_| state.length == path.length()) {
            Some(last) => {
                let span = (2.0 * (look_ahead + boid.speed() * boid.dt())).min(path.length() / 2.0);
                let place = image(boid, path.point_at(last));
                Some(path.nearest(|_| [place], boid.space(), last, span))
            }
            None => self.join(boid, path, look_ahead),
        };
        let Some(progress) = progress else {
            *state = FollowPathState::default();
            return VelocityResult::toward(boid.offset_to(path.point_at(0.0)), 1.0);
        };
        *state = FollowPathState { progress: Some(progress), length: path.length() };

        let to_path = boid.offset_to(path.point_at(progress));
        let ahead =
            boid.space().flatten(path.point_at(progress + look_ahead) - path.point_at(progress));
        let aim = ahead + to_path - to_path.clamp_length_max(self.radius);
        let result = VelocityResult::toward(aim, 1.0);
        if path.is_closed() {
            return result;
        }
        if settings.min_speed() > 0.0 {
            return if progress < path.length() { result } else { VelocityResult::NONE };
        }
        let left = aim.length() + (path.length() - progress - look_ahead).max(0.0);
        let speed = if left < boid.range() / 100.0 {
            0.0
        } else {
            braking_speed(left, boid.speed(), settings).min(turning_speed(
                boid,
                aim.normalize_or_zero() * left,
                Vec3::ZERO,
            ))
        };
        if speed < settings.cruise_speed() { result.with_speed(speed, 1.0) } else { result }
    }
}

/// A path has come back where it is less than this share as far from its start as it has been before.
const COME_BACK: f32 = 0.5;

impl FollowPath {
    /// How far along `path` the boid joins it. There is no answer while it has yet to reach the start.
    fn join(&self, boid: &BoidView, path: &Path, look_ahead: f32) -> Option<f32> {
        let (settings, start) = (boid.settings(), path.point_at(0.0));
        if self.join != PathJoin::Start {
            let images = |[a, b]: [Vec3; 2]| [a, a.midpoint(b), b].map(|point| image(boid, point));
            let nearest = path.nearest(images, boid.space(), 0.0, path.length());
            let from_start = |point: Vec3| boid.space().flatten(point - start).length();
            let farthest = path.points_before(nearest).map(from_start).fold(0.0, f32::max);
            let has_come_back = from_start(path.point_at(nearest)) < COME_BACK * farthest;
            if self.join == PathJoin::Nearest || path.is_closed() || !has_come_back {
                return Some(nearest);
            }
        }
        // It cannot be sure to come any nearer than the width of its turning circle.
        let speed = settings.cruise_speed();
        let turning =
            (speed / settings.max_turn_rate()).max(speed * speed / settings.max_acceleration());
        (boid.offset_to(start).length() <= self.radius + look_ahead.max(2.0 * turning))
            .then_some(0.0)
    }
}

/// In a wrapped world, this is the image of the boid that is nearest to `point`.
fn image(boid: &BoidView, point: Vec3) -> Vec3 {
    point - boid.offset_to(point)
}
