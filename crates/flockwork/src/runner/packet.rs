//! What a behavior is given for one packet of boids, and what it gives back.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::{BlockSearch, LaneLists, Pairs, Request};
use smallvec::SmallVec;

use crate::snapshot::{BoidState, LaneSettings, Snapshot};
use crate::steering::columns::Results;

/// What the passes want to know about the neighbors of one block.
pub(crate) type Requests<'a> = SmallVec<[Request<'a>; 12]>;

/// Nearby boids whose neighbors are searched for together.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub number: usize,
    pub boids: &'a [BoidState],
    /// The profile of all the boids, if they share one.
    pub only_profile: Option<usize>,
}

impl<'a> Block<'a> {
    pub fn new(snapshot: &'a Snapshot, number: usize) -> Self {
        let boids = &snapshot.boids[snapshot.index.block(number)];
        let first = boids[0].profile;
        let is_shared = boids.iter().fold(true, |same, boid| same & (boid.profile == first));
        Self { number, boids, only_profile: is_shared.then_some(first as usize) }
    }
}

/// As many boids of a block as a vector has lanes, or fewer at its end, with their neighbors found.
#[derive(Clone, Copy)]
pub(crate) struct Packet<'a> {
    pub world: &'a World,
    pub snapshot: &'a Snapshot,
    pub block: Block<'a>,
    /// The place of the first boid in the block.
    pub first: usize,
    pub boids: &'a [BoidState],
    pub settings: LaneSettings<'a>,
    pub requests: &'a [Request<'a>],
    pub search: &'a BlockSearch,
}

impl Packet<'_> {
    /// Which of the requests with these `numbers` the boid in `lane` has made, if any.
    #[inline]
    pub fn request_of(&self, lane: usize, mut numbers: Range<usize>) -> Option<usize> {
        numbers.find(|&number| self.requests[number].members().contains(self.first + lane))
    }
}

/// What the rules of one packet produce.
#[derive(Default)]
pub(crate) struct Output {
    pub results: Results,
    pub lists: SortedPairs,
    /// How many pairs the behaviors were run on, counting every lane with the rule.
    pub pairs: u64,
}

impl Output {
    /// Forgets the last packet.
    pub fn clear(&mut self) {
        self.results.clear();
        self.lists.request = None;
    }
}

/// A list of neighbors for each lane, which is kept for as long as the same request is wanted.
#[derive(Default)]
pub(crate) struct SortedPairs {
    lists: LaneLists,
    request: Option<usize>,
}

impl SortedPairs {
    #[inline]
    pub fn of<'a>(&mut self, packet: &Packet<'a>, request: usize) -> (&LaneLists, Pairs<'a>) {
        let pairs = packet.search.pairs(request);
        if self.request.replace(request) != Some(request) {
            self.lists.fill(pairs, packet.snapshot.context.level);
        }
        (&self.lists, pairs)
    }
}
