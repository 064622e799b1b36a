//! What hides boids from those who see only the [visible](crate::PerceptionKind::Visible) ones.

use std::sync::OnceLock;

use bevy_ecs::prelude::*;
use flockwork_spatial::Screens;
use glam::Vec3;

use crate::snapshot::{Snapshot, TickContext};

/// A resource that can stand between two boids, and hide them from each other.
pub trait Screen: Sync {
    /// Whether any of it may lie within `range` of `position`.
    fn is_near(&self, position: Vec3, range: f32, context: &TickContext) -> bool;

    /// Whether any of it lies on the way from `position` along `offset`, which may lead across a seam.
    fn hides(&self, position: Vec3, offset: Vec3, context: &TickContext) -> bool;
}

type FindScreen = fn(&World) -> Option<&dyn Screen>;

#[derive(Resource, Default)]
pub(crate) struct KnownScreens(pub Vec<FindScreen>);

/// The bodies of this tick and all the [`Screen`]s, as a search for neighbors takes them.
pub struct WorldScreens<'a> {
    snapshot: &'a Snapshot,
    world: &'a World,
    /// They are found when first asked for.
    screens: OnceLock<Vec<&'a dyn Screen>>,
}

impl<'a> WorldScreens<'a> {
    /// Those of a `world` that has the plugin.
    pub fn of(world: &'a World) -> Self {
        Self { world, snapshot: world.resource(), screens: OnceLock::new() }
    }

    fn all(&self) -> &[&'a dyn Screen] {
        let known = || self.world.get_resource::<KnownScreens>().into_iter().flat_map(|it| &it.0);
        self.screens.get_or_init(|| known().filter_map(|find| find(self.world)).collect())
    }
}

impl Screens for WorldScreens<'_> {
    fn radii(&self, slots: &[u32], radii: &mut [f32]) {
        for (radius, &slot) in radii.iter_mut().zip(slots) {
            *radius = self.snapshot.boids[slot as usize].radius();
        }
    }

    fn is_any_near(&self, position: Vec3, range: f32) -> bool {
        self.all().iter().any(|it| it.is_near(position, range, &self.snapshot.context))
    }

    fn hides(&self, position: Vec3, offset: Vec3) -> bool {
        self.all().iter().any(|it| it.hides(position, offset, &self.snapshot.context))
    }
}
