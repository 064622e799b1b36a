//! Processes that run one scenario together.
//!
//! Each process has all the settings and some of the boids, and runs the same code. A call that
//! needs all the boids is *collective*: every process must make it, in the same order.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use bevy_ecs::world::World;
use flockwork_loader::front_end::{Peers, Share};
use flockwork_loader::{Error, FlockInfo};
use glam::Vec3;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The transport that joins the processes of a [`Team`], and moves boids between them. All methods
/// but `rank` and `size` are collective.
pub trait Teamwork: Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn size(&self) -> usize;

    /// Sends each process its message, and returns the one from each.
    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>>;

    /// Moves each boid to the process whose region it is in.
    ///
    /// # Errors
    /// If a boid's state cannot be carried over.
    fn regroup(&self, world: &mut World) -> Result<(), Error>;

    /// Runs `tick` while `world` also holds a halo: copies of the other processes' boids that its
    /// own boids can see.
    fn with_halo(&self, world: &mut World, flocks: &[FlockInfo], tick: &mut dyn FnMut(&mut World));
}

/// The processes that share a [`Simulation`](crate::Simulation). The default is this one alone.
///
/// In a team, each process must make the same calls on its simulation, its samples and its writers.
/// Rank 0 writes the files, and the others write to [`OutputFile::sink`](crate::OutputFile::sink).
#[derive(Clone, Default)]
pub struct Team(Option<Arc<dyn Teamwork>>);

impl Team {
    /// Makes a team of the processes that `teamwork` joins.
    pub fn new(teamwork: Arc<dyn Teamwork>) -> Self {
        Self(Some(teamwork).filter(|teamwork| teamwork.size() > 1))
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |teamwork| teamwork.rank())
    }

    /// The number of processes.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(1, |teamwork| teamwork.size())
    }

    /// Returns the `value` of each process, by rank. This call is collective.
    ///
    /// # Panics
    /// If the processes are not all in this call with the same type.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        let Some(teamwork) = &self.0 else { return vec![value] };
        teamwork.exchange(vec![encode(&value); teamwork.size()]).into_iter().map(decode).collect()
    }

    /// Checks that all processes have the same `facts`, which an error describes as `what`. This
    /// call is collective.
    ///
    /// # Errors
    /// If two processes differ.
    pub fn agree(&self, what: &str, facts: impl Hash) -> Result<(), Error> {
        let mut hasher = DefaultHasher::new();
        facts.hash(&mut hasher);
        match self.gather(hasher.finish()).array_windows().position(|[one, next]| one != next) {
            Some(rank) => {
                Err(Error::input(format_args!("ranks {rank} and {} differ in {what}", rank + 1)))
            }
            None => Ok(()),
        }
    }

    /// Sends each process its entry of `values`, and returns the entry from each. This call is
    /// collective.
    pub(crate) fn exchange<T: Serialize + DeserializeOwned>(&self, values: Vec<T>) -> Vec<T> {
        let Some(teamwork) = &self.0 else { return values };
        teamwork.exchange(values.iter().map(encode).collect()).into_iter().map(decode).collect()
    }

    /// Gives rank 0 the `value` of each process, and the other ranks nothing. This call is
    /// collective.
    pub(crate) fn collect<T: Serialize + DeserializeOwned>(&self, value: T) -> Vec<T> {
        let mut values: Vec<Option<T>> = vec![Some(value)];
        values.resize_with(self.size(), || None);
        self.exchange(values).into_iter().flatten().collect()
    }

    /// Adds up the `count` of each process. This call is collective.
    pub(crate) fn sum(&self, count: usize) -> u64 {
        self.gather(count as u64).into_iter().sum()
    }

    pub(crate) fn is_split(&self) -> bool {
        self.0.is_some()
    }

    /// The share of the boids that this process spawns.
    pub(crate) fn share(&self) -> Share {
        Share::new(self.rank(), self.size(), |feature| {
            Error::input(format_args!("{feature} cannot be split across ranks"))
                .with_help("run it in one process")
        })
    }

    /// Moves each boid to the process whose region it is in. This call is collective.
    pub(crate) fn regroup(&self, world: &mut World) -> Result<(), Error> {
        self.0.as_ref().map_or(Ok(()), |teamwork| teamwork.regroup(world))
    }

    /// Runs one tick, in which boids see their neighbors in other processes. It is collective.
    pub(crate) fn step(&self, world: &mut World, flocks: &[FlockInfo], dt: Duration) {
        match &self.0 {
            Some(teamwork) => {
                teamwork.with_halo(world, flocks, &mut |world| flockwork::step(world, dt))
            }
            None => flockwork::step(world, dt),
        }
    }
}

impl Peers for Team {
    fn all_positions(&self, own: Vec<Vec3>) -> Vec<Vec3> {
        self.gather(own).concat()
    }

    fn total(&self, own: usize) -> u64 {
        self.sum(own)
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain data can be written to memory");
    bytes
}

fn decode<T: DeserializeOwned>(bytes: Vec<u8>) -> T {
    ciborium::from_reader(&bytes[..]).expect("all processes are in the same call")
}

impl fmt::Debug for Team {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "rank {} of {}", self.rank(), self.size())
    }
}
