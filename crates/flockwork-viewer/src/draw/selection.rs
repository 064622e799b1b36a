//! What the selected boid senses and wants.

use std::f32::consts::TAU;

use bevy::color::palettes::tailwind::*;
use bevy::prelude::*;
use flockwork::prelude::*;
use flockwork::steering::Behavior;
use flockwork::{BoidSettings, RayBuffer, Readout, Rules};

use super::coloring::NeighborCount;
use crate::camera::Rig;
use crate::session::Session;

/// Returns the color of the rule that has this `number` in the read-out.
pub fn color_of_rule(number: usize) -> Srgba {
    const COLORS: [Srgba; 8] =
        [LIME_400, AMBER_400, ROSE_400, VIOLET_400, CYAN_300, ORANGE_500, FUCHSIA_400, EMERALD_400];
    COLORS[number % COLORS.len()]
}

pub fn show(
    session: NonSend<Session>,
    (rig, window): (Res<Rig>, Single<&Window>),
    mut gizmos: Gizmos,
) {
    let Some(mut boid) = Selected::of(&session, &mut gizmos) else { return };
    let facing = Isometry3d::new(boid.at, rig.rotation(session.space()));
    boid.gizmos.circle(facing, boid.settings.radius().max(10.0 * rig.pixel(&window)), Color::WHITE);
    boid.perception(facing);
    boid.rays(3.0 * rig.pixel(&window), facing.rotation);
    boid.wander(facing.rotation);
    boid.path();
    boid.rules(facing);
}

struct Selected<'a, 'w, 's> {
    session: &'a Session,
    gizmos: &'a mut Gizmos<'w, 's>,
    boid: EntityRef<'a>,
    flock: EntityRef<'a>,
    settings: &'a BoidSettings,
    at: Vec3,
    heading: Vec3,
}

impl<'a, 'w, 's> Selected<'a, 'w, 's> {
    fn of(session: &'a Session, gizmos: &'a mut Gizmos<'w, 's>) -> Option<Self> {
        let boid = session.world().get_entity(session.selected?).ok()?;
        let entity = boid.get::<InFlock>()?.0;
        let flock = session.simulation.flocks().iter().find(|flock| flock.entity == entity)?;
        Some(Self {
            flock: session.world().get_entity(entity).ok()?,
            settings: &flock.settings,
            at: session.shown(boid.id())?,
            heading: boid.get::<Heading>()?.0,
            session,
            gizmos,
            boid,
        })
    }

    /// The flock's rules for a behavior that are switched on, in the order they run.
    fn rules_for<B: Behavior>(&self) -> Vec<&'a Rule<B>> {
        let attached = self.flock.get::<Rules>().into_iter().flat_map(|rules| rules.iter());
        let holders = [self.flock.id()].into_iter().chain(attached);
        holders
            .filter_map(|holder| self.session.world().get::<Rule<B>>(holder))
            .filter(|rule| rule.enabled)
            .collect()
    }

    fn perception(&mut self, facing: Isometry3d) {
        let &Perception { range, fov, .. } = self.settings.perception();
        let (space, color) = (self.settings.space(), Color::WHITE.with_alpha(0.5));
        self.gizmos.circle(facing, range, color).resolution(64);
        if fov < TAU {
            // The edge of the field of view is two lines in a plane, and a cone in 3D.
            let (side, count) =
                (space.left_of(self.heading), if space.is_planar() { 2 } else { 16 });
            let edge = (0..=count).map(|step| {
                let around =
                    Quat::from_axis_angle(self.heading, TAU * step as f32 / count as f32) * side;
                self.at + (self.heading * (fov / 2.0).cos() + around * (fov / 2.0).sin()) * range
            });
            let edge: Vec<Vec3> = edge.collect();
            edge[1..].iter().for_each(|&end| {
                self.gizmos.line(self.at, end, color.with_alpha(0.5 / (count as f32).sqrt()))
            });
            self.gizmos.linestrip(edge.into_iter().filter(|_| !space.is_planar()), color);
        }
    }

    fn rays(&mut self, dot: f32, facing: Quat) {
        let casts = self.session.world().resource::<RayBuffer>().iter();
        for cast in casts.filter(|cast| cast.boid() == self.boid.id()) {
            let (ray, hit) = (cast.ray(), cast.hit());
            let end =
                ray.origin() + ray.direction() * hit.map_or(ray.length(), |hit| hit.distance());
            self.gizmos.line(self.at, end, if hit.is_some() { RED_500 } else { GREEN_500 });
            if let Some(hit) = hit {
                self.gizmos.circle(Isometry3d::new(end, facing), dot, RED_500);
                self.gizmos.ray(end, hit.normal() * 6.0 * dot, RED_200);
            }
        }
    }

    fn wander(&mut self, facing: Quat) {
        let states = self.boid.get::<RuleState<Wander>>().into_iter().flat_map(RuleState::iter);
        for (rule, state) in self.rules_for::<Wander>().into_iter().zip(states) {
            let (distance, radius) = rule.behavior.circle(self.settings.perception().range);
            let center = self.at + self.heading * distance;
            self.gizmos.circle(Isometry3d::new(center, facing), radius, SKY_400);
            self.gizmos.circle(
                Isometry3d::new(center + state.point() * radius, facing),
                radius / 8.0,
                SKY_200,
            );
        }
    }

    fn path(&mut self) {
        let states = self.boid.get::<RuleState<FollowPath>>().into_iter().flat_map(RuleState::iter);
        for (rule, state) in self.rules_for::<FollowPath>().into_iter().zip(states) {
            if let Some(path) = self.session.world().get::<Path>(rule.behavior.path) {
                self.gizmos.linestrip(path.points(), YELLOW_300);
                self.gizmos.line(
                    self.at,
                    path.point_at(state.progress()),
                    YELLOW_300.with_alpha(0.5),
                );
            }
        }
    }

    /// Draws the boid's neighbors and an arrow for each rule. An arrow as long as the perception
    /// range stands for a desire of 1, or for the top speed.
    fn rules(&mut self, facing: Isometry3d) {
        let WorldSettings { space, bounds, .. } = *self.session.world().resource();
        let unit = self.settings.perception().range;
        let rules = self.boid.get::<Readout>().into_iter().flat_map(Readout::contributions);
        let rules: Vec<_> = rules.filter(|rule| rule.behavior != NeighborCount::NAME).collect();
        let mut neighbors: Vec<Entity> =
            rules.iter().flat_map(|rule| &rule.neighbors).copied().collect();
        neighbors.sort_unstable();
        neighbors.dedup();
        for place in neighbors.into_iter().filter_map(|neighbor| self.session.shown(neighbor)) {
            self.gizmos.ray(
                self.at,
                bounds.offset(space, self.at, place),
                Color::WHITE.with_alpha(0.1),
            );
        }
        for (number, rule) in rules.into_iter().enumerate() {
            let color = color_of_rule(number);
            if let Some(range) = rule.range.filter(|&range| range != unit) {
                self.gizmos.circle(facing, range, color.with_alpha(0.3)).resolution(64);
            }
            self.arrow(rule.result.direction() * rule.result.direction_desire() * unit, color);
        }
        let desired = self.boid.get::<DesiredVelocity>().map_or(Vec3::ZERO, |desired| desired.0);
        self.arrow(desired / self.settings.max_speed() * unit, Srgba::WHITE);
    }

    fn arrow(&mut self, offset: Vec3, color: Srgba) {
        if offset.try_normalize().is_some() {
            self.gizmos.arrow(self.at, self.at + offset, color);
        }
    }
}
