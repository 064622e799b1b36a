//! The results of a packet, as they wait in memory for the blend.

use flockwork_spatial::{LaneArray, Lanes, MOST_LANES, WideBool, WideFloat};

use super::VelocityResult;
use super::wide_result::WideResult;
use crate::snapshot::LaneVectors;

/// One rule's result for each lane.
#[derive(Clone, Default)]
pub struct Wishes {
    directions: LaneVectors,
    direction_desires: LaneArray,
    speeds: LaneArray,
    speed_desires: LaneArray,
    /// It is [`ABSENT`] for a boid without the rule, whose other values are left over.
    priorities: LaneArray,
}

/// The priority of no result.
pub(super) const ABSENT: f32 = -1.0;

impl Wishes {
    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, result: VelocityResult) {
        self.directions.set(lane, result.direction);
        self.direction_desires.0[lane] = result.direction_desire;
        self.speeds.0[lane] = result.speed;
        self.speed_desires.0[lane] = result.speed_desire;
        self.priorities.0[lane] = result.priority.into();
    }

    #[inline]
    pub(crate) fn get(&self, lane: usize) -> Option<VelocityResult> {
        (self.priorities.0[lane] != ABSENT).then(|| VelocityResult {
            direction: self.directions.get(lane),
            direction_desire: self.direction_desires.0[lane],
            speed: self.speeds.0[lane],
            speed_desire: self.speed_desires.0[lane],
            priority: self.priorities.0[lane] as u8,
        })
    }

    #[inline(always)]
    pub(crate) fn load<L: Lanes>(&self) -> WideResult<L> {
        WideResult {
            direction: self.directions.load(),
            direction_desire: WideFloat::load(&self.direction_desires.0),
            speed: WideFloat::load(&self.speeds.0),
            speed_desire: WideFloat::load(&self.speed_desires.0),
            priority: WideFloat::load(&self.priorities.0),
        }
    }

    /// Overwrites the results in `lanes`.
    #[inline(always)]
    pub(crate) fn store<L: Lanes>(&mut self, lanes: WideBool<L>, result: WideResult<L>) {
        let absent = WideFloat::splat(ABSENT);
        // Masked stores are slow on some processors, and most columns are stored to only once.
        let result = match WideFloat::load(&self.priorities.0).cmpgt(absent).any() {
            true => lanes.select(result, self.load()),
            false => WideResult { priority: lanes.select(result.priority, absent), ..result },
        };
        self.directions.store(result.direction);
        result.direction_desire.store(&mut self.direction_desires.0);
        result.speed.store(&mut self.speeds.0);
        result.speed_desire.store(&mut self.speed_desires.0);
        result.priority.store(&mut self.priorities.0);
    }
}

/// A column for each pass in which any boid of the packet has a rule.
#[derive(Default)]
pub(crate) struct Results {
    columns: Vec<Wishes>,
    used: usize,
}

impl Results {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    #[inline]
    pub fn next_column(&mut self) -> &mut Wishes {
        if self.columns.len() == self.used {
            self.columns.push(Wishes::default());
        }
        let column = &mut self.columns[self.used];
        column.priorities.0 = [ABSENT; MOST_LANES];
        self.used += 1;
        column
    }

    #[inline(always)]
    pub fn columns(&self) -> &[Wishes] {
        &self.columns[..self.used]
    }
}
