//! Pairs points with as many places, so that the ways between them are short and seldom cross.
//!
//! A few hundred are paired exactly, by shortest augmenting paths (Jonker and Volgenant, 1987). More are
//! halved along their widest axis, points and places alike, until the parts are small enough for that.

use glam::Vec3;

use crate::{Scratch, Threads};

/// The parts are so large that their number times the cube of their size is about this.
const WORK: usize = 30_000_000;
const SMALLEST_PART: usize = 12;
/// A part of up to this many is a task for one thread.
const TASK: usize = 4096;

#[derive(Clone, Copy)]
struct Item {
    position: Vec3,
    number: u32,
}

/// For each of the `points`, the number of its place. The result does not depend on the `threads`.
///
/// # Panics
/// If there are not as many `places` as points.
pub fn match_places(points: &[Vec3], places: &[Vec3], threads: &Threads) -> Vec<u32> {
    assert_eq!(points.len(), places.len());
    let items = |all: &[Vec3]| {
        Vec::from_iter(all.iter().zip(0..).map(|(&position, number)| Item { position, number }))
    };
    let (mut points, mut places) = (items(points), items(places));
    let largest = (WORK / points.len().max(1)).isqrt().max(SMALLEST_PART);

    let mut tasks = Vec::new();
    halve(&mut points, &mut places, TASK.max(largest), &mut |points, places| {
        tasks.push((points, places))
    });
    threads.for_each_with(
        &Scratch::<Solver>::default(),
        tasks.into_iter(),
        |solver, (points, places)| {
            halve(points, places, largest, &mut |points, places| solver.pair(points, places));
        },
    );
    let mut numbers = vec![0; points.len()];
    points
        .iter()
        .zip(&places)
        .for_each(|(point, place)| numbers[point.number as usize] = place.number);
    numbers
}

/// Calls `visit` with parts of up to the `largest` size.
fn halve<'a>(
    points: &'a mut [Item],
    places: &'a mut [Item],
    largest: usize,
    visit: &mut impl FnMut(&'a mut [Item], &'a mut [Item]),
) {
    if points.len() <= largest {
        return visit(points, places);
    }
    let extent = |items: &[Item]| {
        let (min, max) = items.iter().fold((Vec3::MAX, Vec3::MIN), |all, it| {
            (all.0.min(it.position), all.1.max(it.position))
        });
        max - min
    };
    // A cut is worth most along an axis on which both are spread out.
    let (a, b, half) = (extent(points), extent(places), points.len() / 2);
    let axis = (a.min(b) + 1e-3 * a.max(b)).max_position();
    for items in [&mut *points, &mut *places] {
        // Places in a row tie on one axis, and are then cut along the next.
        let rest =
            |it: &Item| (it.position[(axis + 1) % 3] + it.position[(axis + 2) % 3], it.number);
        items.select_nth_unstable_by(half, |a, b| {
            a.position[axis].total_cmp(&b.position[axis]).then_with(|| {
                let (a, b) = (rest(a), rest(b));
                a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
            })
        });
    }
    let (points, places) = (points.split_at_mut(half), places.split_at_mut(half));
    halve(points.0, places.0, largest, visit);
    halve(points.1, places.1, largest, visit);
}

/// The memory for pairing one part exactly.
#[derive(Default)]
struct Solver {
    costs: Vec<f32>,
    columns: Vec<Vacancy>,
    paired: Vec<Item>,
}

/// What is known about one place.
#[derive(Clone, Copy, Default)]
struct Vacancy {
    price: f64,
    /// The point that has it.
    owner: Option<usize>,
    /// The cost of the cheapest known path to it, and the place before it on that path.
    distance: f64,
    before: Option<usize>,
    is_settled: bool,
}

impl Solver {
    /// Puts the `points` in the order of their `places`.
    fn pair(&mut self, points: &mut [Item], places: &mut [Item]) {
        // Which of several equally good pairings is found must not depend on how the part was cut out.
        points.sort_unstable_by_key(|item| item.number);
        places.sort_unstable_by_key(|item| item.number);
        // With plain lengths no two ways would cross, but one point might walk the whole of a row that could
        // move up instead. The power of 1.25 ends that, and adds very little to the sum.
        let cost = |length: f32| if length < 1e20 { length * length.sqrt().sqrt() } else { 1e25 };
        self.costs.clear();
        for point in &*points {
            self.costs
                .extend(places.iter().map(|place| cost(point.position.distance(place.position))));
        }
        self.columns.clear();
        self.columns.resize(places.len(), Vacancy::default());
        (0..points.len()).for_each(|point| self.add(point));
        self.paired.clear();
        self.paired.extend(self.columns.iter().filter_map(|column| Some(points[column.owner?])));
        points.copy_from_slice(&self.paired);
    }

    /// Gives one more point a place, by the cheapest chain of points that each give up theirs for another.
    fn add(&mut self, newcomer: usize) {
        let (Self { costs, columns, .. }, mut last) = (self, None::<usize>);
        let count = columns.len();
        columns
            .iter_mut()
            .for_each(|column| (column.distance, column.is_settled) = (f64::INFINITY, false));
        let (mut point, mut so_far) = (newcomer, 0.0);
        let mut free = loop {
            let (mut nearest, mut least) = (0, f64::INFINITY);
            for (place, (column, &cost)) in
                columns.iter_mut().zip(&costs[point * count..]).enumerate()
            {
                if column.is_settled {
                    continue;
                }
                let distance = so_far + f64::from(cost) - column.price;
                if distance < column.distance {
                    (column.distance, column.before) = (distance, last);
                }
                if column.distance < least {
                    (nearest, least) = (place, column.distance);
                }
            }
            let Some(owner) = columns[nearest].owner else { break nearest };
            columns[nearest].is_settled = true;
            so_far = least - (f64::from(costs[owner * count + nearest]) - columns[nearest].price);
            (point, last) = (owner, Some(nearest));
        };
        let whole = columns[free].distance;
        for column in columns.iter_mut().filter(|column| column.is_settled) {
            column.price += column.distance - whole;
        }
        while let Some(before) = columns[free].before {
            columns[free].owner = columns[before].owner;
            free = before;
        }
        columns[free].owner = Some(newcomer);
    }
}
