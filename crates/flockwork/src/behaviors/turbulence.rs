use glam::{DVec4, Vec3};
use serde::{Deserialize, Serialize};

use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult, priority};
use crate::{BoidSettings, Bounds, Random, SettingError, check};

/// Drifts with a smooth field of gusts over space and time, so that nearby boids feel alike.
///
/// The field is value noise: each corner of a lattice in space and time has a vector drawn from the
/// seed, and they are blended smoothly. The wish is along it, as strong as it is long. The default
/// weight is 0.3, and the priority is [`priority::NOISE`].
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Turbulence::default().with_scale(30.0))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Turbulence {
    /// The size of a gust, in world units. Four perception ranges by default. In a wrapped world it
    /// is rounded so that the field has no seam.
    pub scale: Option<f32>,
    /// How many times a second the field changes completely. By default once in the time it takes
    /// to cross a gust. 0 holds it still.
    pub frequency: Option<f32>,
}

impl Turbulence {
    setters! {
        with_scale => scale: Some(f32),
        with_frequency => frequency: Some(f32),
    }
}

impl Behavior for Turbulence {
    const NAME: &str = "turbulence";
    const WEIGHT: f32 = 0.3;
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("scale", self.scale).and(check::not_negative("frequency", self.frequency))
    }
}

impl SimpleBehavior for Turbulence {
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        let scale = self.scale.unwrap_or(4.0 * boid.range());
        let frequency = self.frequency.unwrap_or(boid.settings().typical_speed() / scale);
        let (place, cells) = match boid.bounds() {
            Bounds::Wrap { min, max } => {
                let cells = ((max - min) / scale).round().max(Vec3::ONE);
                (boid.space().flatten((boid.position() - min) / (max - min) * cells), cells)
            }
            _ => (boid.position() / scale, Vec3::INFINITY),
        };
        let point = place.as_dvec3().extend(boid.time() * f64::from(frequency));
        let gust = noise(boid.seed(), point, cells.as_dvec3().extend(f64::INFINITY));
        VelocityResult::along(boid.space().flatten(gust)).with_priority(priority::NOISE)
    }
}

/// The lattice repeats after `cells` on each axis.
fn noise(seed: u64, point: DVec4, cells: DVec4) -> Vec3 {
    let low = point.floor();
    let within = (point - low).as_vec4();
    let eased = within * within * (3.0 - 2.0 * within);
    let keys: [[u64; 2]; 4] = std::array::from_fn(|axis| {
        [low[axis], low[axis] + 1.0].map(|corner| {
            let corner = if corner >= cells[axis] { corner - cells[axis] } else { corner };
            Random::keyed([seed, axis as u64, (corner as i64).cast_unsigned()]).bits()
        })
    });
    let corner = |corner: usize| {
        let bits =
            Random::keyed([(0..4).fold(0, |key, axis| key ^ keys[axis][corner >> axis & 1])])
                .bits();
        Vec3::from_array([0, 16, 32].map(|shift| f32::from((bits >> shift) as i16) / 32768.0))
    };
    let mut values: [Vec3; 16] = std::array::from_fn(corner);
    for axis in (0..4).rev() {
        for corner in 0..1 << axis {
            values[corner] = values[corner].lerp(values[corner + (1 << axis)], eased[axis]);
        }
    }
    values[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn gust(scene: &mut Scene, position: Vec3) -> Vec3 {
        scene.app.world_mut().entity_mut(scene.boid).insert(Position(position));
        let wish = scene.wish(
            Rule::new(Turbulence::default().with_scale(10.0).with_frequency(0.0)).with_weight(1.0),
        );
        wish.direction() * wish.direction_desire()
    }

    #[test]
    fn between_two_corners_the_field_is_their_smooth_blend() {
        let at = |x| noise(3, DVec4::new(x, -2.0, 5.0, 1.0), DVec4::INFINITY);
        // 3/16 - 2/64 of the way.
        assert!(at(0.25).distance(at(0.0).lerp(at(1.0), 0.15625)) < 1e-6);
        assert!(at(0.0).distance(at(1.0)) > 0.1);
    }

    #[test]
    fn near_boids_feel_alike_and_far_ones_do_not_and_the_mean_is_still() {
        let mut scene = Scene::new();
        let (mut near, mut far, mut mean) = (0.0, 0.0, Vec3::ZERO);
        for number in 0..400 {
            let place = Random::keyed([number]).in_ball(Space::Xyz) * 500.0;
            let [here, beside, beyond] =
                [0.0, 0.5, 30.0].map(|shift| gust(&mut scene, place + Vec3::X * shift));
            (near, far, mean) =
                (near + here.distance(beside), far + here.distance(beyond), mean + here / 400.0);
        }
        assert!(near < far / 10.0 && mean.length() < 0.08, "{near} {far} {mean}");
    }

    #[test]
    fn the_field_has_no_seam_and_changes_with_time() {
        let mut scene = Scene::new();
        scene.app.world_mut().resource_mut::<WorldSettings>().bounds =
            Bounds::wrap(Vec3::ZERO, Vec3::splat(47.0));
        let [low, high] = [0.01, 46.99].map(|x| gust(&mut scene, Vec3::new(x, 3.0, 3.0)));
        assert!(low.distance(high) < 1e-3);
        let mut wish =
            || scene.wish(Rule::new(Turbulence::default().with_frequency(50.0))).direction();
        assert!(wish().distance(wish()) > 0.1);
    }
}
