//! An orthographic camera that keeps the action in the picture.

use flockwork::Space;
use glam::{Mat3, Vec2, Vec3};

use crate::Sample;

pub(super) struct Camera {
    size: Vec2,
    /// From the world to right, up and toward the viewer.
    rotation: Mat3,
    /// The corners of what is shown, after the rotation.
    view: Option<(Vec3, Vec3)>,
    /// Pixels per world unit.
    pub scale: f32,
}

impl Camera {
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size: Vec2::from_array(size.map(|side| side as f32)),
            rotation: Mat3::IDENTITY,
            view: None,
            scale: 1.0,
        }
    }

    /// Frames the bounds or, in an open world, eases toward the boids.
    pub fn follow(&mut self, sample: &Sample) {
        const MARGIN: f32 = 1.08;
        const EASING: f32 = 0.2;
        self.rotation = rotation(sample.settings.space);
        let wanted = match sample.settings.bounds.corners() {
            Some((min, max)) => self.span(box_corners(min, max).into_iter(), 0),
            None => self.span_of_boids(sample),
        };
        let (min, max) = match self.view {
            Some((min, max)) => (min.lerp(wanted.0, EASING), max.lerp(wanted.1, EASING)),
            None => wanted,
        };
        self.view = Some((min, max));
        self.scale =
            (self.size / ((max - min).truncate() * MARGIN).max(Vec2::splat(1e-9))).min_element();
    }

    /// Leaves out a few stragglers, so that they do not shrink the rest to a dot.
    fn span_of_boids(&self, sample: &Sample) -> (Vec3, Vec3) {
        let (min, max) =
            self.span(sample.boids.iter().map(|boid| boid.position), sample.boids.len() / 200);
        let landmarks =
            sample.scenery.landmarks(sample.settings.space).map(|point| self.rotation * point);
        let (min, max) =
            landmarks.fold((min, max), |(min, max), point| (min.min(point), max.max(point)));
        let padding = (max - min) * 0.05 + sample.range() / 2.0;
        (min - padding, max + padding)
    }

    /// The box around `points` as the camera sees them, without the `spared` outermost on each side.
    fn span(&self, points: impl Iterator<Item = Vec3>, spared: usize) -> (Vec3, Vec3) {
        let mut points: Vec<Vec3> = points.map(|point| self.rotation * point).collect();
        let Some(last) = points.len().checked_sub(1 + spared) else {
            return (Vec3::NEG_ONE, Vec3::ONE);
        };
        let mut corner = |rank: usize| {
            Vec3::from_array([0, 1, 2].map(|axis| {
                points.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
            }))
        };
        (corner(spared), corner(last))
    }

    /// The pixel of a point.
    pub fn project(&self, point: Vec3) -> Vec2 {
        let (min, max) = self.view.unwrap_or_default();
        self.size / 2.0
            + ((self.rotation * point) - min.midpoint(max)).truncate()
                * Vec2::new(self.scale, -self.scale)
    }

    /// A direction as it appears, shorter the more it points at the viewer.
    pub fn turn(&self, direction: Vec3) -> Vec2 {
        (self.rotation * direction).truncate() * Vec2::new(1.0, -1.0)
    }

    /// From 0 at the back of a 3D view to 1 at its front.
    pub fn nearness(&self, point: Vec3) -> f32 {
        let (min, max) = self.view.unwrap_or_default();
        (((self.rotation * point).z - min.z) / (max.z - min.z)).clamp(0.0, 1.0)
    }

    /// How far toward the viewer a point lies.
    pub fn depth(&self, point: Vec3) -> f32 {
        (self.rotation * point).z
    }

    /// The width of the view, in world units.
    pub fn width(&self) -> f32 {
        self.size.max_element() / self.scale
    }

    /// The smaller side, in pixels.
    pub fn short_side(&self) -> f32 {
        self.size.min_element()
    }
}

fn rotation(space: Space) -> Mat3 {
    let (toward_viewer, up) = match space {
        Space::Xy => (Vec3::Z, Vec3::Y),
        Space::Xz => (Vec3::Y, Vec3::NEG_Z),
        _ => (Vec3::new(0.45, 0.65, 1.0).normalize(), Vec3::Y),
    };
    let right = up.cross(toward_viewer).normalize();
    Mat3::from_cols(right, toward_viewer.cross(right), toward_viewer).transpose()
}

/// Corner `i` has the highest coordinate on each axis whose bit is set in `i`.
pub(super) fn box_corners(min: Vec3, max: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|corner| {
        Vec3::select(glam::BVec3::from_array([1, 2, 4].map(|bit| corner & bit != 0)), max, min)
    })
}
