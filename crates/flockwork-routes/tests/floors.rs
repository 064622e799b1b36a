//! Charts of random levels of two floors, against a flood fill of their cells.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use flockwork_routes::{
    Build, CellHeights, Chart, Crowd, Edges, Field, Floors, Ground, Level, Route, Survey, Tiles,
};
use glam::{IVec2, Vec2, Vec3};

const SIDE: i32 = 90;
const BUILD: Build = Build { radius: 1.0, height: 2.0, climb: 1.0 };

/// Two floors that are one below X = 12, from where the upper one climbs to a height of 6. Each has holes.
struct Maze {
    seed: u64,
    /// A cell at which the lower floor has a hole in any case.
    pit: IVec2,
}

type Cell = (IVec2, bool);

fn hash(value: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Maze {
    fn has(&self, (place, is_upper): Cell) -> bool {
        let is_inside = place.cmpge(IVec2::ZERO).all() && place.cmplt(IVec2::splat(SIDE)).all();
        let exists = if is_upper {
            place.x >= 12 && place.y > 40
        } else {
            place.y <= 40 || !(12..16).contains(&place.x)
        };
        let is_hole = hash((self.seed, place / 5, is_upper)) % 100 < 30
            || (place, is_upper) == (self.pit, false);
        is_inside && exists && !is_hole
    }

    fn height(x: i32, is_upper: bool) -> f32 {
        if is_upper { (x - 12).clamp(0, 6) as f32 } else { 0.0 }
    }

    fn point((place, is_upper): Cell) -> Vec3 {
        let height = Self::height(place.x, is_upper).midpoint(Self::height(place.x + 1, is_upper));
        (place.as_vec2() + 0.5).extend(height)
    }

    fn flood(&self, start: Cell) -> HashSet<Cell> {
        let (mut found, mut open) = (HashSet::from([start]), vec![start]);
        while let Some((place, is_upper)) = open.pop() {
            for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|way| place + way) {
                let is_foot = place.x.min(next.x) == 11 && place.x != next.x && place.y > 40;
                let next = (next, is_upper != is_foot);
                open.extend((self.has(next) && found.insert(next)).then_some(next));
            }
        }
        found
    }

    fn update(&self, floors: &mut Floors) {
        let level =
            Level { edges: Edges::Wrapped(Vec2::ZERO, Vec2::splat(224.0)), ..Level::default() };
        floors.update(self, Tiles::new(&level, 1.0, None).unwrap(), BUILD);
    }
}

impl Survey for Maze {
    fn fingerprint(&self, min: Vec2, max: Vec2) -> u64 {
        let has_pit = self.pit.as_vec2().clamp(min, max) == self.pit.as_vec2();
        hash((self.seed, has_pit.then_some(self.pit)))
    }

    fn floors(&self, min: Vec2, _: Vec2, floors: &mut Vec<CellHeights>) {
        let place = min.round().as_ivec2();
        let present = [false, true].into_iter().filter(|&is_upper| self.has((place, is_upper)));
        floors.extend(
            present.map(|is_upper| [0, 1, 0, 1].map(|x| Self::height(place.x + x, is_upper))),
        );
    }
}

#[test]
fn a_walk_stays_on_the_floors_and_reaches_all_that_a_flood_does() {
    let mut counts = [0; 3];
    for seed in 0..150 {
        let (maze, mut floors) = (Maze { seed, pit: IVec2::NEG_ONE }, Floors::default());
        maze.update(&mut floors);
        let drawn = (0..)
            .map(|n| hash((seed, n)))
            .map(|it| (IVec2::new((it % 90) as i32, (it / 90 % 90) as i32), it >> 63 == 1));
        let mut cells = drawn.filter(|&cell| maze.has(cell));
        let [from, to] = [(); 2].map(|()| cells.next().unwrap());
        let (flood, target) = (maze.flood(from), [Maze::point(to)]);
        let crowd = Crowd::new(floors.tiles(), None, std::iter::empty());
        let ground = Ground { map: &floors, crowd: &crowd, crowding: 1.0 };
        let (field, mut at) = (Field::new(ground, &target), Maze::point(from));
        assert_eq!(
            Route::new(ground, at, &target).destination.reaches,
            flood.contains(&to),
            "{seed}"
        );

        for steps in 0.. {
            let (destination, corner) = field.lead(ground, at, 0.0);
            let left = (corner.unwrap_or(destination.place) - at).truncate();
            if corner.is_none() && left.length() < 1e-3 {
                break;
            }
            let place = at.truncate() + left.clamp_length_max(0.4);
            let near = [(-0.03, -0.03), (-0.03, 0.03), (0.03, -0.03), (0.03, 0.03)]
                .map(|it| (place + Vec2::from(it)).as_ivec2());
            let cells = near
                .into_iter()
                .flat_map(|it| [(it, false), (it, true)])
                .filter(|it| flood.contains(it));
            let height =
                cells.map(|it| Maze::point(it).z).find(|height| (height - at.z).abs() <= 1.0);
            at = floors.start_for(
                place.extend(height.unwrap_or_else(|| panic!("{seed}: off the floor at {place}"))),
            );
            assert!(steps < 3000, "{seed}: the walk does not end, at {at}");
        }
        assert_eq!(at.distance(target[0]) < 0.1, flood.contains(&to), "{seed}");
        counts[usize::from(flood.contains(&to)) * (1 + usize::from(from.1 != to.1))] += 1;
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}

#[test]
fn a_chart_that_has_followed_changes_equals_a_new_one() {
    let mut kept = Floors::default();
    for step in 0..9 {
        let (maze, mut new) = (Maze { seed: 1, pit: IVec2::splat(8 * step) }, Floors::default());
        maze.update(&mut kept);
        maze.update(&mut new);
        assert!(format!("{kept:?}") == format!("{new:?}"), "{step}");
    }
}
