//! Starting and ending an MPI job, and joining its ranks into a team.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy_ecs::world::World;
use flockwork_loader::{Error, FlockInfo};
use flockwork_scenario::{Team, Teamwork};

use crate::regions::Regions;
use crate::transport::{Stopped, Transport};
use crate::{halo, migration};

/// The ranks of the job, as one of them sees it. Use it only on the thread that [`run`] calls.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    transport: Transport,
    regions: Mutex<Regions>,
}

/// The work has failed on some rank, which has reported it.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    is_bad_input: bool,
}

impl Failure {
    /// See [`Error::is_bad_input`].
    pub fn is_bad_input(&self) -> bool {
        self.is_bad_input
    }
}

/// Starts MPI and calls `work`, as every rank must, once.
///
/// # Errors
/// If it fails on any rank, it is ended on all. Of those that fail at the same point, the lowest
/// calls `report`, and no rank returns before that is done.
pub fn run(
    work: impl FnOnce(&Cluster) -> Result<(), Error>,
    report: impl FnOnce(Error),
) -> Result<(), Failure> {
    let Some((_universe, _)) = mpi::initialize_with_threading(mpi::Threading::Funneled) else {
        report(Error::failure("MPI has been started already"));
        return Err(Failure { is_bad_input: false });
    };
    let cluster =
        Cluster(Arc::new(Shared { transport: Transport::new(), regions: Mutex::default() }));
    let transport = &cluster.0.transport;
    let (stopped, own) = match panic::catch_unwind(AssertUnwindSafe(|| work(&cluster))) {
        Ok(outcome) => (transport.finish(outcome.as_ref().err()), outcome.err()),
        Err(payload) => match payload.downcast::<Stopped>() {
            Ok(stopped) => (Some(*stopped), None),
            // The panic has been printed. The other ranks may be in any call, so aborting is the
            // only way to stop them.
            Err(_) => transport.abort(),
        },
    };
    let Some(Stopped { rank, is_bad_input }) = stopped else { return Ok(()) };
    if let Some(error) = own.filter(|_| rank == transport.rank) {
        report(error);
    }
    transport.finish(None);
    Err(Failure { is_bad_input })
}

impl Cluster {
    pub(crate) fn transport(&self) -> &Transport {
        &self.0.transport
    }

    /// Returns the team for the [`Options`](flockwork_scenario::Options) of a simulation that is
    /// split across the ranks. There can be one such simulation at a time.
    pub fn team(&self) -> Team {
        Team::new(self.0.clone())
    }

    /// How many bytes of a world this rank has sent to the others.
    pub fn bytes_sent(&self) -> u64 {
        self.0.transport.bytes_sent()
    }
}

impl Shared {
    fn regions(&self) -> MutexGuard<'_, Regions> {
        self.regions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Teamwork for Shared {
    fn rank(&self) -> usize {
        self.transport.rank
    }

    fn size(&self) -> usize {
        self.transport.size
    }

    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        self.transport.exchange(messages)
    }

    fn regroup(&self, world: &mut World) -> Result<(), Error> {
        let mut regions = self.regions();
        regions.balance(world, &self.transport);
        migration::migrate(world, &regions, &self.transport).map_err(Error::failure)
    }

    fn with_halo(&self, world: &mut World, flocks: &[FlockInfo], tick: &mut dyn FnMut(&mut World)) {
        let copies = halo::spawn(world, flocks, &self.transport);
        tick(world);
        for copy in copies.into_iter().rev() {
            world.despawn(copy);
        }
    }
}
