//! Handing boids and their neighbors to a program.

use flockwork_core::Random;
use flockwork_core::snapshot::{BoidState, Snapshot, TickContext, lanes_of};
use flockwork_core::wide::Boids;
use flockwork_spatial::{
    Lanes, MOST_LANES, Pair as Found, Subset, WideBool, WideFloat, WideInt, WideVec3,
};
use glam::Vec3;

use super::behavior::{Formula, Varied};
use crate::language::{Attribute, Draw, Inputs, Own, Pair, Probes, ROW, Row};
use crate::media::WorldProbes;

/// The states that one formula gives to the boids, by slot.
#[derive(Default)]
pub(super) struct StateTable {
    pub key: u32,
    pub width: usize,
    pub numbers: Vec<f32>,
    /// Whether each boid has the rule, and a value for each of its states.
    pub are_present: Vec<bool>,
    /// Those boids, unless they are all.
    pub present: Option<Subset>,
}

/// Some boids in lanes.
#[derive(Clone, Copy)]
pub(super) struct Selves<'a> {
    pub formula: &'a Formula,
    pub boids: Boids<'a>,
    /// The slot of the first.
    pub first: usize,
    pub states: &'a StateTable,
    pub probes: WorldProbes<'a>,
}

#[inline(always)]
fn number_of(
    attribute: Attribute,
    boid: &BoidState,
    slot: usize,
    Selves { states, boids, .. }: &Selves,
) -> f32 {
    match attribute {
        Attribute::Velocity(axis) => boid.velocity()[axis],
        Attribute::Heading(axis) => boid.heading()[axis],
        Attribute::Speed => boid.speed(),
        Attribute::Radius => boid.radius(),
        Attribute::Id => boid.id().0 as f32,
        Attribute::Goal(axis) => goal_of(boid, boids.context)[axis],
        Attribute::State(number) => states.numbers[slot * states.width + number],
    }
}

#[inline(always)]
fn goal_of(boid: &BoidState, context: &TickContext) -> Vec3 {
    let goal = context.goals.as_ref().and_then(|goals| goals.get(boid.entity()));
    goal.map_or(Vec3::NAN, |(goal, _)| boid.position() + context.offset(boid.position(), goal))
}

impl Selves<'_> {
    /// Fills the `rows` with what each lane draws for each of the `others`, of which a row has as many as fit.
    #[inline(never)]
    fn draw_for_pairs(
        &self,
        (draw, call): (Draw, u32),
        others: &mut dyn Iterator<Item = &BoidState>,
        lanes: usize,
        rows: &mut [Row],
    ) {
        let shared = Draw::key_of_call(self.boids.context, self.formula.compiled.stream, call);
        for (other, first) in others.zip((0..).step_by(lanes)) {
            for lane in lanes_of(self.boids.lanes) {
                let boid = self.boids.view(lane);
                draw.write(
                    Random::keyed([shared ^ boid.id().0, other.id().0]),
                    boid.space(),
                    rows,
                    first + lane,
                );
            }
        }
    }

    #[inline(never)]
    pub fn fill(&self, input: Own, row: &mut [f32; ROW]) {
        let (Self { formula, boids, first, .. }, context) = (*self, self.boids.context);
        let mut each = |value: &dyn Fn(usize) -> f32| {
            lanes_of(boids.lanes).for_each(|lane| row[lane] = value(lane))
        };
        let shared = match input {
            Own::Param(number) => match formula.varied.iter().find(|it| it.number == number) {
                None => formula.params[number],
                Some(Varied { stream, are_factors, values, .. }) => {
                    let usual = if *are_factors { formula.params[number] } else { 1.0 };
                    let draw = |lane: usize| {
                        Random::keyed([context.seed ^ stream, boids.states[lane].id().0]).bits()
                    };
                    return each(&|lane| usual * values[draw(lane) as usize % values.len()]);
                }
            },
            // Only conditions and fields can ask these.
            Own::Inside(_) | Own::Value(_) | Own::Cell(..) => 0.0,
            Own::Dt => context.dt,
            Own::Time => context.clock.time() as f32,
            Own::Up(axis) => context.space.up()[axis],
            Own::Range => {
                return row[..boids.states.len()]
                    .copy_from_slice(&boids.ranges[..boids.states.len()]);
            }
            Own::Position(axis) => {
                return row
                    .iter_mut()
                    .zip(boids.states)
                    .for_each(|(it, boid)| *it = boid.position()[axis]);
            }
            Own::Attribute(attribute) => {
                let all = row.iter_mut().zip(boids.states).zip(first..);
                return all
                    .for_each(|((it, boid), slot)| *it = number_of(attribute, boid, slot, self));
            }
            Own::Target(axis) => {
                let offset = |lane| {
                    formula.target.nearest(&boids.view(lane)).map_or(f32::NAN, |it| it.offset[axis])
                };
                return each(&|lane| boids.states[lane].position()[axis] + offset(lane));
            }
            Own::Random(draw, call) => {
                return each(&|lane| {
                    let boid = boids.view(lane);
                    let random = Random::keyed([
                        context.seed,
                        formula.compiled.stream,
                        boid.id().0,
                        context.clock.tick(),
                        call.into(),
                    ]);
                    draw.of(random, boid.space())
                });
            }
        };
        row[..MOST_LANES].fill(shared);
    }
}

/// One boid, for the first values of its states.
impl Inputs for Selves<'_> {
    const LANES: usize = 1;

    fn probes(&self) -> &dyn Probes {
        &self.probes
    }

    fn own(&mut self, input: Own, row: &mut [f32; ROW]) {
        self.fill(input, row);
    }

    fn next_neighbors(&mut self, _: &mut Row, _: &mut Row) -> usize {
        0
    }

    fn pair(&mut self, _: Pair, _: &mut [Row]) {}
}

