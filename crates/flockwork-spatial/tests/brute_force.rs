//! Neighbor sets against a search that compares every pair.

use std::f32::consts::TAU;

use flockwork_spatial::*;
use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

#[derive(Clone, Debug)]
struct Ask {
    range: f32,
    fov: f32,
    nearest: Option<usize>,
    groups: Option<Vec<u32>>,
    /// Whether it looks for its own group, in place of `groups`.
    is_own: bool,
}

impl Ask {
    fn range(range: f32) -> Self {
        Self { range, fov: TAU, nearest: None, groups: None, is_own: false }
    }

    fn groups(&self) -> Groups {
        if self.is_own {
            Groups::OWN
        } else {
            self.groups.clone().map_or(Groups::ALL, Groups::from_iter)
        }
    }

    fn sight(&self) -> Sight {
        Sight::new(self.range).with_fov(self.fov).with_nearest(self.nearest.unwrap_or(usize::MAX))
    }

    fn query(&self) -> Query {
        let groups = self.groups();
        let nearest = self.nearest.unwrap_or(usize::MAX);
        Query::new(self.range).with_fov(self.fov).with_nearest(nearest).with_groups(groups)
    }
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Cube,
    Plane,
    Line,
    Pile,
    Lattice,
    Clumps,
    Straggler,
}

const SHAPES: [Shape; 7] = [
    Shape::Cube,
    Shape::Plane,
    Shape::Line,
    Shape::Pile,
    Shape::Lattice,
    Shape::Clumps,
    Shape::Straggler,
];
const SIDE: f32 = 16.0;

struct Crowd {
    points: Vec<Point>,
    headings: Vec<Vec3>,
    wrapped: bool,
}

