use std::collections::HashMap;

use bevy_ecs::prelude::*;

use super::{BehaviorKind, Call};
use crate::RuleState;
use crate::runner::packet::SortedPairs;
use crate::runner::pass::{NO_RULE, Pass};
use crate::runner::states::LaneStates;
use crate::snapshot::{Snapshot, lanes_of};
use crate::steering::VelocityResult;
use crate::steering::team::{Member, TeamBehavior};
use crate::steering::wishes::Wishes;
use crate::tasks::CHUNK;

/// Runs a [`TeamBehavior`].
pub struct TeamKind<B: TeamBehavior> {
    /// For each pass, the team and the role of each slot.
    roles: Vec<Vec<(u32, B::Role)>>,
    orders: Vec<Option<B::Orders>>,
}

impl<B: TeamBehavior> Default for TeamKind<B> {
    fn default() -> Self {
        Self { roles: Vec::new(), orders: Vec::new() }
    }
}

impl<B: TeamBehavior> BehaviorKind for TeamKind<B> {
    type Behavior = B;
    const SEES_ALL: bool = true;

    fn muster(&mut self, world: &World, snapshot: &Snapshot, passes: &[Pass<B>]) {
        let (mut numbers, mut teams) = (HashMap::new(), Vec::new());
        self.roles.resize_with(passes.len(), Vec::new);
        for (pass, roles) in passes.iter().zip(&mut self.roles) {
            let rule_of = |profile: usize| pass.rule_of(profile).map(|(rule, _)| rule);
            let by_profile = Vec::from_iter((0..snapshot.profiles.len()).map(|profile| {
                let Some(rule) = rule_of(profile) else { return NO_RULE };
                *numbers.entry(rule.behavior.key(snapshot.settings(profile))).or_insert_with(|| {
                    teams.push((&rule.behavior, Vec::new()));
                    teams.len() as u32 - 1
                })
            }));
            roles.resize(snapshot.boids.len(), Default::default());
            let tasks = snapshot.boids.chunks(CHUNK).zip(roles.chunks_mut(CHUNK));
            snapshot.context.threads.for_size(snapshot.boids.len()).for_each(
                tasks,
                |(boids, roles)| {
                    for (boid, role) in boids.iter().zip(roles) {
                        let state = rule_of(boid.profile as usize).and_then(|rule| {
                            world.get::<RuleState<B>>(boid.entity())?.of_rule(rule.key)
                        });
                        *role = (
                            by_profile[boid.profile as usize],
                            state.map(B::role_in).unwrap_or_default(),
                        );
                    }
                },
            );
            for (boid, &(team, role)) in
                snapshot.boids.iter().zip(&*roles).filter(|it| it.1.0 != NO_RULE)
            {
                let settings = snapshot.settings(boid.profile as usize);
                teams[team as usize].1.push(Member { boid, settings, role });
            }
        }
        self.orders =
            teams.iter_mut().map(|(behavior, members)| behavior.muster(members, world)).collect();
        let mut members = Vec::from_iter(teams.iter().map(|(_, members)| members.iter()));
        for (team, role) in self.roles.iter_mut().flatten().filter(|it| it.0 != NO_RULE) {
            *role = members[*team as usize].next().map_or(*role, |member| member.role);
        }
    }

    fn steer(
        &self,
        call: &Call<B>,
        mut states: LaneStates<B>,
        _: &mut SortedPairs,
        column: &mut Wishes,
    ) -> usize {
        for lane in lanes_of(call.boids.lanes) {
            let (team, role) = self.roles[call.sensed][call.packet.first_slot + lane];
            call.decide(lane, &mut states, column, |boid, state| {
                match &self.orders[team as usize] {
                    Some(orders) => call.behavior.steer(boid, orders, role, state),
                    None => {
                        *state = B::State::default();
                        VelocityResult::NONE
                    }
                }
            });
        }
        0
    }
}
