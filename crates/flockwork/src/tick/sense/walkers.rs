//! Prepares walkers for being steered.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::*;
use glam::Vec3Swizzles;

use crate::RayBuffer;
use crate::ground::{Land, level_heading, unrolled};
use crate::snapshot::{BoidState, Snapshot, Storey};
use crate::stature::Stature;
use crate::tasks::CHUNK;

/// Asks for the ground that a game supplies, makes each walker's motion level, and finds its storey.
pub(super) fn prepare(world: &mut World, buffer: &mut RayBuffer) {
    buffer.ground.clear();
    let mut snapshot = world.resource_mut::<Snapshot>();
    snapshot.storeys.clear();
    if !snapshot.any_walker {
        return;
    }
    let (mut boids, mut storeys) =
        (std::mem::take(&mut snapshot.boids), std::mem::take(&mut snapshot.storeys));
    let (snapshot, land) = (world.resource::<Snapshot>(), Land::of(world));
    let (dt, settings) =
        (snapshot.context.dt, |boid: &BoidState| snapshot.settings(boid.profile as usize));
    let has_rays = |it: &crate::BoidSettings| it.gait.is_some_and(|gait| gait.has_ground_rays);
    if snapshot.profiles.iter().any(|profile| has_rays(&profile.settings)) {
        for boid in boids.iter().filter(|boid| snapshot.profiles[boid.profile as usize].is_steered)
        {
            if let Some(stature) = Stature::of(settings(boid)).filter(|_| has_rays(settings(boid)))
            {
                let speed = boid.velocity().xz().length().max(settings(boid).max_speed());
                buffer.ground.add(boid, &stature, (speed * dt, dt));
            }
        }
    }

    storeys.resize(boids.len(), Storey::NONE);
    let (threads, any_stacked) =
        (snapshot.context.threads.for_size(boids.len()), AtomicBool::new(false));
    threads.for_each(boids.chunks_mut(CHUNK).zip(storeys.chunks_mut(CHUNK)), |(boids, storeys)| {
        for (boid, storey) in boids.iter_mut().zip(&mut *storeys) {
            let Some(gait) = &settings(boid).gait else { continue };
            boid.set_motion(unrolled(boid.velocity(), gait), level_heading(boid.heading()));
            *storey = storey_of(boid, Stature::new(gait, boid.radius()), land);
        }
        if storeys.iter().any(Storey::is_stacked) {
            any_stacked.store(true, Relaxed);
        }
    });
    if !any_stacked.into_inner() {
        storeys.clear();
    }
    let mut snapshot = world.resource_mut::<Snapshot>();
    (snapshot.boids, snapshot.storeys) = (boids, storeys);
}

/// A storey ends halfway to the next surface above and below, but takes in all whom the walker could touch.
#[inline(always)]
fn storey_of(boid: &BoidState, stature: Stature, land: Land) -> Storey {
    let (place, foot) = (boid.position().xz(), boid.position().y - stature.radius);
    let (site, least) = (land.site(stature, place, 0.0), stature.height + stature.step);
    let (mut below, mut high) = (None, f32::INFINITY);
    if site.may_be_layered(place) {
        high = foot
            .midpoint(site.column(place, foot + stature.step).ceiling)
            .max(foot + stature.height);
        below = site.column(place, foot - stature.height).floor;
    }
    let low = below.map_or(f32::NEG_INFINITY, |below| {
        foot.midpoint(below.height).min(foot - least).max(below.height + 0.01 * least)
    });
    Storey { foot, low, high }
}
