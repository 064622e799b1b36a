//! Coming to rest, with one boid in each lane.

use flockwork_core::BoidSettings;
use flockwork_core::snapshot::{LaneVectors, lanes_of};
use flockwork_core::wide::{Boids, Lanes, WideBool, WideFloat, WideVec3, WideView};
use flockwork_spatial::LaneArray;

use super::arrival::{straight_to, takes_room, vicinity};
use super::entering::AreaTargets;
use super::state::{Approach, ArriveState};

/// An [`Approach`] in each lane, with no detour and no top speed.
#[derive(Clone, Copy)]
pub(super) struct Ends<L: Lanes> {
    pub offset: WideVec3<L>,
    pub velocity: WideVec3<L>,
    pub stop_radius: WideFloat<L>,
}

impl<L: Lanes> Ends<L> {
    /// The velocities for the `lanes` that have an end to ask for. Only a boid that is near its end, takes up room or is a vehicle needs
    /// all of [`ArriveState::pursue`].
    #[inline(always)]
    pub fn pursue(
        self,
        boids: &WideView<L>,
        (lanes, areas): (WideBool<L>, &AreaTargets),
        states: &mut [ArriveState],
    ) -> WideVec3<L> {
        let needs_care = |boid: &BoidSettings| boid.is_hard() || boid.is_vehicle();
        let mut is_careful = boids.setting(|boid| needs_care(boid).into()).cmpgt(0.0);
        if !boids.singly().context.spacings.is_empty() {
            let spacings = boids.each(|boid| boid.spacing());
            is_careful = is_careful | WideFloat::from_fn(|lane| spacings[lane]).cmpgt(0.0);
        }
        let is_near = self.offset.length().cmple(vicinity(self.stop_radius, boids.radius()));
        let straight = straight_to(boids, self.offset, self.velocity, self.stop_radius);
        let with_care = if areas.is_empty() { lanes & (is_careful | is_near) } else { lanes };
        for lane in lanes_of((lanes & !with_care).to_bits()) {
            states[lane].leave();
        }
        if !with_care.any() {
            return straight;
        }
        let mut stored = StoredEnds::default();
        stored.offset.store(self.offset);
        stored.velocity.store(self.velocity);
        self.stop_radius.store(&mut stored.stop_radius.0);
        stored.wanted.store(straight);
        stored.pursue(Boids { lanes: with_care.to_bits(), ..boids.singly() }, areas, states);
        stored.wanted.load()
    }
}

/// [`Ends`] in memory, with the velocity that each lane wants.
#[derive(Default)]
struct StoredEnds {
    offset: LaneVectors,
    velocity: LaneVectors,
    stop_radius: LaneArray,
    wanted: LaneVectors,
}

impl StoredEnds {
    #[inline(never)]
    fn pursue(&mut self, boids: Boids, areas: &AreaTargets, states: &mut [ArriveState]) {
        for lane in lanes_of(boids.lanes) {
            let boid = boids.view(lane);
            let ticks = if takes_room(&boid) { states[lane].catch_up(boid.tick()) } else { 1 };
            let end = Approach {
                since: (ticks, boid.velocity()),
                is_led: false,
                offset: self.offset.get(lane),
                velocity: self.velocity.get(lane),
                stop_radius: self.stop_radius.0[lane],
                top_speed: f32::INFINITY,
                detour: None,
                remaining: self.offset.get(lane).length(),
                ahead: &|_| None,
                is_inside: if areas.hold(&boid, &(0..u32::MAX)) {
                    Some(true)
                } else {
                    areas.are_all().then_some(false)
                },
            };
            let wanted = states[lane].pursue_with(&boid, &end, || self.wanted.get(lane));
            self.wanted.set(lane, wanted);
        }
    }
}
