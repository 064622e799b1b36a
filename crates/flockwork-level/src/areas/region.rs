//! The form of an area.

use std::f32::consts::TAU;
use std::sync::Arc;

use flockwork_core::plane::{from_plane, plane_of, to_plane};
use flockwork_core::{SettingError, Space, check};
use flockwork_routes::Outline;
use glam::{Vec2, Vec3};

/// A disc is a polygon of the same size with this many corners, which strays from it by 0.04% of its radius.
const DISC_CORNERS: u8 = 96;

/// A part of the world, in the world's coordinates. In three dimensions it is a shape seen from above, and
/// only a box has a top and a bottom unless you [give it those](Self::with_heights). Clones share their data.
///
/// Each constructor refuses coordinates that are not finite, naming the argument.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct Region {
    form: Form,
    heights: (f32, f32),
}

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Cuboid { min: Vec3, max: Vec3 },
    Disc { center: Vec3, radius: f32 },
    Rings(Arc<[Vec<Vec3>]>),
}

impl Region {
    fn endless(form: Form) -> Self {
        Self { form, heights: (f32::NEG_INFINITY, f32::INFINITY) }
    }

    /// The box between two corners. It may be flat, since a body that touches it is inside.
    ///
    /// # Errors
    /// If `max` lies below `min` on any axis.
    pub fn cuboid(min: Vec3, max: Vec3) -> Result<Self, SettingError> {
        check::corners(min, max)?;
        Ok(Self { form: Form::Cuboid { min, max }, heights: (min.y, max.y) })
    }

    /// All that lies within `radius` of `center`, seen from above.
    ///
    /// # Errors
    /// If the radius is not positive.
    pub fn disc(center: Vec3, radius: f32) -> Result<Self, SettingError> {
        check::vector("center", center).and(check::positive("radius", radius))?;
        Ok(Self::endless(Form::Disc { center, radius }))
    }

    /// The polygon with these corners.
    ///
    /// # Errors
    /// If there are not three.
    pub fn polygon(points: impl IntoIterator<Item = Vec3>) -> Result<Self, SettingError> {
        Self::rings([points.into_iter().collect()])
    }

    /// Several polygons. One that lies inside another is a hole in it.
    ///
    /// # Errors
    /// If there is none, or one has not three corners.
    pub fn rings(rings: impl IntoIterator<Item = Vec<Vec3>>) -> Result<Self, SettingError> {
        let rings: Arc<[Vec<Vec3>]> = rings.into_iter().collect();
        check::vectors("points", rings.iter().flatten())?;
        if rings.is_empty() || rings.iter().any(|ring| ring.len() < 3) {
            return Err(SettingError::new("points", "must be at least three"));
        }
        Ok(Self::endless(Form::Rings(rings)))
    }

    /// Makes it reach from the height `low` to `high`, such as to keep it to one floor. A plane has no heights.
    ///
    /// # Errors
    /// If `high` lies below `low`.
    pub fn with_heights(self, low: f32, high: f32) -> Result<Self, SettingError> {
        check::finite("heights", low).and(check::finite("heights", high))?;
        if high < low {
            return Err(SettingError::new("heights", "must be the lower and then the higher"));
        }
        Ok(Self { heights: (low, high), ..self })
    }

    /// What it covers in a world with this `space`.
    pub fn in_space(&self, space: Space) -> Footing {
        let flat = |point: Vec3| to_plane(plane_of(space), point);
        let (rings, anchor) = match &self.form {
            &Form::Cuboid { min, max } => {
                let (low, high) = (flat(min), flat(max));
                (vec![vec![low, low.with_x(high.x), high, low.with_y(high.y)]], min.midpoint(max))
            }
            &Form::Disc { center, radius } => {
                let step = TAU / f32::from(DISC_CORNERS);
                let reach = radius * (step / libm::sinf(step)).sqrt();
                let corners = (0..DISC_CORNERS).map(|corner| {
                    let (sin, cos) = libm::sincosf(step * f32::from(corner));
                    flat(center) + Vec2::new(cos, sin) * reach
                });
                (vec![corners.collect()], center)
            }
            Form::Rings(rings) => {
                let flattened = rings.iter().map(|ring| ring.iter().copied().map(flat).collect());
                (flattened.collect(), rings[0][0])
            }
        };
        let heights =
            if space.is_planar() { (f32::NEG_INFINITY, f32::INFINITY) } else { self.heights };
        let outline = Outline::new(rings, heights);
        let height = match heights {
            _ if space.is_planar() => 0.0,
            (low, high) if low.is_finite() => low.midpoint(high),
            _ => anchor.y,
        };
        let middle = from_plane(plane_of(space), outline.middle()) + Vec3::Y * height;
        Footing { outline, space, middle }
    }
}

/// A [`Region`] in one space, ready to be asked about.
#[derive(Clone, Debug, PartialEq)]
pub struct Footing {
    /// Its border, seen from above.
    pub outline: Outline,
    /// A point well inside, at which the area stands as a target.
    pub middle: Vec3,
    space: Space,
}

impl Footing {
    /// Whether a body is inside: its center as seen from above, and any of it by height.
    #[inline]
    pub fn holds(&self, center: Vec3, radius: f32) -> bool {
        self.is_level_with(center, radius) && self.outline.contains(self.place_of(center))
    }

    /// Whether a body reaches between its heights. One that stands on a flat box does, however it is rounded.
    #[inline]
    pub(crate) fn is_level_with(&self, center: Vec3, radius: f32) -> bool {
        self.outline.spans(center.y - 1.05 * radius, center.y + radius)
    }

    /// Where `point` is, seen from above.
    #[inline]
    pub fn place_of(&self, point: Vec3) -> Vec2 {
        to_plane(plane_of(self.space), point)
    }

    /// The point at `place` that is as high as the [`middle`](Self::middle).
    pub fn point_at(&self, place: Vec2) -> Vec3 {
        let plane = plane_of(self.space);
        from_plane(plane, place) + (self.middle - plane.flatten(self.middle))
    }
}