impl Crowd {
    /// Coordinates are multiples of 1/128, so distances are exact and ties are common.
    fn new(shape: Shape, count: usize, groups: u32, wrapped: bool, seed: u8) -> Self {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut draw = |below: u32| rng.next_u32() % below;
        let (mut points, mut headings) = (Vec::new(), Vec::new());
        for number in 0..count {
            let cube = Vec3::from_array([(); 3].map(|()| draw(2048) as f32 / 128.0));
            let position = match shape {
                Shape::Plane => cube.with_y(3.0),
                Shape::Line => Vec3::new(1.0, 2.0, cube.z),
                Shape::Pile => Vec3::splat(5.0),
                Shape::Lattice => (cube / 2.0).floor() * 2.0,
                Shape::Clumps if number % 8 > 0 => cube % 0.25 + (number % 2) as f32 * 15.75,
                Shape::Straggler if number == 0 && !wrapped => Vec3::new(-3e9, 0.0, 1e7),
                _ => cube,
            };
            let id = (number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            points.push(Point::new(position - 4.0, id).in_group(draw(groups)));
            headings
                .push(Vec3::from_array([(); 3].map(|()| draw(1001) as f32 - 500.3)).normalize());
        }
        Self { points, headings, wrapped }
    }

    fn index(&self, kind: IndexKind, simd: Simd, threads: &Threads) -> Index {
        let mut settings = IndexSettings::new(2.0);
        (settings.kind, settings.simd) = (kind, simd);
        if self.wrapped {
            settings.period = Period::new(Vec3::splat(SIDE));
        }
        let mut index = Index::default();
        index.rebuild(&self.points, |point| *point, &mut Vec::new(), &settings, threads);
        index
    }

    /// Tries every image of every point, and measures the view as an angle. `None` if a point lies
    /// so near the edge of the view that rounding decides.
    fn brute_force(&self, me: usize, ask: &Ask, admits: impl Fn(u64) -> bool) -> Option<Vec<u64>> {
        let images: &[f32] = if self.wrapped { &[0.0, -SIDE, SIDE] } else { &[0.0] };
        let mut found = Vec::new();
        for (other, point) in self.points.iter().enumerate() {
            let offset = (point.position - self.points[me].position).map(|direct| {
                images
                    .iter()
                    .map(|image| direct + image)
                    .min_by(|a, b| a.abs().total_cmp(&b.abs()))
                    .unwrap()
            });
            let in_group = match ask.is_own {
                true => point.group == self.points[me].group,
                false => ask.groups.as_ref().is_none_or(|groups| groups.contains(&point.group)),
            };
            if other == me
                || offset.length_squared() > ask.range * ask.range
                || !in_group
                || !admits(point.id)
            {
                continue;
            }
            if ask.fov < TAU && offset != Vec3::ZERO {
                let angle = offset.as_dvec3().angle_between(self.headings[me].as_dvec3()) as f32;
                if (angle - ask.fov / 2.0).abs() < 1e-4 {
                    return None;
                } else if angle > ask.fov / 2.0 {
                    continue;
                }
            }
            found.push((offset.length_squared().to_bits(), point.id));
        }
        found.sort_unstable();
        found.truncate(ask.nearest.unwrap_or(usize::MAX));
        let mut ids: Vec<u64> = found.into_iter().map(|(_, id)| id).collect();
        ids.sort_unstable();
        Some(ids)
    }

    /// Each request is one query, or two that the points take turns to ask. Checks every
    /// `stride`th block.
    fn check(&self, index: &Index, requests: &[Vec<Option<Ask>>], sifted: bool, stride: usize) {
        let admits = |id: u64| !sifted || !id.is_multiple_of(3);
        let mut among = Subset::default();
        among.rebuild(index, |slot| admits(index.id(slot)));
        let headings: Vec<Vec3> =
            (0..index.len()).map(|slot| self.headings[index.source(slot)]).collect();
        let groups: Vec<Vec<Groups>> = requests
            .iter()
            .map(|asks| {
                asks.iter().map(|ask| ask.as_ref().map_or(Groups::ALL, Ask::groups)).collect()
            })
            .collect();
        let (mut search, mut found) = (BlockSearch::default(), Found::default());
        assert_eq!(index.len(), self.points.len());
        for block in (0..index.block_count()).step_by(stride) {
            // Points that ask for the same groups share a request, whatever their sights.
            let (mut asked, mut askers) = (Vec::<Request>::new(), Vec::new());
            for (asks, groups) in requests.iter().zip(&groups) {
                let first = asked.len();
                for (member, slot) in index.block(block).enumerate() {
                    let (Some(ask), groups) =
                        (&asks[slot % asks.len()], &groups[slot % asks.len()])
                    else {
                        continue;
                    };
                    let known = (first..asked.len()).find(|&it| asked[it].groups() == groups);
                    let number = known.unwrap_or(asked.len());
                    asked.resize(
                        asked.len().max(number + 1),
                        Request::new(groups, sifted.then_some(&among)),
                    );
                    match (asks.len(), member) {
                        (1, 0) => asked[number]
                            .add_all(Members::all(index.block(block).len()), ask.sight()),
                        (1, _) => {}
                        _ => asked[number].add(member, ask.sight()),
                    }
                    askers.push((number, member, slot, ask));
                }
            }
            let mut lists = answers(&mut search, index, block, &asked, &headings);
            for (number, member, slot, ask) in askers {
                let list = std::mem::take(&mut lists[number][member]);
                if let Some(expected) = self.brute_force(index.source(slot), ask, admits) {
                    let mut ids: Vec<u64> = list.iter().map(|&(slot, _)| index.id(slot)).collect();
                    ids.sort_unstable();
                    assert_eq!(ids, expected, "slot {slot} asking {ask:?}");
                }
                let group = |slot| self.points[index.source(slot)].group;
                let query = match ask.is_own {
                    true => ask.query().with_groups(Groups::one(group(slot))),
                    false => ask.query(),
                };
                let others = |other: usize| other != slot && admits(index.id(other));
                index.find(index.position(slot), headings[slot], &query, others, &mut found);
                assert_eq!(list, found.iter().collect::<Vec<_>>(), "slot {slot} asking {ask:?}");
            }
            assert!(
                lists.iter().flatten().all(Vec::is_empty),
                "one that did not ask has neighbors"
            );
        }
    }

    fn check_every_index(&self, requests: &[Vec<Option<Ask>>], sifted: bool, stride: usize) {
        for kind in [IndexKind::KdTree, IndexKind::Grid] {
            for simd in Simd::available() {
                self.check(&self.index(kind, simd, &Threads::default()), requests, sifted, stride);
            }
        }
    }
}

/// For each request and each member of the block, the slots and squared distances of its neighbors.
fn answers(
    search: &mut BlockSearch,
    index: &Index,
    block: usize,
    requests: &[Request],
    headings: &[Vec3],
) -> Vec<Vec<Vec<(usize, f32)>>> {
    let (count, lanes) = (index.block(block).len(), index.instructions().lanes());
    let (mut answers, mut lists) = (vec![Vec::new(); requests.len()], LaneLists::default());
    search.begin(index, block, requests);
    for first in (0..count).step_by(lanes) {
        let mut of_lanes = LaneVectors::default();
        for (lane, slot) in
            index.block(block).skip(first).take(index.instructions().lanes()).enumerate()
        {
            of_lanes.set(lane, headings[slot]);
        }
        search.search_packet(index, requests, first, &of_lanes);
        for (number, answers) in answers.iter_mut().enumerate() {
            let pairs = search.pairs(number);
            lists.fill(pairs, index.instructions());
            answers.extend(
                (0..lanes.min(count - first)).map(|lane| lists.of(lane, pairs).iter().collect()),
            );
        }
    }
    answers
}

fn any_ask() -> impl Strategy<Value = Ask> {
    let range = prop::sample::select(vec![0.0, 0.125, 1.0, 2.0, 2.0, 3.3, 7.0, 9.0, 40.0]);
    let fov = prop_oneof![3 => Just(TAU), 1 => Just(4.0), 1 => 0.2_f32..6.0];
    let nearest = prop::option::of(prop_oneof![0_usize..20, Just(150)]);
    let groups =
        prop::option::weighted(0.3, prop::collection::vec(prop_oneof![0_u32..3, 31_u32..35], 0..4));
    (range, fov, nearest, groups, prop::bool::weighted(0.2)).prop_map(
        |(range, fov, nearest, groups, is_own)| Ask { range, fov, nearest, groups, is_own },
    )
}

proptest! {
    #![proptest_config(Config { cases: 250, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_query_option_matches_brute_force(
        shape in prop::sample::select(SHAPES.to_vec()),
        count in 0_usize..260,
        groups in prop::sample::select(vec![1, 3, 40]),
        (wrapped, sifted, seed) in any::<(bool, bool, u8)>(),
        requests in prop::collection::vec(prop::collection::vec(prop::option::weighted(0.9, any_ask()), 1..3), 1..5),
    ) {
        Crowd::new(shape, count, groups, wrapped, seed).check_every_index(&requests, sifted, 1);
    }
}

