//! A `[flocks.NAME]` table, apart from its spawns.

use std::time::Duration;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork::level::Traveler;
use flockwork::maneuvers::require_stopping;
use flockwork::prelude::{Navigate, Rule};
use flockwork::steering::Defaults;
use flockwork::{
    Blend, Body, BoidId, BoidSettings, Drift, Fly, HeedsDetail, Hold, InFlock, Individual, Motion,
    Perception, ReportContacts, Rules, Vary, Walk,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::color::{Color, DEFAULT_COLORS};
use super::optional::set_optional;
use super::{field, journey, transition, vary};
use crate::behaviors::{AddStates, Behaviors, RuleNeeds};
use crate::document::Cursor;
use crate::error::Error;
use crate::files::Files;
use crate::rule::check_kind;

/// The bytes that a solid body adds to a boid, for its list of contacts.
const BYTES_PER_SOLID: u64 = 900;

/// The bytes that each of the [`PLANS`] adds to a boid. Those of a journey include the state of its navigating.
const BYTES_PER_PLAN: [u64; 2] = [2000, 500];

const PLANS: [&str; 2] = ["journey", "transitions"];

/// One of a scenario's flocks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlockInfo {
    /// The flock's name, as the file gives it.
    pub name: String,
    /// The flock's entity, which holds its rules.
    pub entity: Entity,
    /// The settings of each of the flock's boids, with every default filled in.
    pub settings: BoidSettings,
    /// How far the boids' speeds and sizes lie from those of the settings.
    pub vary: Vary,
    /// The farthest distance at which any of the flock's rules looks for neighbors, or 0.
    pub reach: f32,
    /// The flock's color as red, green and blue, in sRGB.
    pub color: [u8; 3],
    /// The bytes that the flock's rules and bodies add to each boid.
    pub(crate) extra_bytes: u64,
    /// They give new boids the states that the flock's rules keep.
    pub(crate) states: Vec<AddStates>,
}

impl FlockInfo {
    /// The radius of the flock's boid with this `id`, in a world with this `seed`.
    #[inline]
    pub fn radius_of(&self, seed: u64, id: BoidId, own: Option<&Individual>) -> f32 {
        let drawn = || self.vary.radius_of(self.settings.radius(), seed, id.0);
        own.and_then(|own| own.radius).unwrap_or_else(drawn)
    }

    /// The largest radius that `vary` gives to any of the flock's boids.
    pub fn largest_radius(&self) -> f32 {
        self.vary.radii(self.settings.radius())[1]
    }

    /// The largest of the flock's boids, as it finds its way in `world`. There is none if it flies in three dimensions.
    pub fn traveler(&self, world: &World) -> Option<Traveler> {
        let cell = world.get::<Rule<Navigate>>(self.entity).and_then(|it| it.behavior.cell);
        Traveler::new(Some(self.entity), &self.settings, self.largest_radius(), cell)
    }
}

/// Finds the index of a boid's flock among a scenario's flocks. It is fastest when one boid after
/// another is in the same flock.
pub struct FlockNumbers {
    all: EntityHashMap<usize>,
    last: (Entity, Option<usize>),
}

impl FlockNumbers {
    /// Numbers `flocks` in the order in which they are given.
    pub fn new(flocks: &[FlockInfo]) -> Self {
        let all = flocks.iter().map(|flock| flock.entity).zip(0..).collect();
        Self { all, last: (Entity::PLACEHOLDER, None) }
    }

