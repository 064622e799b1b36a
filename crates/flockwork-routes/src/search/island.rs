//! All the places that a body can get to and come back from.
//!
//! Where there is no way, a search covers all that leads to the target, since only then is it sure.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use glam::{Vec2, Vec3};

use crate::chart::Chart;
use crate::rect::Rect;
use crate::tile::{Deck, Role};

/// An island is followed for at least this many cells beyond a body and its targets.
const LEAST_WINDOW: f32 = 128.0;
/// A level is vast if a search may range over more than this many cells.
const VAST: f32 = 512.0;
/// A cage has fewer rooms than this.
const ROOMS_OF_CAGE: usize = 12;

/// Some spots of one deck that hang together.
#[derive(Clone, Debug)]
struct Room(Arc<Deck>, u32);

impl Room {
    /// The room of a body at `point`, unless it is shut in where there is no spot.
    fn at(chart: Chart, point: Vec3) -> Option<Self> {
        Self::in_sight(chart, chart.deck_at(point)?.0, point.truncate())
    }

    /// Gates come first among the spots, so one that leads on is found before a corner in a notch.
    fn in_sight(chart: Chart, deck: &Arc<Deck>, place: Vec2) -> Option<Self> {
        let graph = deck.graph(chart.survey);
        let seen =
            || graph.spots.iter().position(|it| deck.is_clear(place, it.position.truncate()));
        let spot =
            graph.gate_at(place, 0.01 * chart.radius()).map(|it| it as usize).or_else(seen)?;
        Some(Self(Arc::clone(deck), graph.rooms[spot]))
    }

    fn key(&self) -> (usize, u32) {
        (self.0.key(), self.1)
    }

    /// The rooms from which a body comes into this one.
    fn sources<'a>(&'a self, chart: Chart<'a>) -> impl Iterator<Item = Self> {
        let graph = self.0.graph(chart.survey);
        let own = graph.spots.iter().zip(&graph.rooms).filter(|it| *it.1 == self.1);
        own.filter_map(move |(spot, _)| match spot.role {
            Role::Gate(toward) => {
                let (deck, place) = chart
                    .deck_beyond((spot.position.truncate(), toward), || Some(spot.position.z))?;
                Self::in_sight(chart, deck, place)
            }
            Role::Arrival(arrival) => {
                Self::at(chart, chart.standing_place(self.0.passage(arrival).from)?)
            }
            Role::Corner | Role::Bend => None,
        })
    }
}

/// Rooms that all lead to each other. It is the same from whichever of them it is found.
#[derive(Debug)]
pub(super) struct Island {
    /// It has no room that lies outside.
    bounds: Rect,
    rooms: HashMap<(usize, u32), Room>,
}

/// The islands that have been found on a map. They hold until it changes.
#[derive(Debug, Default)]
pub struct Islands(Mutex<Vec<Arc<Island>>>);

impl Islands {
    /// The island of a body at `point`, as far as it lies around that and its `targets`. There is none for a body that is
    /// shut in where there is no spot.
    pub(super) fn at(&self, chart: Chart, point: Vec3, targets: &[Vec3]) -> Option<Arc<Island>> {
        let (room, bounds) = (Room::at(chart, point)?, window(chart, point, targets));
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known =
            all.iter().position(|it| it.bounds == bounds && it.rooms.contains_key(&room.key()));
        let number = known.unwrap_or_else(|| {
            all.push(Island::around(chart, &room, bounds).into());
            all.len() - 1
        });
        Some(Arc::clone(&all[number]))
    }
}

/// Whether a body at `point` is shut into a few rooms that have none of the `places`. On a vast level that is worth asking
/// before a search, which would cover all that leads to those before it failed.
pub(super) fn is_caged(chart: Chart, point: Vec3, mut places: impl Iterator<Item = Vec3>) -> bool {
    let (build, extent) = (chart.map.build(), chart.map.extent(chart.survey));
    let is_vast = extent.size().max_element() > VAST * build.cell;
    if !is_vast || build.drops || !chart.map.terms().is_two_way() {
        return false;
    }
    let mut rooms = Vec::from_iter(Room::at(chart, point));
    for number in 0..ROOMS_OF_CAGE {
        let Some(room) = rooms.get(number).cloned() else {
            let is_outside = |room: Room| rooms.iter().all(|it| it.key() != room.key());
            return number > 0
                && places.all(|place| Room::at(chart, place).is_some_and(is_outside));
        };
        for source in room.sources(chart) {
            if rooms.iter().all(|it| it.key() != source.key()) {
                rooms.push(source);
            }
        }
    }
    false
}

