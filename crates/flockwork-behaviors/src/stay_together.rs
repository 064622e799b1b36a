use bevy_ecs::prelude::*;
use flockwork_core::plane::{from_plane, plane_of, to_plane};
use flockwork_core::snapshot::Snapshot;
use flockwork_core::steering::{Behavior, BoidView, Member, TeamBehavior, VelocityResult};
use flockwork_core::{BoidSettings, SettingError, Space, check, setters};
use glam::{DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// An axis along which the flock has over this many times its share of the variance is pulled on no harder.
const MOST_EXCESS: f32 = 2.0;

/// Keeps a whole flock in one piece and in proportion, however large it is, where [`Cohesion`](crate::Cohesion) holds only
/// neighbors together.
///
/// Those in a flock that have this behavior take on their mean velocity, so a turn reaches all of them at once. They also close
/// in on their middle, the more so along an axis on which the flock is too long. The default weight is 0.1.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(StayTogether::default().with_flatness(3.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct StayTogether {
    /// The share of the cruise speed at which a boid at the usual distance from the middle closes in on it. 0.25 by default.
    ///
    /// The usual distance is the root mean square distance from the middle.
    pub pull: f32,
    /// The flock's width over its height, from 1 to 100. 1 by default.
    pub flatness: f32,
    /// The flock's length over its width, from 1 to 100. 1 by default.
    pub elongation: f32,
}

impl Default for StayTogether {
    fn default() -> Self {
        Self { pull: 0.25, flatness: 1.0, elongation: 1.0 }
    }
}

impl StayTogether {
    setters! {
        with_pull => pull: f32,
        with_flatness => flatness: f32,
        with_elongation => elongation: f32,
    }
}

impl Behavior for StayTogether {
    const NAME: &str = "stay_together";
    const WEIGHT: f32 = 0.1;
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        let ratios = [("flatness", self.flatness), ("elongation", self.elongation)];
        match ratios.into_iter().find(|it| !(1.0..=100.0).contains(&it.1)) {
            Some((key, _)) => Err(SettingError::new(key, "must be from 1 to 100")),
            None => check::not_negative("pull", self.pull),
        }
    }
}

/// The sums over a flock.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// One of its boids. The offsets are from there, so that they hold across a seam.
    origin: Option<Vec3>,
    /// Each has the two coordinates of the level plane, and then the height.
    offsets: DVec3,
    squares: DVec3,
    /// Of the two level coordinates.
    products: f64,
    velocities: DVec3,
    count: f64,
}

/// A flock as a whole.
#[derive(Clone, Copy)]
pub struct Whole {
    middle: Vec3,
    velocity: Vec3,
    /// The level axis along which it is longest, the one across that, and the upright one.
    axes: [Vec3; 3],
    variances: Vec3,
}

impl Sums {
    fn add(&mut self, offset: Vec3, velocity: Vec3, plane: Space) {
        let offset = to_plane(plane, offset).extend(offset.dot(plane.up())).as_dvec3();
        self.offsets += offset;
        self.squares += offset * offset;
        self.products += offset.x * offset.y;
        self.velocities += velocity.as_dvec3();
        self.count += 1.0;
    }

    fn whole(self, plane: Space) -> Whole {
        let (mean, up) = (self.offsets / self.count, plane.up());
        let DVec3 { x, y, z } = self.squares / self.count - mean * mean;
        // This vector has twice the angle of the long axis, and half the difference of the two variances as its length.
        let doubled = DVec2::new(0.5 * (x - y), self.products / self.count - mean.x * mean.y);
        let long = (doubled + DVec2::X * doubled.length()).normalize_or(DVec2::Y).as_vec2();
        let variances =
            DVec3::new(x.midpoint(y) + doubled.length(), x.midpoint(y) - doubled.length(), z);
        let mean = mean.as_vec3();
        Whole {
            middle: self.origin.unwrap_or_default()
                + from_plane(plane, mean.truncate())
                + up * mean.z,
            velocity: (self.velocities / self.count).as_vec3(),
            axes: [from_plane(plane, long), from_plane(plane, long.perp()), up],
            variances: variances.as_vec3(),
        }
    }
}

impl TeamBehavior for StayTogether {
    type Key = ();
    /// The number of the boid's flock.
    type Role = u32;
    type Orders = Vec<Whole>;

    fn key(&self, _: &BoidSettings) {}

    fn role_in((): &()) -> u32 {
        0
    }

    fn muster(&self, members: &mut [Member<u32>], world: &World) -> Option<Self::Orders> {
        let snapshot = world.resource::<Snapshot>();
        let (mut flocks, plane) =
            (vec![Sums::default(); snapshot.groups.len() + 1], plane_of(snapshot.context.space));
        for Member { boid, role, .. } in members {
            *role = snapshot.essentials[boid.profile as usize].group;
            let flock = &mut flocks[*role as usize];
            let origin = *flock.origin.get_or_insert(boid.position());
            flock.add(snapshot.context.offset(origin, boid.position()), boid.velocity(), plane);
        }
        Some(flocks.into_iter().map(|it| it.whole(plane)).collect())
    }

    #[inline]
    fn steer(
        &self,
        boid: &BoidView,
        flocks: &Self::Orders,
        flock: u32,
        (): &mut (),
    ) -> VelocityResult {
        let Whole { middle, velocity, axes, variances } = flocks[flock as usize];
        let counts = Vec3::new(1.0, 1.0, f32::from(!boid.space().is_planar()));
        let variance = variances.dot(counts);
        if variance.is_nan() || variance <= 0.0 {
            return VelocityResult::NONE;
        }
        let wanted = Vec3::new(self.elongation, 1.0, 1.0 / self.flatness);
        let shares = wanted * wanted / (wanted * wanted).dot(counts);
        let excess = (variances / variance / shares).min(Vec3::splat(MOST_EXCESS));
        // Under the first factor alone, boids that push each other apart fill an ellipsoid of the wanted shape.
        let stiffness = counts / (shares * counts.element_sum()) * excess * excess;
        let offset = boid.offset_to(middle) * (self.pull / variance.sqrt());
        let pull = Vec3::from(axes.map(|axis| axis.dot(offset))) * stiffness;
        let pull = axes[0] * pull.x + axes[1] * pull.y + axes[2] * pull.z;

        let way = boid.space().flatten(velocity).normalize_or_zero();
        let haste = pull.dot(way).clamp(-0.5, 0.5);
        VelocityResult::toward(way + pull, 1.0)
            .with_speed(boid.settings().cruise_speed() * (1.0 + haste), 1.0)
    }
}