#[test]
fn awkward_counts_on_a_line_a_plane_and_a_point_match_brute_force() {
    let nearest = Ask { nearest: Some(7), ..Ask::range(3.0) };
    let requests = [Ask::range(3.0), nearest, Ask::range(1.0)].map(|ask| vec![Some(ask)]);
    for count in [0, 1, 15, 17, 63, 64, 65, 109] {
        for shape in SHAPES {
            Crowd::new(shape, count, 1, false, 5).check_every_index(&requests, false, 1);
        }
    }
}

#[test]
fn a_range_that_exceeds_or_does_not_divide_the_width_finds_each_neighbor_once() {
    for range in [3.3, 8.0, 11.0, 50.0] {
        Crowd::new(Shape::Cube, 150, 1, true, 6).check_every_index(
            &[vec![Some(Ask::range(range))]],
            false,
            1,
        );
    }
}

#[test]
fn crowds_large_enough_for_threads_and_deep_trees_match_brute_force() {
    let nearest = Ask { nearest: Some(7), ..Ask::range(2.0) };
    let rare = Ask { groups: Some(vec![33]), nearest: Some(2), fov: 3.0, ..Ask::range(20.0) };
    let requests = [nearest, rare].map(|ask| vec![Some(ask)]);
    for (shape, wrapped) in SHAPES.into_iter().zip([true, false].into_iter().cycle()) {
        Crowd::new(shape, 12_000, 40, wrapped, 7).check_every_index(&requests, false, 131);
    }
}

