//! A mesh whose vertices move from frame to frame.

use std::collections::HashSet;

use flockwork_core::{SettingError, check};
use glam::Vec3;

use super::doubled::{Triangle, key};
use super::shells;

#[derive(Debug)]
pub(super) struct Sequence {
    /// The vertices of each frame. There is at least one.
    frames: Vec<Vec<Vec3>>,
    /// The triangles that have a solid inside in the first frame, and the others.
    parts: [Vec<[u32; 3]>; 2],
    frames_per_second: f32,
}

impl Sequence {
    pub fn new(
        frames: Vec<Vec<Vec3>>,
        triangles: &[[u32; 3]],
        fps: f32,
    ) -> Result<Self, SettingError> {
        check::positive("fps", fps)?;
        let first =
            frames.first().ok_or_else(|| SettingError::new("frames", "must hold at least one"))?;
        if frames.iter().any(|frame| frame.len() != first.len()) {
            return Err(SettingError::new("frames", "must all have the same number of vertices"));
        }
        check::vectors("vertices", frames.iter().flatten())?;
        let corners = check::triangles(first, triangles)?;
        let [closed, _] = shells::closed_and_open(&corners);
        let mut closed = HashSet::<_>::from_iter(closed.iter().map(|it| it.map(key)));
        let mut parts = [Vec::new(), Vec::new()];
        for (triangle, corners) in triangles.iter().zip(corners) {
            parts[usize::from(!closed.remove(&corners.map(key)))].push(*triangle);
        }
        // A solid that was closed only by turning faces around keeps its hard skin, and has no inside.
        let parts = if closed.is_empty() { parts } else { [Vec::new(), triangles.into()] };
        Ok(Self { frames, parts, frames_per_second: fps })
    }

    /// How many frames lie before `time`. A loop leads from the last frame back to the first in the time of one more.
    pub fn frame_at(&self, time: f64, is_looped: bool) -> f64 {
        let (frame, count) = (time * f64::from(self.frames_per_second), self.frames.len() as f64);
        if is_looped { frame % count } else { frame.min(count - 1.0) }
    }

    /// The triangles of both parts at some `frame`, which need not be whole.
    pub fn triangles_at(&self, frame: f64) -> [Vec<Triangle>; 2] {
        let [from, to] = [0, 1].map(|on| &self.frames[(frame as usize + on) % self.frames.len()]);
        let share = (frame - libm::floor(frame)) as f32;
        let vertex = |it: u32| from[it as usize] + (to[it as usize] - from[it as usize]) * share;
        self.parts.each_ref().map(|part| part.iter().map(|it| it.map(vertex)).collect())
    }
}
