//! Places that are spread evenly over triangles.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock};

use flockwork_core::tasks::lock;
use flockwork_core::{Random, SettingError, Space, check};
use glam::{IVec3, Vec3};
use smallvec::SmallVec;

/// The clearance is kept as wide as lets about one in this many draws find room. On a plain surface that
/// is two thirds of the mean spacing.
const DRAWS_PER_PLACE: f32 = 12.0;
/// Where there is no room at all, the last of this many draws is taken.
const MOST_DRAWS: u32 = 400;

/// Triangles over which a [`Formation`](super::Formation) spreads its places. Clones share their data.
#[derive(Clone)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct Surface(Arc<Shared>);

struct Shared {
    triangles: Vec<[Vec3; 3]>,
    fingerprint: u64,
    /// There is one for each space, once that is asked for, unless the triangles have no area in it.
    scatters: [OnceLock<Option<Mutex<Scatter>>>; 3],
}

impl Surface {
    /// The surface of a mesh, in the frame of the formation's target.
    ///
    /// # Errors
    /// If a vertex is not finite, an index is out of range, or no triangle has any area.
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, SettingError> {
        let triangles = check::triangles(vertices, triangles)?;
        let numbers = triangles.as_flattened().iter().flat_map(Vec3::to_array);
        let fingerprint = Random::keyed(numbers.map(|it| it.to_bits().into())).bits();
        let surface =
            Self(Arc::new(Shared { triangles, fingerprint, scatters: Default::default() }));
        match surface.has_area_in(Space::Xyz) {
            true => Ok(surface),
            false => Err(SettingError::new("triangles", "must include one with some area")),
        }
    }

    pub(super) fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    pub(super) fn has_area_in(&self, space: Space) -> bool {
        self.scatter(space).is_some()
    }

    /// The first `count` places on the surface as it is flattened into `space`. They are as even as any
    /// other number of them, so one more or less moves none of the rest.
    pub(super) fn places(&self, space: Space, count: usize) -> Vec<Vec3> {
        let Some(mut scatter) = self.scatter(space).map(lock) else {
            return vec![Vec3::ZERO; count];
        };
        while scatter.places.len() < count {
            scatter.add_place();
        }
        scatter.places[..count].to_vec()
    }

    fn scatter(&self, space: Space) -> Option<&Mutex<Scatter>> {
        let make = || {
            Scatter::new(
                self.0.triangles.iter().map(|it| it.map(|corner| space.flatten(corner))).collect(),
            )
        };
        self.0.scatters[space as usize].get_or_init(|| make().map(Mutex::new)).as_ref()
    }
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.triangles == other.0.triangles
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Surface of {} triangles", self.0.triangles.len())
    }
}

/// Draws random points, and keeps those that have room, by a clearance that shrinks as they get more.
struct Scatter {
    triangles: Vec<[Vec3; 3]>,
    /// The area of the triangles up to each one.
    areas: Vec<f64>,
    random: Random,
    /// How far a new place has to be from the others, as a share of the mean spacing.
    clearance: f32,
    places: Vec<Vec3>,
    /// The places by cell. A cell is about two clearances wide.
    cells: HashMap<IVec3, SmallVec<[Vec3; 4]>, bevy_platform::hash::FixedHasher>,
    cell_size: f32,
}

impl Scatter {
    fn new(triangles: Vec<[Vec3; 3]>) -> Option<Self> {
        let each = triangles
            .iter()
            .map(|it| it.map(Vec3::as_dvec3))
            .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0);
        let areas = Vec::from_iter(each.scan(0.0, |sum, area| {
            *sum += area;
            Some(*sum)
        }));
        areas.last().filter(|&&area| area > 1e-18)?;
        let (random, places, cells) = (Random::keyed([0]), Vec::new(), HashMap::default());
        Some(Self { triangles, areas, random, clearance: 0.66, places, cells, cell_size: f32::MAX })
    }

    fn draw(&mut self) -> Vec3 {
        let share = (self.random.bits() >> 11) as f64 / (1_u64 << 53) as f64;
        let (last, whole) = (self.areas.len() - 1, self.areas[self.areas.len() - 1]);
        let [a, b, c] =
            self.triangles[self.areas.partition_point(|&area| area <= share * whole).min(last)];
        let (u, v) = (self.random.unit(), self.random.unit());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        a + (b - a) * u + (c - a) * v
    }

    fn add_place(&mut self) {
        let spacing =
            (self.areas[self.areas.len() - 1] / (self.places.len() + 1) as f64).sqrt() as f32;
        if !(1.0..3.0).contains(&(self.cell_size / (self.clearance * spacing)))
            && self.clearance > 1e-3
        {
            self.cell_size = 2.0 * self.clearance * spacing;
            self.cells.clear();
            (0..self.places.len()).for_each(|number| self.file(self.places[number]));
        }
        // Faces that lie on top of each other have less room than their area says, and slivers have more.
        let (rate, mut place) = (1e-4 + 0.03 / (10.0 + self.places.len() as f32), self.draw());
        for _ in 1..MOST_DRAWS {
            if !self.has_place_near(place, self.clearance * spacing) {
                break;
            }
            (self.clearance, place) = (self.clearance * (1.0 - rate), self.draw());
        }
        self.clearance *= 1.0 + rate * DRAWS_PER_PLACE;
        self.places.push(place);
        self.file(place);
    }

    fn cell_of(&self, point: Vec3) -> IVec3 {
        (point / self.cell_size).floor().as_ivec3()
    }

    fn file(&mut self, place: Vec3) {
        self.cells.entry(self.cell_of(place)).or_default().push(place);
    }

    fn has_place_near(&self, point: Vec3, reach: f32) -> bool {
        let (low, high) = (self.cell_of(point - reach), self.cell_of(point + reach));
        let is_near = |cell: IVec3| {
            self.cells
                .get(&cell)
                .into_iter()
                .flatten()
                .any(|it| it.distance_squared(point) < reach * reach)
        };
        is_near(self.cell_of(point))
            || (low.x..=high.x).any(|x| {
                (low.y..=high.y).any(|y| (low.z..=high.z).any(|z| is_near(IVec3::new(x, y, z))))
            })
    }
}
