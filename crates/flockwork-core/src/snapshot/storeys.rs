//! Which grounded boids are on different floors of one place, such as on a bridge and under it.

use flockwork_spatial::MOST_LANES;

/// A grounded boid's height, and the heights between which other grounded boids count as being on its floor.
#[derive(Clone, Copy, Debug)]
pub struct Storey {
    /// The height of its lowest point.
    pub foot: f32,
    /// The lowest height that is on its floor.
    pub low: f32,
    /// The highest.
    pub high: f32,
}

impl Storey {
    /// That of a boid that is not grounded. No comparison with it holds, so it hides nobody and is never hidden.
    pub const NONE: Self = Self { foot: f32::NAN, low: f32::NAN, high: f32::NAN };

    /// Whether there is another floor over or under the grounded boid.
    pub fn is_stacked(&self) -> bool {
        self.low.is_finite() || self.high.is_finite()
    }
}

/// The storeys of the boids of a packet.
pub(crate) struct PacketStoreys([[f32; MOST_LANES]; 3]);

impl PacketStoreys {
    pub fn new(storeys: &[Storey]) -> Self {
        let column = |part: fn(&Storey) -> f32| {
            std::array::from_fn(|lane| storeys.get(lane).map_or(f32::NAN, part))
        };
        Self([column(|it| it.foot), column(|it| it.low), column(|it| it.high)])
    }

    /// A bit for each lane that is on another floor than `other`.
    #[inline(always)]
    pub fn apart_from(&self, other: &Storey) -> u32 {
        let [feet, lows, highs] = &self.0;
        (0..MOST_LANES).fold(0, |bits, lane| {
            let is_outside = (other.foot < lows[lane]) | (other.foot > highs[lane]);
            let is_apart = is_outside | (feet[lane] < other.low) | (feet[lane] > other.high);
            bits | u32::from(is_apart) << lane
        })
    }
}
