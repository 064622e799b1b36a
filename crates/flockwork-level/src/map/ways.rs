//! The level with its maps, and keeping those in step with it.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork_core::plane::{plane_of, to_plane};
use flockwork_core::snapshot::{Snapshot, TickContext};
use flockwork_core::steering::BoidView;
use flockwork_core::{BoidSettings, Random, Space, Vary};
use flockwork_routes::{Build, Chart, Edges, Leap, Map, Post, Rect, Terms};
use glam::{Vec2, Vec3};

use super::atlas::{Atlas, Page};
use super::posts::{Heeds, Posts};
use super::traveler::Traveler;
use crate::areas::{Areas, Fence};
use crate::edges::edges;
use crate::ground::{Land, Surveyor};
use crate::links::Links;
use crate::walk::Legs;

/// All that decides where boids can go, as the last tick found it.
#[derive(Clone, Copy)]
pub struct Ways<'a> {
    /// The obstacles and the world's settings.
    pub land: Land<'a>,
    /// The areas.
    pub areas: &'a Areas,
    /// The links.
    pub links: &'a Links,
    /// The boids that stand in the way.
    pub posts: &'a Posts,
    /// The maps. They must have been made of this level alone.
    pub atlas: &'a Atlas,
    /// The boids.
    pub snapshot: &'a Snapshot,
}

/// The level without its maps.
#[derive(Clone, Copy)]
struct Level<'a>(Land<'a>, &'a Areas, &'a Links);

impl<'a> Ways<'a> {
    /// Those of a world with the plugin.
    pub fn of(world: &'a World) -> Self {
        let (areas, links) = (world.resource(), world.resource());
        Self {
            land: Land::of(world),
            areas,
            links,
            posts: world.resource(),
            atlas: world.resource(),
            snapshot: world.resource(),
        }
    }

    /// A boid of `flock` that has these `settings`. If it is within the sizes that the flock may `vary` over, it counts
    /// as the largest of those.
    pub fn traveler(
        self,
        (flock, vary): (Option<Entity>, Option<&Vary>),
        settings: &BoidSettings,
        cell: Option<f32>,
    ) -> Option<Traveler> {
        let (like, radius) = self.like((flock, vary), settings);
        Traveler::new(flock, like, radius, cell)
    }

    /// The settings and the radius by which a boid of `flock` that has these `settings` finds its way.
    pub(super) fn like<'b>(
        self,
        (flock, vary): (Option<Entity>, Option<&Vary>),
        settings: &'b BoidSettings,
    ) -> (&'b BoidSettings, f32)
    where
        'a: 'b,
    {
        let group = flock.and_then(|it| self.snapshot.groups.get(&it)).map_or(0, |&it| it as usize);
        let usual = self.snapshot.settings(group);
        let [least, most] = vary.map_or([usual.radius(); 2], |it| it.radii(usual.radius()));
        let is_usual = (least..=most).contains(&settings.radius());
        let is_alike = is_usual && Legs::of(settings) == Legs::of(usual);
        let like = if is_alike { usual } else { settings };
        (like, if is_usual { most } else { settings.radius() })
    }

    /// The flock of `boid`, and how that varies.
    pub(super) fn flock_of<'b>(self, boid: &BoidView<'b>) -> (Option<Entity>, Option<&'b Vary>) {
        let flock = self.snapshot.profiles[boid.profile as usize].flock;
        (flock, flock.and_then(|flock| boid.world().get(flock)))
    }

    /// The traveler that `boid` is.
    pub(super) fn traveler_of(self, boid: &BoidView, cell: Option<f32>) -> Option<Traveler> {
        self.traveler(self.flock_of(boid), boid.settings(), cell)
    }

    /// The page for a `traveler` whose center is at `center`.
    pub(super) fn page(self, traveler: &Traveler, center: Option<Vec3>) -> Arc<Page> {
        let flock =
            traveler.flock.filter(|&it| self.areas.single_out(it) || self.links.single_out(it));
        let fence = flock.and_then(|flock| self.areas.fence(flock, traveler.radius));
        let caught = fence
            .zip(center)
            .into_iter()
            .flat_map(|(fence, center)| fence.holding(center))
            .collect();
        let speed = if self.links.any_timed() { traveler.speed } else { 0.0 };
        self.atlas.page(Traveler { flock, speed, caught, ..*traveler }, |traveler| {
            let Traveler { radius, stature, drops, cell, .. } = *traveler;
            let height = stature.map_or(2.0 * radius, |it| it.height);
            let edges = edges_of(self.land.context, traveler);
            let mut map = Map::new(Build { radius, height, drops, cell, edges });
            let posts = self.posts.of_kind(traveler.heeds).collect();
            let fingerprint =
                Level(self.land, self.areas, self.links).set_terms(&mut map, traveler, posts);
            (map, fingerprint)
        })
    }

    pub(super) fn surveyor(self, traveler: &Traveler) -> Surveyor<'a> {
        Surveyor { land: self.land, stature: traveler.stature }
    }

    /// A number that changes when anything does that routes on `page` depend on, but for the crowd.
    pub(super) fn fingerprint(self, page: &Page) -> u64 {
        #[cfg(feature = "obstacles")]
        return page.fingerprint.wrapping_add(self.land.geometry.fingerprint());
        #[cfg(not(feature = "obstacles"))]
        page.fingerprint
    }

    /// The areas that are closed to `boid`, if there are any.
    pub(crate) fn fence_of(self, boid: &BoidView) -> Option<Fence<'a>> {
        self.areas.fence(self.snapshot.profiles[boid.profile as usize].flock?, boid.radius())
    }

    /// Whether an area that is closed to `boid` lies in the way of a `step` from some `center`.
    pub fn is_fenced_off(self, boid: &BoidView, center: Vec3, step: Vec3) -> bool {
        self.fence_of(boid)
            .is_some_and(|fence| fence.deflect(center, step).distance(step) > 0.1 * boid.radius())
    }

    /// Calls `visit` with each ledge within `range` of `boid`, seen from above.
    pub(crate) fn ledges(self, boid: &BoidView, range: f32, visit: impl FnMut([Vec2; 2])) {
        let Some(traveler) = self.traveler_of(boid, None) else { return };
        let (page, survey) = (self.page(&traveler, None), &self.surveyor(&traveler));
        let foot =
            to_plane(boid.space(), boid.position()).extend(boid.position().y - boid.radius());
        Chart { map: &page.map, survey }.ledges(foot, range, visit);
    }
}

