//! Working a condition out for some boids side by side, straight from their components.
//!
//! That way it holds for boids that sleep or are far from all who watch, as a rule would not.

use bevy_ecs::prelude::*;
use flockwork_core::snapshot::{BoidState, Snapshot};
use flockwork_core::{
    BoidId, BoidSettings, Clock, FaultKind, Faults, Goal, Heading, InFlock, Place, Position,
    Random, RuleState, Sees, Space, Velocity, WorldScreens,
};
use flockwork_formulas::Formula;
use flockwork_formulas::language::{Attribute, Draw, Inputs, Memory, Own, Pair, Probes, ROW, Row};
use flockwork_formulas::media::WorldProbes;
use flockwork_level::Areas;
use flockwork_spatial::{Found, Groups, KindSearch, MOST_LANES, Query};
use glam::Vec3;

use super::condition::{Condition, Reading};
use crate::age::Age;

/// The most boids that are judged at a time.
pub(crate) const LANES: usize = MOST_LANES;

/// The components of some boids, by row.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    pub entities: &'a [Entity],
    pub ids: &'a [BoidId],
    pub positions: &'a [Position],
    pub velocities: &'a [Velocity],
    pub headings: &'a [Heading],
    pub ages: &'a [Age],
}

/// The memory that one thread works conditions out in.
pub(crate) struct Judge<'a> {
    world: &'a World,
    snapshot: &'a Snapshot,
    /// Tells `self.arrived`.
    has_arrived: fn(&World, Entity) -> bool,
    now: f64,
    memory: Memory,
    neighbors: Neighbors,
}

#[derive(Default)]
struct Neighbors {
    search: KindSearch,
    found: Found,
    /// The slot of each neighbor of each lane, and the square of its distance.
    lists: [Vec<(usize, f32)>; LANES],
    /// The places in the lists that are in the rows now.
    current: std::ops::Range<usize>,
}

impl<'a> Judge<'a> {
    pub fn new(world: &'a World, has_arrived: fn(&World, Entity) -> bool) -> Self {
        Self {
            world,
            snapshot: world.resource(),
            has_arrived,
            now: world.resource::<Clock>().time(),
            memory: Memory::default(),
            neighbors: Neighbors::default(),
        }
    }

    /// A bit for each of up to [`LANES`] `rows` of which the `condition` is true. The `stream` tells its random numbers
    /// from those of an equal one.
    pub fn judge(
        &mut self,
        (condition, stream): (&Condition, u64),
        columns: &Columns,
        rows: &[u32],
    ) -> u32 {
        let Self { world, snapshot, has_arrived, now, ref mut memory, ref mut neighbors } = *self;
        let criterion = &condition.compiled.criterion;
        let mut batch = Batch {
            world,
            snapshot,
            has_arrived,
            now,
            condition,
            stream,
            columns,
            rows,
            neighbors,
            probes: WorldProbes { world, program: &criterion.program },
        };
        if let Err(error) = batch.probes.validate() {
            world.resource::<Faults>().report(None, FaultKind::Ignored(error.inside("when")));
            return 0;
        }
        if criterion.program.needs_neighbors() {
            batch.search();
        }
        criterion.program.run(&mut batch, memory, snapshot.context.instructions);
        let verdicts = memory.row(criterion.when)[..LANES].iter().enumerate();
        verdicts.fold(0, |bits, (lane, &it)| bits | u32::from(it != 0.0) << lane)
            & ((1 << rows.len()) - 1)
    }

    /// What the `condition` that was last judged sets the states of a `lane` to.
    pub fn new_values(&self, condition: &Condition, lane: usize) -> Vec<f32> {
        let rows = condition.compiled.criterion.sets.iter().flat_map(|it| &it.1);
        rows.map(|&row| self.memory.row(row)[lane]).collect()
    }
}

struct Batch<'a> {
    world: &'a World,
    snapshot: &'a Snapshot,
    has_arrived: fn(&World, Entity) -> bool,
    now: f64,
    condition: &'a Condition,
    stream: u64,
    columns: &'a Columns<'a>,
    rows: &'a [u32],
    neighbors: &'a mut Neighbors,
    probes: WorldProbes<'a>,
}

