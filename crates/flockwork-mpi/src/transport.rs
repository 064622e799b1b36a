//! The one collective operation that all others are made of.
//!
//! Since there is only one such operation, a rank that fails can report that in its next exchange,
//! and the other ranks hear it in theirs, whatever they were doing. They then unwind, which removes
//! their unfinished files.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;
use flockwork_loader::Error;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;

/// MPI counts the bytes of a message in 31 bits.
const LONGEST_MESSAGE: usize = 1 << 30;

/// These codes are sent in place of a message's length, by a rank that has stopped.
const FAILURE: i64 = -1;
const BAD_INPUT: i64 = -2;
const FINISHED: i64 = -3;

pub struct Transport {
    pub rank: usize,
    pub size: usize,
    sent: AtomicU64,
}

/// The lowest rank that has failed.
#[derive(Clone, Copy)]
pub struct Stopped {
    pub rank: usize,
    pub is_bad_input: bool,
}

impl Transport {
    pub fn new() -> Self {
        let all = SimpleCommunicator::world();
        Self { rank: all.rank() as usize, size: all.size() as usize, sent: 0.into() }
    }

    pub fn bytes_sent(&self) -> u64 {
        self.sent.load(Ordering::Relaxed)
    }

    /// Sends each rank its message, and returns the one from each.
    pub fn exchange(&self, mut outgoing: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        let own = std::mem::take(&mut outgoing[self.rank]);
        let lengths: Vec<i64> = outgoing.iter().map(|message| message.len() as i64).collect();
        self.sent.fetch_add(
            lengths.iter().sum::<i64>() as u64 + 8 * (self.size as u64 - 1),
            Ordering::Relaxed,
        );
        let lengths = self
            .announce(&lengths)
            .unwrap_or_else(|stopped| std::panic::resume_unwind(Box::new(stopped)));
        assert!(!lengths.contains(&FINISHED), "a rank has finished while others go on");

        let mut incoming: Vec<Vec<u8>> =
            lengths.iter().map(|&length| vec![0; length as usize]).collect();
        let all = SimpleCommunicator::world();
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (message, rank) in incoming.iter_mut().zip(0..) {
                let parts = message.chunks_mut(LONGEST_MESSAGE);
                requests.extend(
                    parts.map(|part| all.process_at_rank(rank).immediate_receive_into(scope, part)),
                );
            }
            for (message, rank) in outgoing.iter().zip(0..) {
                let parts = message.chunks(LONGEST_MESSAGE);
                requests.extend(
                    parts.map(|part| all.process_at_rank(rank).immediate_send(scope, part)),
                );
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
        incoming[self.rank] = own;
        incoming
    }

    /// Works like [`exchange`](Self::exchange), for lists of plain data.
    pub fn exchange_lists<T: Pod>(&self, lists: &[Vec<T>]) -> Vec<Vec<T>> {
        let messages =
            self.exchange(lists.iter().map(|list| bytemuck::cast_slice(list).to_vec()).collect());
        messages
            .iter()
            .map(|bytes| {
                bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
            })
            .collect()
    }

    /// Returns the `list` of each rank.
    pub fn gather<T: Pod>(&self, list: Vec<T>) -> Vec<Vec<T>> {
        self.exchange_lists(&vec![list; self.size])
    }

    /// Does this rank's last exchange, and returns the lowest rank that has failed, if any has.
    pub fn finish(&self, error: Option<&Error>) -> Option<Stopped> {
        let word =
            error.map_or(FINISHED, |error| if error.is_bad_input() { BAD_INPUT } else { FAILURE });
        self.announce(&vec![word; self.size]).err()
    }

    fn announce(&self, words: &[i64]) -> Result<Vec<i64>, Stopped> {
        let mut heard = vec![0; self.size];
        SimpleCommunicator::world().all_to_all_into(words, &mut heard[..]);
        match heard.iter().position(|word| [FAILURE, BAD_INPUT].contains(word)) {
            Some(rank) => Err(Stopped { rank, is_bad_input: heard[rank] == BAD_INPUT }),
            None => Ok(heard),
        }
    }

    pub fn abort(&self) -> ! {
        SimpleCommunicator::world().abort(1)
    }
}
