use bevy_ecs::prelude::*;
use flockwork_core::maneuvers::approach;
use flockwork_core::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use flockwork_core::{BoidSettings, SettingError, Sighting, Space, Targets, check, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Holds a place in the frame of the nearest leader, or trails it and keeps out of its way.
///
/// It approaches its place as `Arrive` does, on top of the leader's velocity. The
/// default weight is 1.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let leader = world.spawn((Boid, Rule::new(Wander::default()))).id();
/// let wing = FollowLeader::new(leader).with_offset(glam::Vec3::new(-2.0, 0.0, 2.0));
/// world.spawn((Boid, Rule::new(wing)));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FollowLeader {
    /// The leader.
    pub target: Targets,
    /// The place to hold, as it lies when the leader faces +X. It turns with the leader.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f32; 3]>"))]
    pub offset: Option<Vec3>,
    /// Without an `offset`, how far behind to trail. Half the perception range by default. A boid
    /// less than twice as far ahead of the leader, and half as far aside, steps out of its way.
    pub distance: Option<f32>,
}

impl FollowLeader {
    /// Trails `target`.
    pub fn new(target: impl Into<Targets>) -> Self {
        Self { target: target.into(), offset: None, distance: None }
    }

    setters! {
        with_offset => offset: Some(Vec3),
        with_distance => distance: Some(f32),
    }
}

impl Behavior for FollowLeader {
    const NAME: &str = "follow_leader";
    type State = ();

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        if self.offset.is_some() && self.distance.is_some() {
            return Err(SettingError::new("distance", "cannot stand beside `offset`"));
        }
        self.target
            .validate("target")
            .and(check::vector("offset", self.offset.unwrap_or_default()))
            .and(check::positive("distance", self.distance))
    }
}

impl SimpleBehavior for FollowLeader {
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        let Some(leader) = self.target.nearest(boid) else { return VelocityResult::NONE };
        let (space, distance) = (boid.space(), self.distance.unwrap_or(boid.range() / 2.0));
        if self.offset.is_none()
            && let Some(aside) = way_out(&leader, distance, space)
        {
            return VelocityResult::velocity(aside * boid.settings().max_speed(), leader.strength);
        }
        let (ahead, left) = (leader.heading, space.left_of(leader.heading));
        let place = match (self.offset, space) {
            (None, _) => -ahead * distance,
            (Some(offset), Space::Xy) => ahead * offset.x + left * offset.y,
            (Some(offset), _) => {
                space.flatten(ahead * offset.x + ahead.cross(left) * offset.y - left * offset.z)
            }
        };
        let offset = leader.offset + place;
        let velocity = if offset.length() < boid.range() / 100.0 {
            leader.velocity
        } else {
            approach(boid, offset, leader.velocity)
        };
        VelocityResult::velocity(velocity, leader.strength)
    }
}

/// For a boid in the leader's way, the unit vector out of it.
fn way_out(leader: &Sighting, distance: f32, space: Space) -> Option<Vec3> {
    let ahead = -leader.offset.dot(leader.heading);
    let aside = -leader.offset - leader.heading * ahead;
    let is_in_the_way = (0.0..2.0 * distance).contains(&ahead) && aside.length() < distance / 2.0;
    is_in_the_way.then(|| {
        if aside.length() > 1e-4 * distance {
            aside.normalize()
        } else {
            space.left_of(leader.heading)
        }
    })
}
