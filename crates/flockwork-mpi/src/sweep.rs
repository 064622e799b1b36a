//! Handing a sweep's jobs to the ranks as they come free.
//!
//! Each worker thread asks rank 0 for a job with the outcome of its last one, until it is told that
//! there are no more. MPI is called on the main threads alone, which pass the messages on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use flockwork_loader::Error;
use flockwork_scenario::JobResult;
use flockwork_scenario::Sweep;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

use crate::cluster::Cluster;

/// This tag keeps a sweep's messages apart from those of the exchanges before and after it.
const TAG: i32 = 1;

/// How long a main thread sleeps between checks for a message. A blocking receive would spin, and
/// take up a core.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

/// A worker's number, and the outcome of its last job if it had one and was not stopped.
type Request = (usize, Option<Result<JobResult, String>>);

/// A worker's number, and its next job.
type Reply = (usize, Option<usize>);

impl Cluster {
    /// Does rank 0's `jobs` of `sweep` on the threads of every rank, until `stop` is raised on
    /// rank 0. There, `record` is given each result as it comes. Every rank must call it.
    ///
    /// # Errors
    /// On rank 0, if a job or `record` fails. The jobs under way elsewhere are finished first.
    pub fn sweep(
        &self,
        sweep: &Sweep,
        jobs: &[usize],
        stop: &AtomicBool,
        record: impl FnMut(JobResult) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (transport, threads) = (self.transport(), sweep.workers());
        let workers = transport.gather(vec![threads]).concat().into_iter().sum();
        // Only rank 0 heeds `stop`. A worker elsewhere that stopped by itself would go on asking
        // for jobs, and drop them.
        let stop = if transport.rank == 0 { stop } else { &AtomicBool::new(false) };
        let (asking, requests) = mpsc::channel();
        std::thread::scope(|scope| {
            let replies = (0..threads).map(|worker| {
                let ((reply, jobs), asking) = (mpsc::channel(), asking.clone());
                scope.spawn(move || work(sweep, worker, &asking, &jobs, stop));
                reply
            });
            let replies: Vec<Sender<Option<usize>>> = replies.collect();
            if transport.rank == 0 {
                return coordinate(jobs, workers, (&requests, &replies), stop, record);
            }
            relay(&requests, &replies);
            Ok(())
        })
    }
}

fn work(
    sweep: &Sweep,
    worker: usize,
    asking: &Sender<Request>,
    jobs: &Receiver<Option<usize>>,
    stop: &AtomicBool,
) {
    let mut outcome = None;
    while asking.send((worker, outcome.take())).is_ok()
        && let Ok(Some(job)) = jobs.recv()
    {
        // A panic is caught, since rank 0 would wait forever for a worker that had died.
        let attempt =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| sweep.perform(job, stop)));
        let attempt = attempt.unwrap_or_else(|_| Err(Error::failure("a run has panicked")));
        outcome = attempt.map_err(|error| error.to_string()).transpose();
    }
}

fn coordinate(
    jobs: &[usize],
    mut workers: usize,
    (requests, replies): (&Receiver<Request>, &[Sender<Option<usize>>]),
    stop: &AtomicBool,
    mut record: impl FnMut(JobResult) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut jobs, mut status) = (jobs.iter().copied(), Ok(()));
    while workers > 0 {
        let remote = receive()
            .map(|(rank, bytes)| (rank, serde_json::from_slice(&bytes).expect("a rank sent it")));
        let Some((rank, (worker, outcome))) =
            remote.or_else(|| Some((0, requests.recv_timeout(POLL_INTERVAL).ok()?)))
        else {
            continue;
        };
        let outcome: Option<Result<JobResult, String>> = outcome;
        status = status.and(
            outcome.map_or(Ok(()), |outcome| outcome.map_err(Error::failure).and_then(&mut record)),
        );
        stop.fetch_or(status.is_err(), Ordering::Relaxed);
        let job = jobs.next().filter(|_| !stop.load(Ordering::Relaxed));
        workers -= usize::from(job.is_none());
        match rank {
            0 => _ = replies[worker].send(job),
            _ => send(rank, serde_json::to_vec::<Reply>(&(worker, job))),
        }
    }
    status
}

/// Passes requests from this rank's workers to rank 0, and its replies back. Only one request is
/// under way at a time, so that neither side can block the other's send.
fn relay(requests: &Receiver<Request>, replies: &[Sender<Option<usize>>]) {
    let mut workers = replies.len();
    while workers > 0
        && let Ok(request) = requests.recv()
    {
        send(0, serde_json::to_vec(&request));
        let bytes = loop {
            match receive() {
                Some((_, bytes)) => break bytes,
                None => std::thread::sleep(POLL_INTERVAL),
            }
        };
        let (worker, job): Reply = serde_json::from_slice(&bytes).expect("rank 0 sent it");
        workers -= usize::from(job.is_none());
        let _ = replies[worker].send(job);
    }
}

fn send(rank: i32, message: serde_json::Result<Vec<u8>>) {
    let bytes = message.expect("plain data can be written to memory");
    SimpleCommunicator::world().process_at_rank(rank).send_with_tag(&bytes[..], TAG);
}

fn receive() -> Option<(i32, Vec<u8>)> {
    let probed = SimpleCommunicator::world().any_process().immediate_matched_probe_with_tag(TAG)?;
    let (bytes, status) = probed.matched_receive_vec();
    Some((status.source_rank(), bytes))
}
