//! Takes a walker from the course that its motion gives it to its new place on the ground.

use bevy_ecs::prelude::*;
use flockwork_core::BoidSettings;
use flockwork_core::moves::confine;
use flockwork_core::snapshot::Kinematics;
use flockwork_core::steering::RayCast;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::ground::{GroundRays, Land, Site, Stance};
use crate::stature::{Stature, at_height};
use crate::walk::Gait;

/// One walker, and what there is for it to walk on.
#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub entity: Entity,
    pub settings: &'a BoidSettings,
    pub gait: &'a Gait,
    pub is_stunned: bool,
    pub land: Land<'a>,
    pub rays: &'a GroundRays,
    pub casts: &'a [RayCast],
}

impl<'a> Walker<'a> {
    #[inline(always)]
    fn site(&self, position: Vec3, reach: f32) -> Site<'a> {
        let radius = self.settings.radius();
        let mut site =
            self.land.site(Stature::new(self.gait, radius), position.xz(), reach + 3.0 * radius);
        site.reports =
            if self.gait.has_ground_rays { self.rays.of(self.entity, self.casts) } else { None };
        site
    }

    fn may_fall(&self) -> bool {
        self.gait.falls || self.is_stunned
    }

    /// Where one tick leads from `start`, if the walker takes the level velocity and the heading of
    /// `course` while it is on the ground. Also returns the offset by which it has been held back, and
    /// whether it ends in the air.
    #[inline(always)]
    pub fn advance(&self, start: Kinematics, course: Kinematics) -> ((Kinematics, Vec3), bool) {
        let (context, up) = (self.land.context, Vec3::Y * self.settings.radius());
        let speed = start.velocity().length().max(course.velocity().length());
        let mut site = self.site(start.position(), (speed + self.land.fastest()) * context.dt);
        let mut stance =
            site.stance(start.position() - up, start.velocity(), self.gait, self.is_stunned);
        if stance.is_stranded {
            (site, stance) = self.set_down(stance);
        }
        let held = |site: &Site, stance: Stance| match stance.floor.is_none() && !self.may_fall() {
            true => site.catch_edge(stance.foot, start.velocity(), self.gait).unwrap_or(stance),
            false => stance,
        };
        let stood = held(&site, stance);
        let stance = site.ride(stood);
        let stance = if stood.floor.is_some() { held(&site, stance) } else { stance };

        let (mut level, heading, mut offset) = match &stance.floor {
            Some(floor) => (
                course.velocity().xz(),
                course.heading,
                site.offset_along(floor, course.velocity().xz()),
            ),
            None => (start.velocity().xz(), start.heading, start.velocity().xz() * context.dt),
        };
        let mut wanted = Kinematics::new(
            stance.foot + up + at_height(offset, 0.0),
            at_height(level, 0.0),
            heading.into(),
        );
        if !context.surely_contains(wanted.position)
            && matches!(context.bounds, flockwork_core::Bounds::Bounce { .. })
        {
            wanted = confine(wanted, context);
            (offset, level) = (wanted.position().xz() - stance.foot.xz(), wanted.velocity().xz());
        }
        let (mut end, was_hindered) = site.walk(stance, offset, self.may_fall());
        let mut held_back = Vec2::ZERO;
        if was_hindered {
            let made = end.foot.xz() - stance.foot.xz();
            held_back = made - offset;
            // Being eased out of a wall is no motion of its own.
            let share = made.dot(offset) / offset.length_squared().max(f32::MIN_POSITIVE);
            level = made.normalize_or_zero()
                * (level.length() * share.clamp(0.0, 1.0).sqrt()).min(made.length() / context.dt);
        }
        let mut velocity = site.velocity_in(&end, level);
        if end.floor.is_none() {
            let rising = if stance.floor.is_some() {
                site.velocity_in(&stance, level).y
            } else {
                start.velocity().y
            };
            (end, velocity) = site.fall(end.foot, at_height(level, rising), self.gait);
        }
        let position = context.wrap((end.foot + up).into()).into();
        let moved = Kinematics::new(position, velocity, wanted.heading());
        ((moved, at_height(held_back, 0.0)), end.floor.is_none())
    }

    /// Finds firm ground for a walker that was inside ground which is too steep for it.
    #[cold]
    fn set_down(&self, stance: Stance) -> (Site<'a>, Stance) {
        let site = self.site(stance.foot, Site::SEARCHED_RADII * self.settings.radius());
        let stance = site.firm_ground_near(stance.foot).unwrap_or(stance);
        (site, stance)
    }

    /// Where the walker ends if other bodies push it by `offset`, from where its own move has `left` it.
    pub fn pushed(&self, left: Kinematics, offset: Vec2) -> Vec3 {
        let (mut site, up) =
            (self.site(left.position(), offset.length()), Vec3::Y * self.settings.radius());
        site.finish_moving();
        let stance = site.stance(left.position() - up, left.velocity(), self.gait, self.is_stunned);
        site.walk(stance, offset, self.may_fall()).0.foot + up
    }

    /// The normal of the ground that the walker at `position` stands on, once all has moved.
    pub fn normal(&self, position: Vec3) -> Option<Vec3> {
        let (mut site, foot) = (self.site(position, 0.0), position.y - self.settings.radius());
        site.finish_moving();
        let floor = site.column(position.xz(), foot + site.stature.step).floor?;
        (foot - floor.height <= site.stature.step).then_some(floor.normal)
    }
}