impl<'a> Batch<'a> {
    /// There are none for a boid that has not taken part in this tick.
    fn settings(&self, row: usize) -> Option<&'a BoidSettings> {
        Some(self.snapshot.steered(self.columns.entities[row])?.1)
    }

    fn range(&self, row: usize) -> f32 {
        self.condition.range.or_else(|| Some(self.settings(row)?.perception().range)).unwrap_or(0.0)
    }

    fn position(&self, row: usize) -> Vec3 {
        let context = &self.snapshot.context;
        context.wrap(context.space.flatten(self.columns.positions[row].0).into()).into()
    }

    fn flock(&self, boid: Entity) -> Option<Entity> {
        self.world.get::<InFlock>(boid).map(|it| it.0)
    }

    fn search(&mut self) {
        let Self { snapshot, condition, columns, rows, .. } = *self;
        let screens = WorldScreens::of(self.world);
        self.neighbors.current = 0..0;
        self.neighbors.lists.iter_mut().for_each(Vec::clear);
        for (lane, row) in rows.iter().map(|&it| it as usize).enumerate() {
            let Some(perception) = self.settings(row).map(BoidSettings::perception) else {
                continue;
            };
            let boid = columns.entities[row];
            let groups = match condition.sees.as_ref().or(perception.sees.as_ref()) {
                Some(Sees::Flocks(flocks)) => snapshot.groups_of(flocks),
                Some(Sees::Own) => snapshot.groups_of(self.flock(boid).as_slice()),
                _ => Groups::ALL,
            };
            let nearest =
                condition.nearest.or(perception.nearest).map_or(usize::MAX, |it| it as usize);
            let query =
                Query::new(self.range(row)).with_fov(condition.fov.unwrap_or(perception.fov));
            let (query, position) =
                (query.with_nearest(nearest).with_groups(groups), self.position(row));
            let kind = condition.kind.unwrap_or(perception.kind);
            if let Err(error) = kind.validate(snapshot.context.space) {
                self.world.resource::<Faults>().report(self.flock(boid), FaultKind::Ignored(error));
                continue;
            }
            let Neighbors { search, found, lists, .. } = &mut *self.neighbors;
            let is_other = |slot: usize| snapshot.boids[slot].entity() != boid;
            let place = (position, columns.headings[row].0);
            search.find(&snapshot.index, place, (&query, kind.into(), &screens), &is_other, found);
            lists[lane].extend(found.iter());
        }
    }

    /// One of the numbers that `self` and `other` have in a condition alone. It is NaN if the `boid` lacks it.
    #[inline(always)]
    fn read(&self, reading: Reading, boid: Entity, age: impl FnOnce() -> Option<Age>) -> f32 {
        let now = self.now;
        let value = match reading {
            Reading::Age => age().map(|it| (now - it.born) as f32),
            Reading::TimeInFlock => age().map(|it| (now - it.joined) as f32),
            Reading::Arrived => Some((self.has_arrived)(self.world, boid).into()),
            Reading::State { number, axis } => {
                self.world.get::<RuleState<Formula>>(boid).and_then(|states| {
                    let state = &self.condition.compiled.states[number];
                    Some(
                        state.behaviors.iter().find_map(|it| it.state_of(states, &state.name))?
                            [axis],
                    )
                })
            }
        };
        value.unwrap_or(f32::NAN)
    }

    /// What all the draws of one `call` in this tick are keyed by.
    fn key_of(&self, call: u32) -> u64 {
        let stream = self.condition.compiled.stream ^ self.stream;
        Draw::key_of_call(&self.snapshot.context, stream, call)
    }

    fn space(&self, row: usize) -> Space {
        self.settings(row).map_or(self.snapshot.context.space, BoidSettings::space)
    }

    /// The image of the goal of a `boid` that is nearest to its `position`.
    fn goal(&self, boid: Entity, position: Vec3) -> Vec3 {
        self.world
            .get::<Goal>(boid)
            .map_or(Vec3::NAN, |goal| position + self.snapshot.context.offset(position, goal.0))
    }

    /// The nearest image of the nearest target.
    fn target(&self, row: usize) -> Vec3 {
        let (boid, position) = (self.columns.entities[row], self.position(row));
        let offsets = self.condition.target.iter().filter_map(|target| {
            let place = match target.place {
                Place::Goal => self.world.get::<Goal>(boid)?.0,
                _ => target.position_in(self.world)?,
            };
            let offset = self.snapshot.context.offset(position, place);
            (offset.length() <= target.radius.unwrap_or(f32::INFINITY)).then_some(offset)
        });
        position + offsets.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(Vec3::NAN)
    }

    #[inline(always)]
    fn each(&self, to: &mut [f32; ROW], value: impl Fn(usize) -> f32) {
        to.iter_mut().zip(self.rows).for_each(|(to, &row)| *to = value(row as usize));
    }

    /// Writes a `value` for each row of a boid and each of its neighbors that are in the rows now.
    #[inline(always)]
    fn each_pair(&self, Row(to): &mut Row, value: impl Fn(usize, &BoidState) -> f32) {
        for (lane, (list, &row)) in self.neighbors.lists.iter().zip(self.rows).enumerate() {
            let current =
                list.iter().skip(self.neighbors.current.start).take(self.neighbors.current.len());
            for (number, &(slot, _)) in current.enumerate() {
                to[number * LANES + lane] = value(row as usize, &self.snapshot.boids[slot]);
            }
        }
    }
}