#[test]
fn slots_do_not_depend_on_input_order_or_threads() {
    // Enough points in one cell for kiddo to build in parallel.
    let mut crowded = Crowd::new(Shape::Cube, 70_000, 1, false, 8);
    crowded.points.iter_mut().for_each(|point| point.position /= 1024.0);
    let others = SHAPES.map(|shape| Crowd::new(shape, 9000, 1, false, 8));
    for mut crowd in others.into_iter().chain([crowded]) {
        for kind in [IndexKind::KdTree, IndexKind::Grid] {
            let ids =
                |index: Index| (0..index.len()).map(|slot| index.id(slot)).collect::<Vec<_>>();
            let expected = ids(crowd.index(kind, Simd::Detect, &Threads::single()));
            crowd.points.reverse();
            crowd.points.rotate_left(1234);
            assert!(ids(crowd.index(kind, Simd::Detect, &Threads::new(3).unwrap())) == expected);
        }
    }
}

#[test]
fn an_uncapped_query_after_a_capped_one_reaches_out_of_a_tiny_pile() {
    let mut crowd = Crowd::new(Shape::Pile, 65, 1, false, 1);
    crowd
        .points
        .iter_mut()
        .zip(0..64)
        .for_each(|(point, n)| point.position = Vec3::X * n as f32 * 1e-22);
    let capped = Ask { nearest: Some(3), ..Ask::range(5.0) };
    let index = crowd.index(IndexKind::Grid, Simd::Detect, &Threads::single());
    let queries = [capped.query(), Ask::range(2.0).query()];
    let requests = queries.each_ref().map(|query| Request::for_all(query, Members::all(1)));
    let lists = answers(&mut BlockSearch::default(), &index, 0, &requests, &crowd.headings);
    assert_eq!(lists[1][0].len(), 64);
}

#[test]
fn looking_far_for_three_points_tests_few_candidates() {
    let mut crowd = Crowd::new(Shape::Cube, 20_000, 1, false, 2);
    crowd.points[..3].iter_mut().for_each(|point| point.group = 1);
    let index = crowd.index(IndexKind::KdTree, Simd::Detect, &Threads::single());
    let mut three = Subset::default();
    three.rebuild(&index, |slot| index.source(slot) < 3);
    let (all, rare) = (Groups::ALL, Groups::one(1));
    for mut request in [Request::new(&rare, None), Request::new(&all, Some(&three))] {
        let mut search = BlockSearch::default();
        request.add(0, Sight::new(99.0));
        let lists = answers(&mut search, &index, 0, &[request], &crowd.headings);
        assert!(lists[0][0].len() == 3 && search.candidates_tested() <= 3 * BLOCK as u64);
    }
}

#[test]
fn a_rebuild_that_panics_leaves_no_block_to_search() {
    let crowd = Crowd::new(Shape::Cube, 5000, 1, false, 3);
    let mut index = crowd.index(IndexKind::Grid, Simd::Detect, &Threads::single());
    let calls = std::sync::atomic::AtomicU32::new(0);
    let fickle = |point: &Point| {
        assert!(calls.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < 150);
        *point
    };
    let rebuild = || {
        index.rebuild(
            &crowd.points[..100],
            fickle,
            &mut Vec::new(),
            &IndexSettings::new(2.0),
            &Threads::single(),
        )
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(rebuild)).is_err());
    assert_eq!(index.block_count(), 0);
}

#[test]
fn points_that_are_not_finite_are_left_out() {
    let mut crowd = Crowd::new(Shape::Cube, 50, 1, false, 9);
    crowd.points[3].position.x = f32::NAN;
    crowd.points[40].position.z = f32::NEG_INFINITY;
    let index = crowd.index(IndexKind::KdTree, Simd::Detect, &Threads::single());
    let mut sources: Vec<usize> = (0..index.len()).map(|slot| index.source(slot)).collect();
    sources.sort_unstable();
    assert_eq!(sources, (0..50).filter(|source| ![3, 40].contains(source)).collect::<Vec<_>>());
}
