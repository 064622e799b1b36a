use std::cell::Cell;

use flockwork_core::steering::{Behavior, priority};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, Bounds, Random, SettingError, check, setters};
use flockwork_spatial::OneLane;
use glam::{IVec3, Vec3};
use serde::{Deserialize, Serialize};

use crate::shared::or_usual;

/// Drifts with a smooth field of gusts over space and time, so that nearby boids feel alike.
///
/// The field is value noise: each corner of a lattice in space and time has a vector drawn from the
/// seed, and they are blended smoothly. The wish is along it, as strong as it is long. The default
/// weight is 0.3, and the priority is [`priority::NOISE`].
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Turbulence::default().with_scale(30.0))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Turbulence {
    /// The size of a gust, in world units. Four perception ranges by default. In a wrapped world it
    /// is rounded so that the field has no seam.
    pub scale: Option<f32>,
    /// How many times a second the field changes completely. By default once in the time it takes
    /// to cross a gust. 0 holds it still.
    pub frequency: Option<f32>,
}

impl Turbulence {
    setters! {
        with_scale => scale: Some(f32),
        with_frequency => frequency: Some(f32),
    }
}

impl Behavior for Turbulence {
    const NAME: &str = "turbulence";
    const WEIGHT: f32 = 0.3;
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("scale", self.scale).and(check::not_negative("frequency", self.frequency))
    }
}

impl WideBehavior for Turbulence {
    const SEES_NEIGHBORS: bool = false;
    type Accumulator<L: Lanes> = ();
    type Other = ();

    #[inline(always)]
    fn finalize<L: Lanes>(&self, boids: &WideView<L>, _: &mut [()], (): ()) -> WideResult<L> {
        let scale = or_usual(self.scale, 4.0 * boids.range());
        let frequency =
            or_usual(self.frequency, boids.setting(BoidSettings::unvaried_speed) / scale);
        let period =
            boids.bounds().corners().filter(|_| matches!(boids.bounds(), Bounds::Wrap { .. }));
        let place = match period {
            Some((min, max)) => {
                let (size, WideVec3 { x, y, z }) = (max - min, boids.position() - min);
                boids.flatten(WideVec3::new(
                    around(x, size.x, scale),
                    around(y, size.y, scale),
                    around(z, size.z, scale),
                ))
            }
            None => boids.position() / scale,
        };
        let low = WideVec3::new(place.x.floor(), place.y.floor(), place.z.floor());

        // The boids of a packet lie close together, so most often they are all in one cell.
        let (mut gust, mut rest) = (WideVec3::zero(), boids.lanes().to_bits());
        while rest != 0 {
            let lane = rest.trailing_zeros() as usize;
            let (corner, own_scale, own_frequency) =
                (low.lane(lane), scale.lane(lane), frequency.lane(lane));
            let cells = period.map_or(Vec3::INFINITY, |(min, max)| {
                (max - min).map(|it| cell_count(it, own_scale))
            });
            let time = boids.time() * f64::from(own_frequency);
            let values =
                LatticeCell { seed: boids.seed(), low: corner, cells, time }.corner_values();
            let is_inside =
                (low - corner).is_zero() & scale.cmpeq(own_scale) & frequency.cmpeq(own_frequency);
            gust = is_inside.select(blend(&values, place - low), gust);
            rest &= !(is_inside.to_bits() | 1 << lane);
        }
        WideResult::along(boids.flatten(gust)).with_priority(priority::NOISE)
    }
}

/// A whole number of cells fits into a wrapped world, so that the field has no seam.
#[inline]
fn cell_count(period: f32, scale: f32) -> f32 {
    (period / scale).round().max(1.0)
}

/// An `offset` along an axis that wraps after `period`, in cells.
#[inline(always)]
fn around<L: Lanes>(offset: WideFloat<L>, period: f32, scale: WideFloat<L>) -> WideFloat<L> {
    offset / period * scale.map(|scale| cell_count(period, scale))
}

/// One cell of the lattice, at some time.
#[derive(Clone, Copy, PartialEq)]
struct LatticeCell {
    seed: u64,
    /// Its low corner.
    low: Vec3,
    /// The lattice repeats after so many cells on each axis.
    cells: Vec3,
    time: f64,
}

impl LatticeCell {
    /// The field at its eight corners. A thread goes back and forth between adjacent cells, so it keeps the last one
    /// of each parity.
    #[inline(never)]
    fn corner_values(self) -> [Vec3; 8] {
        type Known = Cell<Option<(LatticeCell, [Vec3; 8])>>;
        thread_local! {
            static KNOWN: [Known; 8] = const { [const { Cell::new(None) }; 8] };
        }
        let parity = (self.low.as_ivec3() & 1).dot(IVec3::new(1, 2, 4)) as usize;
        KNOWN.with(|known| match known[parity % 8].get() {
            Some((cell, values)) if cell == self => values,
            _ => {
                let values = draw_corners(self);
                known[parity % 8].set(Some((self, values)));
                values
            }
        })
    }
}

fn draw_corners(LatticeCell { seed, low, cells, time }: LatticeCell) -> [Vec3; 8] {
    let (low, cells) =
        (low.as_dvec3().extend(time.floor()), cells.as_dvec3().extend(f64::INFINITY));
    let keys: [[u64; 2]; 4] = std::array::from_fn(|axis| {
        [low[axis], low[axis] + 1.0].map(|corner| {
            let corner = if corner >= cells[axis] { corner - cells[axis] } else { corner };
            Random::keyed([seed, axis as u64, (corner as i64).cast_unsigned()]).bits()
        })
    });
    let value = |corner: usize| {
        let key = (0..4).fold(0, |key, axis| key ^ keys[axis][corner >> axis & 1]);
        let bits = Random::keyed([key]).bits();
        Vec3::from_array([0, 16, 32].map(|shift| f32::from((bits >> shift) as i16) / 32768.0))
    };
    let share = ease(WideFloat::<OneLane>::splat((time - low.w) as f32)).lane(0);
    std::array::from_fn(|corner| value(corner).lerp(value(corner + 8), share))
}

#[inline(always)]
fn ease<L: Lanes>(share: WideFloat<L>) -> WideFloat<L> {
    share * share * (3.0 - 2.0 * share)
}

/// The field at the places `within` a cell that has these `values` at its corners.
#[inline(always)]
fn blend<L: Lanes>(values: &[Vec3; 8], within: WideVec3<L>) -> WideVec3<L> {
    #[inline(always)]
    fn mix<L: Lanes>(
        a: impl Into<WideVec3<L>>,
        b: impl Into<WideVec3<L>>,
        share: WideFloat<L>,
    ) -> WideVec3<L> {
        a.into() * (1.0 - share) + b.into() * share
    }
    let (x, y, z) = (ease(within.x), ease(within.y), ease(within.z));
    let near = mix(mix(values[0], values[4], z), mix(values[2], values[6], z), y);
    let far = mix(mix(values[1], values[5], z), mix(values[3], values[7], z), y);
    mix(near, far, x)
}