impl Level<'_> {
    /// Gives `map` the areas and the links of a `traveler` and these `posts`, and returns a fingerprint of it.
    fn set_terms(self, map: &mut Map, traveler: &Traveler, posts: Vec<Post>) -> u64 {
        let (Self(land, areas, links), Traveler { flock, radius, speed, stature, .. }) =
            (self, traveler);
        let surveyor = Surveyor { land, stature: *stature };
        map.set_terms(Terms {
            zones: areas.zones(*flock, *radius, &traveler.caught),
            passages: links.passages(
                *flock,
                *speed,
                (map.build().edges, |point| surveyor.on_map_beside(point)),
            ),
            posts,
        });
        let Terms { zones, passages, posts } = map.terms();
        let of_zones = zones.iter().flat_map(|zone| {
            let (corners, (low, high)) =
                (zone.outline.sides().iter().flat_map(|it| it[0].to_array()), zone.outline.heights);
            corners.chain([low, high, zone.weight.unwrap_or(0.0)])
        });
        let of_edges = match map.build().edges {
            Edges::Open => [0.0; 5],
            Edges::Closed(min, max) => [min.x, min.y, max.x, max.y, 1.0],
            Edges::Wrapped(min, max) => [min.x, min.y, max.x, max.y, 2.0],
        };
        let numbers =
            of_zones.chain(of_edges).chain(passages.iter().map(|it| it.effort)).map(f32::to_bits);
        let keys = passages.iter().map(|it| if let Leap::Link(key) = it.leap { key } else { 0 });
        let numbers = numbers.chain(posts.iter().flat_map(Post::order));
        Random::keyed(numbers.chain(traveler.measures()).map(u64::from).chain(keys)).bits()
    }
}

fn edges_of(context: &TickContext, traveler: &Traveler) -> Edges {
    edges(plane_of(context.space), context.bounds).for_cell(traveler.cell)
}

/// What the maps were last brought up to date with.
#[derive(Resource, Clone, Copy, Default, PartialEq)]
pub(crate) struct Versions {
    space: Space,
    areas: u64,
    links: u64,
}

/// Makes the maps forget all that the changes since the last tick have a bearing on.
pub(crate) fn update_atlas(
    #[cfg(feature = "obstacles")] mut geometry: ResMut<crate::obstacles::Geometry>,
    (snapshot, areas, links): (Res<Snapshot>, Res<Areas>, Res<Links>),
    (mut atlas, mut versions): (ResMut<Atlas>, ResMut<Versions>),
) {
    let context = &snapshot.context;
    #[cfg(feature = "obstacles")]
    let changes = geometry.bypass_change_detection().take_changes();
    #[cfg(not(feature = "obstacles"))]
    let changes = Vec::<(Vec3, Vec3)>::new();
    let land = Land {
        #[cfg(feature = "obstacles")]
        geometry: &geometry,
        context,
    };
    let now = Versions { space: context.space, areas: areas.version, links: links.version };
    let before = std::mem::replace(&mut *versions, now);
    atlas.air.renew(land, &changes);
    atlas.begin_tick(context, |page| {
        if before.space != now.space || page.map.build().edges != edges_of(context, &page.traveler)
        {
            return false;
        }
        for corners in &changes {
            let [min, max] = [corners.0, corners.1].map(|it| to_plane(plane_of(context.space), it));
            page.map.forget(Rect { min, max });
        }
        // The ends of a link lie on the floors below them.
        if before != now || !changes.is_empty() && !links.is_empty() {
            let posts = page.map.terms().posts.clone();
            page.fingerprint =
                Level(land, &areas, &links).set_terms(&mut page.map, &page.traveler, posts);
        }
        if before != now || !changes.is_empty() {
            page.forget_ways();
        }
        true
    });
}

/// Tells the maps which posts have come or gone.
pub(crate) fn update_posts(
    #[cfg(feature = "obstacles")] geometry: Res<crate::obstacles::Geometry>,
    (snapshot, areas, links, posts): (Res<Snapshot>, Res<Areas>, Res<Links>, Res<Posts>),
    mut atlas: ResMut<Atlas>,
    mut known: Local<u64>,
) {
    if std::mem::replace(&mut *known, posts.fingerprint) == posts.fingerprint {
        return;
    }
    let land = Land {
        #[cfg(feature = "obstacles")]
        geometry: &geometry,
        context: &snapshot.context,
    };
    for page in atlas.pages_mut().filter(|page| page.traveler.heeds != Heeds::None) {
        let posts = posts.of_kind(page.traveler.heeds).collect();
        page.fingerprint =
            Level(land, &areas, &links).set_terms(&mut page.map, &page.traveler, posts);
        page.forget_ways();
    }
}
