//! What a behavior is given for one block of boids, and what it gives back.

use bevy_ecs::prelude::*;
use flockwork_spatial::{BLOCK, BlockSearch, Members};
use smallvec::SmallVec;

use crate::BoidSettings;
use crate::snapshot::{BoidState, Snapshot};
use crate::steering::BoidView;
use crate::steering::columns::Results;

/// The boids of a block that share a profile. Settings are looked up once for each such cohort.
#[derive(Default)]
pub(crate) struct Cohorts {
    pub members: SmallVec<[Members; BLOCK]>,
    pub profiles: SmallVec<[u32; BLOCK]>,
}

impl Cohorts {
    #[inline(always)]
    pub fn sort(&mut self, boids: &[BoidState]) {
        let mut profiles = [0; BLOCK];
        profiles.iter_mut().zip(boids).for_each(|(profile, boid)| *profile = boid.profile);
        self.members.clear();
        self.profiles.clear();
        let mut rest = Members::all(boids.len());
        while let Some(first) = rest.clone().next() {
            let members = rest.such_that(|member| profiles[member] == profiles[first]);
            rest = rest.without(members);
            self.members.push(members);
            self.profiles.push(profiles[first]);
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, Members)> {
        self.profiles
            .iter()
            .zip(&self.members)
            .map(|(&profile, &members)| (profile as usize, members))
    }
}

/// One block of boids, with its neighbors found.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub world: &'a World,
    pub snapshot: &'a Snapshot,
    pub number: usize,
    pub boids: &'a [BoidState],
    pub cohorts: &'a Cohorts,
    pub search: &'a BlockSearch,
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn view(
        &self,
        member: usize,
        settings: &'a BoidSettings,
        range: f32,
        stream: u64,
    ) -> BoidView<'a> {
        BoidView {
            state: &self.boids[member],
            settings,
            context: &self.snapshot.context,
            world: self.world,
            range,
            stream,
        }
    }
}

/// What the rules of one block produce.
#[derive(Default)]
pub(crate) struct Output {
    pub results: Results,
    pub longest_lists: [u32; BLOCK],
    pub pairs: u64,
}
