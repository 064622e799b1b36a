//! The results of a block, laid out so that the blend can work on many boids at once.

use flockwork_spatial::BLOCK;
use glam::Vec3;

use super::VelocityResult;

/// One vector for each of `N` boids.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<const N: usize>([[f32; N]; 3]);

impl<const N: usize> Vectors<N> {
    pub const ZERO: Self = Self([[0.0; N]; 3]);

    #[inline(always)]
    pub fn get(&self, boid: usize) -> Vec3 {
        Vec3::new(self.0[0][boid], self.0[1][boid], self.0[2][boid])
    }

    #[inline(always)]
    pub fn set(&mut self, boid: usize, vector: Vec3) {
        (self.0[0][boid], self.0[1][boid], self.0[2][boid]) = vector.into();
    }
}

/// One rule's result for each of `N` boids.
#[derive(Clone)]
pub(crate) struct Column<const N: usize> {
    pub directions: Vectors<N>,
    pub direction_desires: [f32; N],
    pub speeds: [f32; N],
    pub speed_desires: [f32; N],
    /// [`ABSENT`](Self::ABSENT) for a boid without the rule, whose other values are left over.
    pub priorities: [i32; N],
}

impl<const N: usize> Column<N> {
    pub const ABSENT: i32 = -1;
    pub const EMPTY: Self = Self {
        directions: Vectors::ZERO,
        direction_desires: [0.0; N],
        speeds: [0.0; N],
        speed_desires: [0.0; N],
        priorities: [Self::ABSENT; N],
    };

    #[inline(always)]
    pub fn set(&mut self, boid: usize, result: VelocityResult) {
        self.directions.set(boid, result.direction);
        self.direction_desires[boid] = result.direction_desire;
        self.speeds[boid] = result.speed;
        self.speed_desires[boid] = result.speed_desire;
        self.priorities[boid] = result.priority.into();
    }

    #[inline]
    pub fn get(&self, boid: usize) -> Option<VelocityResult> {
        Some(VelocityResult {
            direction: self.directions.get(boid),
            direction_desire: self.direction_desires[boid],
            speed: self.speeds[boid],
            speed_desire: self.speed_desires[boid],
            priority: self.priorities[boid].try_into().ok()?,
        })
    }
}

/// A column for each rule that any boid of the block has.
#[derive(Default)]
pub(crate) struct Results {
    columns: Vec<Column<BLOCK>>,
    used: usize,
}

impl Results {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    #[inline(always)]
    pub fn next_column(&mut self) -> &mut Column<BLOCK> {
        if self.columns.len() == self.used {
            self.columns.push(Column::EMPTY);
        }
        let column = &mut self.columns[self.used];
        column.priorities = Column::EMPTY.priorities;
        self.used += 1;
        column
    }

    #[inline(always)]
    pub fn columns(&self) -> &[Column<BLOCK>] {
        &self.columns[..self.used]
    }
}
