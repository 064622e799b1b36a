//! A rule that sees a whole team: cyclists ride in single file, and take turns at the front.
//!
//! Each rider's place is its state, so a ride that goes on from a checkpoint ends as one that never stopped.

use std::error::Error;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::steering::{Behavior, BoidState, BoidView, Member, TeamBehavior};
use flockwork::{BoidSettings, Checkpoint, state_hash};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
struct Paceline {
    /// The seconds that each rider spends at the front.
    turn: f32,
    gap: f32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Rider {
    /// How many ride ahead. A newcomer has no place yet.
    place: Option<usize>,
    seconds_led: f32,
}

impl Behavior for Paceline {
    const NAME: &str = "paceline";
    type State = Rider;
}

impl TeamBehavior for Paceline {
    type Key = ();
    type Role = Rider;
    /// The rider at the front.
    type Orders = BoidState;

    fn key(&self, _: &BoidSettings) {}

    fn role_in(state: &Rider) -> Rider {
        *state
    }

    fn muster(&self, members: &mut [Member<Rider>], _: &World) -> Option<BoidState> {
        let mut line = Vec::from_iter(members);
        line.sort_by_key(|it| (it.role.place.unwrap_or(usize::MAX), it.boid.id()));
        if line.first()?.role.seconds_led >= self.turn {
            line[0].role.seconds_led = 0.0;
            line.rotate_left(1);
        }
        for (place, member) in line.iter_mut().enumerate() {
            member.role.place = Some(place);
        }
        line[0].role.seconds_led += line[0].settings.dt();
        Some(*line[0].boid)
    }

    fn steer(
        &self,
        boid: &BoidView,
        front: &BoidState,
        role: Rider,
        state: &mut Rider,
    ) -> VelocityResult {
        *state = role;
        let behind = self.gap * role.place.unwrap_or(0) as f32;
        let to_place = boid.offset_to(front.position() - Vec3::X * behind);
        VelocityResult::velocity(Vec3::X * boid.settings().cruise_speed() + to_place, 1.0)
    }
}

/// A world with a team and no riders.
fn road() -> (App, Entity) {
    let mut app = App::new();
    app.add_plugins(FlockworkPlugin::default()).add_team_behavior::<Paceline>();
    let team =
        app.world_mut().spawn((Flock::default(), Rule::new(Paceline { turn: 4.0, gap: 1.5 }))).id();
    (app, team)
}

/// Rides for ten seconds, and returns the ids from the front to the back.
fn ride(world: &mut World) -> Vec<u64> {
    (0..500).for_each(|_| flockwork::step(world, Duration::from_millis(20)));
    let mut riders = world.query::<(&BoidId, &RuleState<Paceline>)>();
    let mut line = Vec::from_iter(riders.iter(world).map(|(id, state)| (state.get().place, id.0)));
    line.sort_unstable();
    line.into_iter().map(|(_, id)| id).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut app, team) = road();
    let world = app.world_mut();
    for lane in 0..6_u8 {
        world.spawn((Boid, InFlock(team), Position(Vec3::Z * f32::from(lane))));
    }
    println!("After 10 seconds, the line is {:?}.", ride(world));
    let mut file = Vec::new();
    Checkpoint::of(world)?.write(&mut file)?;
    let line = ride(world);
    println!("After 20 seconds, it is {line:?}.");
    assert_eq!(line, [4, 5, 0, 1, 2, 3]);

    let (mut later, _) = road();
    Checkpoint::read(&file[..])?.restore(later.world_mut())?;
    assert_eq!((ride(later.world_mut()), state_hash(later.world())), (line, state_hash(world)));
    println!("From the checkpoint, the ride ends in the same bits.");
    Ok(())
}
