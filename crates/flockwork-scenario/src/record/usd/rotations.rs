//! Keeps each boid's quaternion from changing sign between samples, which may be many ticks apart.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use glam::Quat;

use crate::output::OutputFile;

/// The rotations of the last sample and of this one, by id. They lie on the disk, since the process
/// that writes may have room for only a part of the boids.
pub(super) struct Rotations {
    last: BufReader<File>,
    /// The next of the last sample's, and how many come after it.
    ahead: (Option<(u64, Quat)>, u64),
    present: BufWriter<File>,
    count: u64,
}

impl Rotations {
    pub fn new(beside: &OutputFile) -> io::Result<Self> {
        let (last, present) =
            (BufReader::new(beside.scratch()?), BufWriter::new(beside.scratch()?));
        Ok(Self { last, ahead: (None, 0), present, count: 0 })
    }

    /// Of the two quaternions for `rotation`, the one near the last sample's. Ids must rise.
    pub fn follow(&mut self, id: u64, rotation: Quat) -> io::Result<Quat> {
        while self.ahead.1 > 0 && self.ahead.0.is_none_or(|(next, _)| next < id) {
            let (mut id, mut parts) = ([0; 8], [[0; 4]; 4]);
            self.last.read_exact(&mut id)?;
            self.last.read_exact(parts.as_flattened_mut())?;
            self.ahead = (
                Some((u64::from_ne_bytes(id), Quat::from_array(parts.map(f32::from_ne_bytes)))),
                self.ahead.1 - 1,
            );
        }
        let flips =
            self.ahead.0.is_some_and(|(next, before)| next == id && before.dot(rotation) < 0.0);
        let rotation = if flips { -rotation } else { rotation };
        self.present.write_all(&id.to_ne_bytes())?;
        self.present.write_all(rotation.to_array().map(f32::to_ne_bytes).as_flattened())?;
        self.count += 1;
        Ok(rotation)
    }

    /// Makes this sample the last.
    pub fn turn_over(&mut self) -> io::Result<()> {
        self.present.rewind()?;
        self.last.rewind()?;
        std::mem::swap(self.present.get_mut(), self.last.get_mut());
        self.ahead = (None, std::mem::take(&mut self.count));
        Ok(())
    }
}
