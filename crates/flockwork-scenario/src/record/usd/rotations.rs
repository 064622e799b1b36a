//! Keeps each boid's quaternion from changing sign between samples, which may be many ticks apart.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use glam::Quat;

use crate::output::OutputFile;

/// The rotations of the previous sample and of this one, in id order. They are kept on the disk,
/// since the process that writes may have room for only a part of the boids.
pub(super) struct Rotations {
    last: BufReader<File>,
    /// The rotation last read from the previous sample, and how many are left to read.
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

    /// Of the two quaternions that stand for `rotation`, returns the one nearer to the boid's in
    /// the previous sample. Within a sample, it must be called with rising ids.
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

    /// Ends this sample, which becomes the previous one.
    pub fn end_sample(&mut self) -> io::Result<()> {
        self.present.rewind()?;
        self.last.rewind()?;
        std::mem::swap(self.present.get_mut(), self.last.get_mut());
        self.ahead = (None, std::mem::take(&mut self.count));
        Ok(())
    }
}
