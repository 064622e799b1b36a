//! Where a picture is taken from.

use std::str::FromStr;

use flockwork::Space;
use flockwork_loader::Error;
use flockwork_loader::front_end::excerpt;
use glam::{Mat3, Vec3};

/// The direction from which a picture is taken. It parses from `top`, `front`, `side`, or two
/// angles in degrees such as `30,20`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    toward_viewer: Vec3,
    right: Vec3,
}

impl View {
    /// Makes a view from `azimuth` radians around Y, starting at +Z and turning toward +X, and from
    /// `elevation` radians above the ground.
    pub fn new(azimuth: f32, elevation: f32) -> Self {
        let ((east, south), (up, level)) = (libm::sincosf(azimuth), libm::sincosf(elevation));
        Self {
            toward_viewer: Vec3::new(east * level, up, south * level),
            right: Vec3::new(south, 0.0, -east),
        }
    }

    fn in_degrees(azimuth: f32, elevation: f32) -> Self {
        Self::new(azimuth.to_radians(), elevation.to_radians())
    }

    /// Returns the default view, which shows a plane face on, and a 3D world from the front, right
    /// and above.
    pub(super) fn best_for(space: Space) -> Self {
        match space {
            Space::Xy => Self::in_degrees(0.0, 0.0),
            Space::Xz => Self::in_degrees(0.0, 90.0),
            _ => Self::in_degrees(24.0, 31.0),
        }
    }

    /// Returns the rotation from world axes to view axes, which point right, up and toward the
    /// viewer.
    pub(super) fn rotation(self) -> Mat3 {
        let Self { toward_viewer, right } = self;
        Mat3::from_cols(right, toward_viewer.cross(right), toward_viewer).transpose()
    }
}

impl FromStr for View {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let angle = |text: &str| text.trim().parse().ok().filter(|angle: &f32| angle.is_finite());
        let angles = match &text.to_ascii_lowercase()[..] {
            "front" => Some((0.0, 0.0)),
            "side" => Some((90.0, 0.0)),
            "top" => Some((0.0, 90.0)),
            _ => text.split_once(',').and_then(|(around, up)| angle(around).zip(angle(up))),
        };
        angles.map(|(azimuth, elevation)| Self::in_degrees(azimuth, elevation)).ok_or_else(|| {
            Error::input(format_args!(
                "`{}` is not `top`, `front`, `side` or two angles, such as 30,20",
                excerpt(text)
            ))
        })
    }
}
