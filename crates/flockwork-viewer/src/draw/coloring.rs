//! What a boid's color says.

use bevy::prelude::*;
use flockwork::prelude::*;
use flockwork::steering::*;

use crate::session::Session;

#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub enum Coloring {
    #[default]
    Flock,
    Speed,
    Neighbors,
}

/// The speeds or counts at the two ends of the ramp of colors.
#[derive(Resource, Clone, Copy, Default)]
pub struct Scale {
    pub low: f32,
    pub high: f32,
}

impl Scale {
    /// Returns the sRGB color at `share` of the way from cold to hot.
    pub fn color(share: f32) -> [u8; 3] {
        const STOPS: [Vec3; 4] = [
            vec3(70.0, 100.0, 240.0),
            vec3(60.0, 210.0, 200.0),
            vec3(250.0, 225.0, 90.0),
            vec3(255.0, 90.0, 60.0),
        ];
        let along = share.clamp(0.0, 0.999) * 3.0;
        STOPS[along as usize]
            .lerp(STOPS[along as usize + 1], along.fract())
            .to_array()
            .map(|channel| channel as u8)
    }
}

/// A behavior that counts the boids within the perception range, and does not steer.
#[derive(Clone, Default)]
pub struct NeighborCount;

pub struct Count(u32);

impl Accumulator for Count {
    fn init() -> Self {
        Self(0)
    }
}

impl Behavior for NeighborCount {
    const NAME: &str = "viewer census";
    type State = u32;
}

impl NeighborBehavior for NeighborCount {
    type Accumulator = Count;
    type Other = ();

    fn query(&self, boid: &flockwork::BoidSettings) -> Perception {
        Perception::new(boid.perception().range)
    }

    #[inline]
    fn execute(&self, _: &Pair, count: &mut Count) {
        count.0 += 1;
    }

    fn finalize(&self, _: &BoidView, state: &mut u32, count: Count) -> VelocityResult {
        *state = count.0;
        VelocityResult::NONE
    }
}

/// Gives the flocks a [`NeighborCount`] rule, which is enabled only while its colors are shown.
pub fn count_neighbors(
    mut session: NonSendMut<Session>,
    coloring: Res<Coloring>,
    mut done: Local<Option<(u64, Coloring)>>,
) {
    if done.replace((session.starts, *coloring)) == Some((session.starts, *coloring)) {
        return;
    }
    let flocks: Vec<Entity> =
        session.simulation.flocks().iter().map(|flock| flock.entity).collect();
    session.simulation.app_mut().add_neighbor_behavior::<NeighborCount>();
    for flock in flocks {
        let rule = Rule::new(NeighborCount).with_enabled(*coloring == Coloring::Neighbors);
        session.world_mut().entity_mut(flock).insert(rule);
    }
}
