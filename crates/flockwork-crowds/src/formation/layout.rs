//! Where the places of a formation lie, in the frame of its target.

use std::f64::consts::TAU;

use flockwork_core::plane::{from_plane, plane_of};
use flockwork_core::{Random, Space};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::surface::Surface;

/// The shapes of a [`Formation`](super::Formation) that have a name. All are level, and leave the place of
/// the target itself free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FormationShape {
    /// Abreast, to both sides of the target.
    Line,
    /// In single file behind the target.
    Column,
    /// A V with the target at its tip.
    Wedge,
    /// Ranks and files behind the target.
    #[default]
    Grid,
    /// A circle around the target.
    Ring,
}

/// What the places are taken from.
#[derive(Clone, Copy)]
pub(super) enum Arrangement<'a> {
    Named(FormationShape),
    Points(&'a [Vec3]),
    Surface(&'a Surface),
}

impl Arrangement<'_> {
    /// A number that is the same for equal arrangements.
    pub fn fingerprint(self) -> u64 {
        match self {
            Self::Named(shape) => shape as u64 + 1,
            Self::Points(points) => {
                Random::keyed(points.iter().flat_map(Vec3::to_array).map(|it| it.to_bits().into()))
                    .bits()
            }
            Self::Surface(surface) => surface.fingerprint(),
        }
    }

    /// The number that decides where all the places lie: the files of a grid, or the members of a ring. A
    /// grid keeps the `last` one until it gets twice as deep as wide, or twice as wide as deep.
    pub fn size(self, members: usize, columns: Option<u32>, last: Option<u32>) -> u32 {
        match self {
            Self::Named(FormationShape::Grid) => {
                let fits = |&files: &u32| {
                    (members / 2..=2 * members)
                        .contains(&(files as usize).saturating_mul(files as usize))
                };
                columns.or(last.filter(fits)).unwrap_or((members - 1).isqrt() as u32 + 1).max(1)
            }
            Self::Named(FormationShape::Ring) => members as u32,
            Self::Points(points) => columns.unwrap_or(points.len().isqrt() as u32 + 1),
            Self::Named(_) | Self::Surface(_) => 0,
        }
    }

    /// At least as many places as there are `members`. But for those of a ring, the first ones stay where
    /// they are however many follow.
    pub fn places(
        self,
        (members, size): (usize, u32),
        (spacing, scale): (f32, f32),
        space: Space,
    ) -> Vec<Vec3> {
        let in_frame = |place| from_plane(plane_of(space), place);
        let named = |shape, count: usize| {
            (0..count as u32).map(move |number| in_frame(place(shape, number, size) * spacing))
        };
        match self {
            Self::Named(shape) => named(shape, members).map(|it| it * scale).collect(),
            Self::Surface(surface) => {
                surface.places(space, members).into_iter().map(|it| it * scale).collect()
            }
            Self::Points(points) => {
                let given = points.iter().map(|&point| space.flatten(point) * scale);
                let rear = Vec3::X * given.clone().map(|it| it.x).fold(0.0, f32::min);
                let more = named(FormationShape::Grid, members.saturating_sub(points.len()));
                given.chain(more.map(|it| it + rear)).collect()
            }
        }
    }
}

/// How many spacings a place lies ahead of the target, and to its side.
fn place(shape: FormationShape, number: u32, size: u32) -> Vec2 {
    let side = |number: u32| if number.is_multiple_of(2) { 1.0 } else { -1.0 };
    let outward = (number / 2 + 1) as f32;
    match shape {
        FormationShape::Line => Vec2::new(0.0, side(number) * outward),
        FormationShape::Column => Vec2::new(-1.0 - number as f32, 0.0),
        FormationShape::Wedge => Vec2::new(-1.0, side(number)) * outward * 0.5_f32.sqrt(),
        FormationShape::Grid => {
            // A rank fills up from its middle.
            let (rank, file) = (number / size, number % size);
            let aside = if size.is_multiple_of(2) {
                (file / 2) as f32 + 0.5
            } else {
                file.div_ceil(2) as f32
            };
            Vec2::new(-1.0 - rank as f32, side(file) * aside)
        }
        FormationShape::Ring => {
            let (sin, cos) = libm::sincos(TAU * f64::from(number) / f64::from(size));
            let radius = 0.5 / libm::sin(TAU / 2.0 / f64::from(size.max(6)));
            Vec2::new((cos * radius) as f32, (sin * radius) as f32)
        }
    }
}
