use std::time::Duration;

use bevy_app::App;
pub use bevy_ecs::prelude::*;
pub use flockwork::prelude::*;
use flockwork::steering::*;
use flockwork::{Fault, Random};
pub use glam::Vec3;

pub const DT: f32 = 0.02;

/// An app with the plugin, which dereferences to its world.
pub struct Sky(pub App);

impl std::ops::Deref for Sky {
    type Target = World;
    fn deref(&self) -> &World {
        self.0.world()
    }
}

impl std::ops::DerefMut for Sky {
    fn deref_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }
}

impl Sky {
    pub fn new() -> Self {
        Self::with(WorldSettings::default())
    }

    pub fn with(settings: WorldSettings) -> Self {
        let mut app = App::new();
        app.add_plugins(FlockworkPlugin::new(settings)).add_neighbor_behavior::<Census>();
        Self(app)
    }

    pub fn flock(&mut self, components: impl Bundle) -> Entity {
        self.spawn((Flock::default(), components)).id()
    }

    pub fn boid(&mut self, flock: Entity, position: Vec3, velocity: Vec3) -> Entity {
        self.spawn((Boid, InFlock(flock), Position(position), Velocity(velocity))).id()
    }

    /// Boids at rest in a ball, at places that depend on their number alone.
    pub fn scatter(
        &mut self,
        flock: Entity,
        numbers: std::ops::Range<u64>,
        radius: f32,
    ) -> Vec<Entity> {
        let space = self.resource::<WorldSettings>().space;
        numbers
            .map(|number| {
                self.boid(flock, Random::keyed([number]).in_ball(space) * radius, Vec3::ZERO)
            })
            .collect()
    }

    pub fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            flockwork::step(self, Duration::from_millis(20));
        }
    }

    pub fn position(&self, boid: Entity) -> Vec3 {
        self.get::<Position>(boid).unwrap().0
    }

    pub fn velocity(&self, boid: Entity) -> Vec3 {
        self.get::<Velocity>(boid).unwrap().0
    }

    pub fn heading(&self, boid: Entity) -> Vec3 {
        self.get::<Heading>(boid).unwrap().0
    }

    /// What the boid's `Census` saw in the last tick: ids and offsets, by id.
    pub fn seen(&self, boid: Entity) -> Vec<(u64, Vec3)> {
        self.get::<RuleState<Census>>(boid).unwrap().get()
    }

    pub fn seen_ids(&self, boid: Entity) -> Vec<u64> {
        self.seen(boid).into_iter().map(|(id, _)| id).collect()
    }

    pub fn faults(&mut self) -> Vec<Fault> {
        self.resource_mut::<Messages<Fault>>().drain().collect()
    }
}

/// Writes down its neighbors, and has no opinion.
#[derive(Clone, Default)]
pub struct Census;

pub struct Tally(Vec<(u64, Vec3)>);

impl Accumulator for Tally {
    fn init() -> Self {
        Self(Vec::new())
    }
}

impl Behavior for Census {
    const NAME: &str = "census";
    type State = Vec<(u64, Vec3)>;
}

impl NeighborBehavior for Census {
    type Accumulator = Tally;
    type Other = ();

    fn execute(&self, pair: &Pair, tally: &mut Tally) {
        assert_eq!(pair.distance_squared(), pair.offset().length_squared());
        tally.0.push((pair.neighbor().id().0, pair.offset()));
    }

    fn finalize(&self, _: &BoidView, state: &mut Self::State, mut tally: Tally) -> VelocityResult {
        tally.0.sort_by_key(|&(id, _)| id);
        *state = tally.0;
        VelocityResult::NONE
    }
}

pub fn census() -> Rule<Census> {
    Rule::default()
}

pub fn wrapped(width: f32) -> WorldSettings {
    WorldSettings::default().with_bounds(Bounds::wrap(Vec3::ZERO, Vec3::splat(width)))
}
