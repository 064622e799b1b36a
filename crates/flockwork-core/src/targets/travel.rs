//! Targets that move by themselves. Their place is a function of the clock, so they have no state.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_time::Time;
use glam::{DVec3, Vec3};

use super::Path;
use crate::fault::Faults;
use crate::{Boid, Clock, FaultKind, Heading, Position, SettingError, Velocity, check};

/// Moves an entity that is not a boid in straight lines between timed positions. Before the first
/// and after the last, it rests.
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
#[require(Position, Velocity, Heading)]
pub struct Keyframes {
    frames: Arc<[(f32, Vec3)]>,
    is_looped: bool,
}

impl Keyframes {
    /// Makes keyframes from pairs of simulated seconds and positions.
    ///
    /// # Errors
    /// If there are none, one is not finite, or the times do not rise.
    pub fn new(frames: impl IntoIterator<Item = (f32, Vec3)>) -> Result<Self, SettingError> {
        let frames: Arc<[(f32, Vec3)]> = frames.into_iter().collect();
        if frames.is_empty() {
            return Err(SettingError::new("keyframes", "must hold at least one"));
        }
        let mut earlier = f32::NEG_INFINITY;
        for (number, &(time, position)) in frames.iter().enumerate() {
            let rises = if time > earlier {
                Ok(())
            } else {
                Err(SettingError::new("at", "must be later than the keyframe before"))
            };
            (check::not_negative("at", time).and(rises).and(check::vector("position", position)))
                .map_err(|error| error.inside(number).inside("keyframes"))?;
            earlier = time;
        }
        Ok(Self { frames, is_looped: false })
    }

    /// Starts over after the last keyframe, with a jump unless it is where the first is.
    #[must_use]
    pub fn looped(self) -> Self {
        Self { is_looped: true, ..self }
    }

    /// The position at `time`, and the mean velocity over the `dt` seconds after it.
    fn state_at(&self, time: f64, dt: f64) -> (Vec3, Vec3) {
        let (first, last) = (self.frames[0], self.frames[self.frames.len() - 1]);
        let period = f64::from(last.0) - f64::from(first.0);
        let place = |time: f64| {
            let laps = if self.is_looped && period > 0.0 {
                ((time - f64::from(first.0)) / period).floor().max(0.0)
            } else {
                0.0
            };
            (self.position_at(time - laps * period), laps)
        };
        let ((now, laps), (next, next_laps)) = (place(time), place(time + dt));
        // The jump back to the start is not motion.
        let jumps = (last.1.as_dvec3() - first.1.as_dvec3()) * (next_laps - laps);
        (now.as_vec3(), ((next - now + jumps) / dt).as_vec3())
    }

    /// The heading follows the difference of two such positions, so rounding must not show in it. A pause is exact.
    fn position_at(&self, time: f64) -> DVec3 {
        let later = self.frames.partition_point(|frame| f64::from(frame.0) <= time);
        match (later.checked_sub(1).map(|earlier| self.frames[earlier]), self.frames.get(later)) {
            (Some((start, from)), Some(&(end, to))) => {
                let share = (time - f64::from(start)) / (f64::from(end) - f64::from(start));
                from.as_dvec3() + (to.as_dvec3() - from.as_dvec3()) * share
            }
            (Some((_, last)), None) => last.as_dvec3(),
            (None, _) => self.frames[0].1.as_dvec3(),
        }
    }
}

/// Moves an entity that is not a boid along a [`Path`].
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[require(Position, Velocity, Heading)]
#[non_exhaustive]
pub struct Patrol {
    /// The entity that holds the path. While it is gone, this one rests.
    #[entities]
    pub path: Entity,
    /// In units per second.
    pub speed: f32,
    /// How far along the path it is at time 0. At the start by default.
    pub start: f64,
}

impl Patrol {
    /// Along `path` at `speed`.
    pub fn new(path: Entity, speed: f32) -> Self {
        Self { path, speed, start: 0.0 }
    }

    setters! {
        with_start => start: f64,
    }

    /// Changes the speed at the `clock`'s time, without the jump that writing the field makes.
    pub fn change_speed(&mut self, speed: f32, clock: &Clock) {
        self.start += (f64::from(self.speed) - f64::from(speed)) * clock.time();
        self.speed = speed;
    }

    fn state_at(&self, path: &Path, time: f64, dt: f64) -> (Vec3, Vec3) {
        let [now, next] = [time, time + dt].map(|time| {
            let along = self.start + time * f64::from(self.speed);
            path.exact_point_at(along)
        });
        (now.as_vec3(), ((next - now) / dt).as_vec3())
    }
}

type Traveler<'a> = (
    Entity,
    AnyOf<(&'a Keyframes, &'a Patrol)>,
    &'a mut Position,
    &'a mut Velocity,
    &'a mut Heading,
);

/// Runs before a tick, for travelers that are new or changed, and after it, so that they keep up
/// with the boids.
pub(crate) fn move_travelers(
    mut travelers: Query<Traveler<'static>, Without<Boid>>,
    paths: Query<&Path>,
    (clock, time, faults): (Res<Clock>, Res<Time>, Res<Faults>),
) {
    let (now, dt) = (clock.time(), time.delta_secs_f64().max(1e-9));
    for (entity, (keyframes, patrol), mut position, mut velocity, mut heading) in &mut travelers {
        let on_patrol = patrol.and_then(|patrol| {
            let valid = check::not_negative("patrol.speed", patrol.speed)
                .and(check::finite("patrol.start", patrol.start as f32));
            valid.map_err(|error| faults.report(Some(entity), FaultKind::Ignored(error))).ok()?;
            Some(patrol.state_at(paths.get(patrol.path).ok()?, now, dt))
        });
        let state = keyframes.map(|keyframes| keyframes.state_at(now, dt)).or(on_patrol);
        (position.0, velocity.0) = state.unwrap_or((position.0, Vec3::ZERO));
        heading.0 = velocity.normalize_or(heading.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keyframes_match_a_case_on_paper() {
        let frames = Keyframes::new([(1.0, Vec3::ZERO), (3.0, Vec3::X * 4.0)]).unwrap();
        let states = |frames: &Keyframes| {
            [0.0, 2.0, 2.75, 4.0].map(|time| frames.state_at(time, 0.5)).map(|(p, v)| (p.x, v.x))
        };
        assert_eq!(states(&frames), [(0.0, 0.0), (2.0, 2.0), (3.5, 1.0), (4.0, 0.0)]);
        assert_eq!(states(&frames.looped()), [(0.0, 0.0), (2.0, 2.0), (3.5, 2.0), (2.0, 2.0)]);
        assert_eq!(
            Keyframes::new([(1.0, Vec3::X), (1.0, Vec3::Y)]).unwrap_err().key(),
            "keyframes.1.at"
        );
    }
}