/// The boids of a packet, with the neighbors that the search has `found`.
pub(super) struct Neighborhood<'a, L: Lanes, I> {
    selves: Selves<'a>,
    probes: &'a dyn Probes,
    snapshot: &'a Snapshot,
    found: I,
    wraps: bool,
    position: WideVec3<L>,
    /// The neighbors that are in the rows now, of which there are `count`.
    slots: [u32; ROW],
    count: usize,
}

impl<'a, L: Lanes, I: Iterator<Item = Found<L>>> Neighborhood<'a, L, I> {
    #[inline(always)]
    pub fn new(selves: &'a Selves<'a>, snapshot: &'a Snapshot, found: I, wraps: bool) -> Self {
        let states = selves.boids.states;
        let position = WideVec3::from_fn(|lane| states.get(lane).unwrap_or(&states[0]).position());
        Self {
            selves: *selves,
            probes: &selves.probes,
            snapshot,
            found,
            wraps,
            position,
            slots: [0; ROW],
            count: 0,
        }
    }

    #[inline(always)]
    fn write(&self, rows: &mut [Row], value: impl Fn(&BoidState, usize) -> WideFloat<L>) {
        for (lanes, &slot) in rows[0].0.chunks_exact_mut(L::COUNT).zip(&self.slots[..self.count]) {
            value(&self.snapshot.boids[slot as usize], slot as usize).store(lanes);
        }
    }

    #[inline(always)]
    fn write_vector(&self, rows: &mut [Row], value: impl Fn(&BoidState) -> WideVec3<L>) {
        let ([Row(x), Row(y), Row(z), ..], boids) = (rows, &self.snapshot.boids[..]) else {
            return;
        };
        for (number, &slot) in self.slots[..self.count.min(ROW / L::COUNT)].iter().enumerate() {
            let (vector, first) = (value(&boids[slot as usize]), number * L::COUNT);
            vector.x.store(&mut x[first..]);
            vector.y.store(&mut y[first..]);
            vector.z.store(&mut z[first..]);
        }
    }
}

impl<L: Lanes, I: Iterator<Item = Found<L>>> Inputs for Neighborhood<'_, L, I> {
    const LANES: usize = L::COUNT;

    #[inline(always)]
    fn probes(&self) -> &dyn Probes {
        self.probes
    }

    #[inline(always)]
    fn own(&mut self, input: Own, row: &mut [f32; ROW]) {
        self.selves.fill(input, row);
    }

    #[inline(always)]
    fn next_neighbors(&mut self, Row(seen): &mut Row, Row(squared): &mut Row) -> usize {
        let mut count = 0;
        while count < ROW / L::COUNT
            && let Some(found) = self.found.next()
        {
            self.slots[count] = found.slot() as u32;
            flag(found.seen()).store(&mut seen[count * L::COUNT..]);
            found.distance_squared().store(&mut squared[count * L::COUNT..]);
            count += 1;
        }
        self.count = count;
        count
    }

    #[inline(always)]
    fn pair(&mut self, input: Pair, rows: &mut [Row]) {
        let (snapshot, selves, position) = (self.snapshot, &self.selves, self.position);
        // Each kind of number gets a loop of its own, with no branch inside.
        macro_rules! write {
            (|$boid:pat_param, $slot:pat_param| $value:expr) => {
                self.write(
                    rows,
                    #[inline(always)]
                    |$boid, $slot| $value,
                )
            };
            (|$boid:pat_param| $vector:expr) => {
                self.write_vector(
                    rows,
                    #[inline(always)]
                    |$boid| $vector,
                )
            };
        }
        match input {
            Pair::Seen | Pair::DistanceSquared => {}
            Pair::Offset(_) if self.wraps => {
                write!(|boid| snapshot
                    .context
                    .period
                    .shortest_wide(WideVec3::splat(boid.position()) - position))
            }
            Pair::Offset(_) => write!(|boid| WideVec3::splat(boid.position()) - position),
            Pair::Attribute(Attribute::Velocity(_)) => {
                write!(|boid| WideVec3::splat(boid.velocity()))
            }
            Pair::Attribute(Attribute::Heading(_)) => {
                write!(|boid| WideVec3::splat(boid.heading()))
            }
            Pair::Attribute(Attribute::Goal(_)) => {
                write!(|boid| WideVec3::splat(goal_of(boid, &snapshot.context)))
            }
            Pair::Attribute(Attribute::Speed) => write!(|boid, _| boid.speed().into()),
            Pair::Attribute(attribute) => {
                write!(|boid, slot| number_of(attribute, boid, slot, selves).into())
            }
            Pair::Random(draw, call) => {
                let others = &mut self.slots[..self.count]
                    .iter()
                    .map(|&slot| &snapshot.boids[slot as usize]);
                selves.draw_for_pairs((draw, call), others, L::COUNT, rows);
            }
            Pair::SameFlock => {
                let group = |boid: &BoidState| snapshot.essentials[boid.profile as usize].group;
                let groups = WideInt::<L>::from_fn(|lane| {
                    self.selves.boids.states.get(lane).map_or(0, group)
                });
                write!(|boid, _| flag(groups.cmpeq(group(boid))))
            }
        }
    }
}

#[inline(always)]
fn flag<L: Lanes>(condition: WideBool<L>) -> WideFloat<L> {
    condition.select(WideFloat::splat(1.0), WideFloat::zero())
}