/// The part of the level in which a body at `point` looks for the place nearest to its `targets`. It is coarse, so that
/// many bodies have the same.
fn window(chart: Chart, point: Vec3, targets: &[Vec3]) -> Rect {
    let (own, cell) = (Rect::around(point.truncate(), 0.0), chart.map.build().cell);
    let ends = targets.iter().map(|it| Rect::around(it.truncate(), 0.0)).fold(own, Rect::join);
    let mut unit = LEAST_WINDOW * cell;
    while unit < ends.size().max_element() {
        unit *= 2.0;
    }
    let coarse = |rect: Rect| Rect {
        min: (rect.min / unit).floor() * unit,
        max: (rect.max / unit).ceil() * unit,
    };
    let extent = chart.map.extent(chart.survey);
    let extent = if extent.contains(point.truncate()) { extent } else { extent.join(coarse(own)) };
    let window = coarse(ends).grown(unit);
    Rect { min: window.min.max(extent.min), max: window.max.min(extent.max) }
}

impl Island {
    fn around(chart: Chart, start: &Room, bounds: Rect) -> Self {
        let mut numbers = HashMap::from_iter([(start.key(), 0)]);
        // Each room that leads to the start, with those that it leads to.
        let mut found = vec![(start.clone(), Vec::new())];
        for number in 0.. {
            let Some((room, _)) = found.get(number).cloned() else { break };
            for source in room.sources(chart).filter(|it| it.0.rect.meets(bounds)) {
                let source = *numbers.entry(source.key()).or_insert_with(|| {
                    found.push((source, Vec::new()));
                    found.len() - 1
                });
                found[source].1.push(number);
            }
        }
        let (mut rooms, mut open) = (HashMap::default(), vec![0]);
        while let Some((room, nexts)) = open.pop().map(|it| &found[it]) {
            if rooms.insert(room.key(), room.clone()).is_none() {
                open.extend(nexts);
            }
        }
        Self { bounds, rooms }
    }

    /// Whether a body at `point` is on it, or may be by a way that leaves its bounds.
    pub fn may_hold(&self, chart: Chart, point: Vec3) -> bool {
        self.bounds != chart.map.extent(chart.survey)
            || !self.bounds.contains(point.truncate())
            || Room::at(chart, point).is_none_or(|room| self.rooms.contains_key(&room.key()))
    }

    /// The number of the one of the `goals` that it comes nearest to, and its place that is nearest to that.
    pub fn nearest(&self, chart: Chart, goals: &[Vec3]) -> (usize, Vec3) {
        // The image of a goal that is nearest to a tile, and how near that is at least.
        let seen_from = |rect: Rect, goal: Vec3| {
            let middle = rect.min.midpoint(rect.max);
            let image = middle + chart.offset(middle.extend(0.0), goal).truncate();
            (0.999 * rect.nearest(image).distance(image), image.extend(goal.z))
        };
        let mut pairs = Vec::from_iter(self.rooms.values().flat_map(|room| {
            goals
                .iter()
                .enumerate()
                .map(move |(number, &goal)| (seen_from(room.0.rect, goal), number, room))
        }));
        pairs.sort_unstable_by_key(|((least, _), ..)| least.to_bits());
        let mut best = (f32::INFINITY, 0, [0.0; 3]);
        for ((least, goal), number, Room(deck, room)) in pairs {
            if least > best.0 {
                break;
            }
            let graph = deck.graph(chart.survey);
            let spots = graph
                .spots
                .iter()
                .zip(&graph.rooms)
                .filter(|it| it.1 == room)
                .map(|it| it.0.position);
            let is_in_room =
                |place: Vec2| spots.clone().any(|it| deck.is_clear(place, it.truncate()));
            let others = deck
                .places_near(goal.truncate())
                .filter_map(|it| Some(it.extend(deck.height(it, chart.survey)?)));
            for point in spots.clone().chain(others) {
                let rank = (point.distance(goal), number, point.to_array());
                if rank < best && is_in_room(point.truncate()) {
                    best = rank;
                }
            }
        }
        (best.1, chart.start_for(best.2.into()))
    }
}