    /// Returns the index of a boid's flock, or `None` if that flock is not the scenario's.
    #[inline]
    pub fn of(&mut self, &InFlock(flock): &InFlock) -> Option<usize> {
        if flock != self.last.0 {
            self.last = (flock, self.all.get(&flock).copied());
        }
        self.last.1
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Keys {
    /// Who counts as a neighbor.
    perception: Perception,
    /// How the boids can move.
    motion: Motion,
    #[serde(skip)]
    drift: Option<Drift>,
    /// How the wishes of the behaviors become one velocity.
    blend: Blend,
    /// Of each boid's body. By default a twentieth of the perception range, and 0.14 for a pedestrian.
    radius: Option<f32>,
    /// Keeps the bodies from overlapping those of other solid boids.
    solid: bool,
    /// Makes the boids stand their ground. They are not pushed, and others walk around them.
    hold: bool,
    /// In a game, sends messages when the boids start and stop touching something.
    contacts: bool,
    /// Lets the boids be steered less often far from each target that has a `detail`.
    detail: bool,
    /// Gives each boid a speed and a size of its own.
    vary: Vary,
    /// Makes the boids walk on the solid obstacles. It needs the space `3d`.
    walk: Option<Walk>,
    /// Makes the boids fly as birds do, by banking. It needs the space `3d`.
    fly: Option<Fly>,
    /// In pictures and exports, as "#rrggbb".
    #[schemars(with = "Option<String>")]
    color: Option<Color>,
}

impl Keys {
    fn body(&self) -> Body {
        let mut body = Body::default().with_solid(self.solid);
        body.radius = self.radius;
        body
    }

    /// Takes the keys out of a flock's `table`, and returns them with the boids' settings.
    pub fn take(
        table: &mut Cursor,
        behaviors: &Behaviors,
        dt: Duration,
    ) -> Result<(Self, BoidSettings), Error> {
        let has_range = table.get("perception").is_some_and(|it| it.get("range").is_some());
        table.take("spawn");
        // An event removes these as it does a behavior.
        for mover in ["walk", "fly"] {
            if table.get(mover).is_some_and(|it| it.items().is_empty()) {
                table.take(mover);
            }
        }
        let mut names: Vec<&str> = behaviors.names().collect();
        names.extend(behaviors.formulas.keys().map(String::as_str));
        let mut keys: Self = table.take_fields_but(&[&names[..], &["vary", "motion"]].concat())?;
        if let Some(mut motion) = table.take("motion") {
            keys.drift = motion.take("drift").map(|it| field::drift(&it)).transpose()?.flatten();
            keys.motion = motion.read()?;
        }
        if let Some(mut vary) = table.take("vary") {
            keys.vary = vary.take_fields()?;
        }
        table.allow_only(&[&names[..], &PLANS].concat())?;
        let defaults = behaviors.defaults(table);
        if !has_range {
            keys.perception.range = defaults.range_for(&keys.body());
        }
        keys.settings(table, &defaults, dt).map(|settings| (keys, settings))
    }

    fn settings(
        &self,
        table: &Cursor,
        defaults: &Defaults,
        dt: Duration,
    ) -> Result<BoidSettings, Error> {
        let (space, dt) = (table.context.space, dt.as_secs_f32());
        table.check(self.blend.validate().map_err(|error| error.inside("blend")))?;
        table.check(self.vary.validate().map_err(|error| error.inside("vary")))?;
        let mut settings = table.check(BoidSettings::new(
            &self.perception,
            &self.motion,
            &self.body(),
            defaults,
            space,
            dt,
        ))?;
        if self.hold {
            table.check(require_stopping(&settings).map_err(|error| error.inside("hold")))?;
        }
        settings.heeds_detail = self.detail;
        table.check(self.walk.iter().try_for_each(|walk| settings.set_mover(walk, defaults)))?;
        if self.fly.is_some() && self.walk.is_some() {
            return Err(table.refuse("fly", "cannot stand beside `walk`"));
        }
        table.check(self.fly.iter().try_for_each(|fly| settings.set_mover(fly, defaults)))?;
        Ok(settings)
    }
}

/// Replaces the settings and rules of the flock called `name` with those of `table`. `number` is
/// the flock's index in name order.
pub(crate) fn apply(
    mut table: Cursor,
    name: &str,
    number: usize,
    (world, files): (&mut World, &mut Files),
    behaviors: &Behaviors,
    dt: Duration,
) -> Result<FlockInfo, Error> {
    let (keys, settings) = Keys::take(&mut table, behaviors, dt)?;
    let body = keys.body();
    check_kind(keys.perception.kind, &table.nearest(&["perception"]))?;
    if keys.solid {
        table.nearest(&["solid"]).require_whole("solid bodies")?;
    }
    if keys.contacts {
        table.nearest(&["contacts"]).require_whole("`contacts`")?;
    }

    let entity = table.context.names.flocks[name];
    let components = (keys.perception, keys.motion, keys.blend, body);
    world.entity_mut(entity).despawn_related::<Rules>().insert(components);
    let vary = keys.vary;
    let mut flock = world.entity_mut(entity);
    set_optional(&mut flock, (vary != Vary::default()).then_some(vary));
    set_optional(&mut flock, keys.contacts.then_some(ReportContacts));
    set_optional(&mut flock, keys.hold.then_some(Hold));
    set_optional(&mut flock, keys.detail.then_some(HeedsDetail));
    set_optional(&mut flock, keys.walk);
    set_optional(&mut flock, keys.fly);
    set_optional(&mut flock, keys.drift);
    let mut varied = table.get("vary");
    varied.iter_mut().try_for_each(|it| it.take_fields::<Vary>().map(drop))?;
    let formulas = vary::formulas(&table, varied.as_ref(), &behaviors.formulas)?;
    let is_own =
        |key: &str| behaviors.names().all(|it| it != key) && !behaviors.formulas.contains_key(key);
    let [steps, transitions] =
        PLANS.map(|key| table.get(key).filter(|it| is_own(key) && !it.items().is_empty()));
    let navigate = (steps.is_some() && !behaviors.formulas.contains_key("navigate"))
        .then(|| table.take("navigate"))
        .flatten();
    let RuleNeeds { reach, bytes, states } =
        behaviors.apply(&table, (world, files), entity, &settings, &formulas)?;

    let journey = steps.map(|it| journey::read(&it, &settings, behaviors)).transpose()?;
    let transitions = transitions.map(|it| transition::read_all(&it, behaviors)).transpose()?;
    if let Some(journey) = &journey {
        let rule = journey::rule(journey, navigate)?;
        table.nearest(&["navigate"]).check(rule.validate(world, &settings))?;
        world.entity_mut(entity).insert(rule);
    }
    let plans = [journey.is_some(), transitions.is_some()].into_iter().zip(BYTES_PER_PLAN);
    let extra_bytes = bytes
        + BYTES_PER_SOLID * (u64::from(keys.solid) + u64::from(keys.contacts))
        + plans.map(|(is_used, bytes)| u64::from(is_used) * bytes).sum::<u64>();
    set_optional(&mut world.entity_mut(entity), journey);
    set_optional(&mut world.entity_mut(entity), transitions);

    // A rule's range may grow with the size of a boid, and with the square of its speed.
    let (radius, speed) = (settings.radius(), settings.typical_speed());
    let [size, pace] = [vary.radii(radius)[1] / radius, vary.cruise_speeds(speed)[1] / speed]
        .map(|it| it.max(1.0));
    let reach = reach * size * pace * pace;
    let color = keys.color.map_or(DEFAULT_COLORS[number % DEFAULT_COLORS.len()], |color| color.0);
    Ok(FlockInfo {
        name: name.to_owned(),
        entity,
        settings,
        vary,
        reach,
        color,
        extra_bytes,
        states,
    })
}