impl Inputs for Batch<'_> {
    const LANES: usize = LANES;

    fn probes(&self) -> &dyn Probes {
        &self.probes
    }

    fn own(&mut self, input: Own, to: &mut [f32; ROW]) {
        let (context, compiled) = (&self.snapshot.context, &*self.condition.compiled);
        let &Columns { entities, ids, velocities, headings, ages, .. } = self.columns;
        let velocity = |row: usize| context.space.flatten(velocities[row].0);
        let radius = |row: usize| self.settings(row).map_or(0.0, BoidSettings::radius);
        match input {
            // Only fields can ask these.
            Own::Value(_) | Own::Cell(..) => {}
            Own::Param(number) => to[..LANES].fill(compiled.params[number]),
            Own::Dt => to[..LANES].fill(context.dt),
            Own::Time => to[..LANES].fill(self.now as f32),
            Own::Up(axis) => to[..LANES].fill(context.space.up()[axis]),
            Own::Range => self.each(to, |row| self.range(row)),
            Own::Position(axis) => self.each(to, |row| self.position(row)[axis]),
            Own::Target(axis) => self.each(to, |row| self.target(row)[axis]),
            Own::Attribute(Attribute::Velocity(axis)) => self.each(to, |row| velocity(row)[axis]),
            Own::Attribute(Attribute::Heading(axis)) => self.each(to, |row| headings[row].0[axis]),
            Own::Attribute(Attribute::Speed) => self.each(to, |row| velocity(row).length()),
            Own::Attribute(Attribute::Id) => self.each(to, |row| ids[row].0 as f32),
            Own::Attribute(Attribute::Goal(axis)) => {
                self.each(to, |row| self.goal(entities[row], self.position(row))[axis])
            }
            Own::Attribute(Attribute::Radius) => self.each(to, radius),
            Own::Attribute(Attribute::State(number)) => self.each(to, |row| {
                self.read(compiled.readings[number], entities[row], || Some(ages[row]))
            }),
            Own::Inside(number) => {
                let area = self.condition.areas.iter().find(|it| it.number == number);
                let area = area.and_then(|it| self.world.resource::<Areas>().footing(it.entity));
                self.each(to, |row| {
                    area.is_some_and(|it| it.holds(self.position(row), radius(row))).into()
                });
            }
            Own::Random(draw, call) => {
                let shared = self.key_of(call);
                match draw {
                    Draw::Uniform => {
                        self.each(to, |row| Random::keyed([shared ^ ids[row].0]).unit())
                    }
                    _ => self.each(to, |row| {
                        draw.of(Random::keyed([shared ^ ids[row].0]), self.space(row))
                    }),
                }
            }
        }
    }

    fn next_neighbors(&mut self, Row(seen): &mut Row, Row(squared): &mut Row) -> usize {
        let Neighbors { lists, current, .. } = &mut *self.neighbors;
        let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
        *current = current.end..longest.min(current.end + ROW / LANES);
        seen.fill(0.0);
        for (lane, list) in lists.iter().enumerate() {
            for (number, &(_, distance)) in
                list.iter().skip(current.start).take(current.len()).enumerate()
            {
                (seen[number * LANES + lane], squared[number * LANES + lane]) = (1.0, distance);
            }
        }
        current.len()
    }

    fn pair(&mut self, input: Pair, rows: &mut [Row]) {
        let mut vector = |value: &dyn Fn(usize, &BoidState) -> Vec3| {
            for (axis, to) in rows.iter_mut().take(3).enumerate() {
                self.each_pair(to, |row, other| value(row, other)[axis]);
            }
        };
        match input {
            Pair::Seen | Pair::DistanceSquared => {}
            Pair::Offset(_) => vector(&|row, other| {
                self.snapshot.context.offset(self.position(row), other.position())
            }),
            Pair::Attribute(Attribute::Velocity(_)) => vector(&|_, other| other.velocity()),
            Pair::Attribute(Attribute::Heading(_)) => vector(&|_, other| other.heading()),
            Pair::Attribute(Attribute::Goal(_)) => {
                vector(&|_, other| self.goal(other.entity(), other.position()))
            }
            Pair::Random(draw, call) => {
                let shared = self.key_of(call);
                let random = |row: usize, other: &BoidState| {
                    Random::keyed([shared ^ self.columns.ids[row].0, other.id().0])
                };
                match draw {
                    Draw::Direction(_) => {
                        vector(&|row, other| random(row, other).direction(self.space(row)))
                    }
                    _ => self.each_pair(&mut rows[0], |row, other| {
                        draw.of(random(row, other), self.space(row))
                    }),
                }
            }
            Pair::Attribute(Attribute::Id) => {
                self.each_pair(&mut rows[0], |_, other| other.id().0 as f32)
            }
            Pair::Attribute(Attribute::Speed) => {
                self.each_pair(&mut rows[0], |_, other| other.speed())
            }
            Pair::Attribute(Attribute::Radius) => {
                self.each_pair(&mut rows[0], |_, other| other.radius())
            }
            Pair::Attribute(Attribute::State(number)) => {
                self.each_pair(&mut rows[0], |_, other| {
                    let age = || self.world.get(other.entity()).copied();
                    self.read(self.condition.compiled.readings[number], other.entity(), age)
                })
            }
            Pair::SameFlock => self.each_pair(&mut rows[0], |row, other| {
                (self.flock(self.columns.entities[row]) == self.flock(other.entity())).into()
            }),
        }
    }
}
