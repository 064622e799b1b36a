//! How people walk in a crowd.
//!
//! A person picks a direction, then a speed for the crowd that lies in that direction, and last keeps from touching anyone.
//! The first two steps are those of A. Tordeux, M. Chraibi and A. Seyfried, "Collision-free speed model for pedestrian
//! dynamics", 2016. Heeding how others move is from Q. Xu, M. Chraibi and A. Seyfried, "Anticipation in a velocity-based model
//! for pedestrian dynamics", 2021. Here others only ever turn a person to the side, so no crowd walks backward.
//!
//! Lengths are in personal spaces, and a turn is the tangent of its angle. `flockwork validate` tells which runs the numbers
//! were fitted to.

use flockwork_spatial::{Lanes, WideBool, WideFloat};
use smallvec::SmallVec;

use super::contact::Contact;
use super::flat::Flat;
use super::program::{HalfPlanes, Program};
use super::surroundings::{Agents, Neighbors, Walls};

/// A person heeds others up to this distance, and less the farther they are.
pub const SIGHT: f32 = 3.5;
/// How sharply it tells who goes first from who follows.
const ORDER: f32 = 2.0;

/// The turn away from one who stands right beside it, and the share by which one who goes first counts for more.
const PRESSURE: (f32, f32) = (1.4, 0.3);
/// The turn away from one right ahead of it that it closes in on at full speed.
const DODGE: f32 = 0.7;
/// It passes on the right of one who lies less than this sine to that side, so that two who meet agree.
const DOUBT: f32 = 0.2;
/// Walls turn it from this distance on.
const WALL_REACH: f32 = 1.3;
/// The turn away from a wall when it is alone, and what each unit of pressure adds. A wall stands in for those who would
/// press from its side.
const WALL: (f32, f32) = (0.45, 1.6);

/// The way that it makes in a time gap, with a crowd of 1 in its way.
const STRIDE: f32 = 0.42;
/// What one who wants to stand counts for in that crowd. With much more, those who have arrived choke the door before them.
const BYSTANDER: f32 = 0.25;
/// People walk in file between walls that are the first distance apart, and abreast from the second on.
const FILE: (f32, f32) = (1.6, 2.0);
/// Among those who come toward it, it gives up this share of its speed.
const WARINESS: f32 = 0.3;
/// It shuffles to its right at this share of its speed from those who block it head on.
const SHUFFLE: f32 = 0.15;

/// The share of its width that it leaves to one who merges ahead of it. Otherwise both would wedge in a door.
const DEFERENCE: f32 = 0.1;
/// One who wants less than this share of its speed, which is less than on stairs, keeps its personal space from those who
/// stand. Otherwise a crowd at its goal would pack until all touch.
const AT_EASE: f32 = 0.4;
/// The depth of a chest. A broader body that is held up in an opposed stream turns its shoulders, or the streams would lock.
const CHEST: f32 = 0.56;

/// The settings of the model.
#[derive(Clone, Copy)]
pub struct Pedestrian<L: Lanes> {
    /// The seconds that a person keeps between itself and those ahead.
    pub time_gap: f32,
    /// The share by which it keeps up with those ahead when they are faster than it would be.
    pub anticipation: f32,
    /// How far to each side others count as in its way. It is no less than the body's width.
    pub personal_space: WideFloat<L>,
}

/// What a person makes of a neighbor.
struct Person<L: Lanes> {
    /// The lanes in which no wall hides it.
    lanes: WideBool<L>,
    toward: Flat<L>,
    distance: WideFloat<L>,
    /// From 1 in the same place to 0 at the end of sight. It is 0 in the other lanes.
    nearness: WideFloat<L>,
    /// The unit vector of its wish, or zero.
    way: Flat<L>,
    /// From 1 if it goes first to 0 if it follows.
    lead: WideFloat<L>,
}

/// One person in each lane, and what it sees.
struct Outlook<'a, L: Lanes> {
    model: &'a Pedestrian<L>,
    agents: &'a Agents<L>,
    /// The unit vector of its wish, or zero.
    way: Flat<L>,
    neighbors: &'a [Neighbors<L>],
    /// There is one for each of the neighbors.
    people: &'a [Person<L>],
    walls: &'a [Walls<L>],
    /// From 0 if nobody near comes toward it, to 1 in an opposed stream.
    opposition: WideFloat<L>,
}

impl<L: Lanes> Pedestrian<L> {
    /// The velocities that people walk at. The `walls` come nearest first.
    #[inline(always)]
    pub fn velocities(
        &self,
        agents: &Agents<L>,
        neighbors: &[Neighbors<L>],
        walls: &[Walls<L>],
    ) -> Flat<L> {
        let (way, wanted) = agents.desired.normalize_and_length();
        let is_walking = wanted.cmpgt(1e-6 * agents.typical_speed);
        let (own_way, per_sight) =
            (is_walking.select(way, Flat::zero()), (SIGHT * self.personal_space).recip());
        let (mut people, mut opposition) = (SmallVec::<[Person<L>; 48]>::new(), WideFloat::zero());
        for neighbor in neighbors {
            let (lanes, (toward, distance)) =
                (neighbor.in_sight(walls), neighbor.offset.normalize_and_length());
            let nearness = fade((distance - bulk(agents, neighbor)).max(0.0) * per_sight)
                .or_zero_unless(lanes);
            let way = neighbor.desired.normalize_or_zero();
            let lead = (neighbor.share + ORDER * toward.dot(own_way + way)).clamp(0.0, 1.0);
            opposition += nearness * (-way.dot(own_way)).max(0.0);
            people.push(Person { lanes, toward, distance, nearness, way, lead });
        }

        let outlook = Outlook {
            model: self,
            agents,
            way: own_way,
            neighbors,
            people: &people,
            walls,
            opposition: opposition.min(1.0),
        };
        let (mut wanted, is_free) = (agents.desired, agents.lanes & !agents.squeezes);
        if (is_free & is_walking).any() {
            wanted = (is_free & is_walking).select(outlook.walk(), wanted);
        }
        if (is_free & !is_walking).any() {
            wanted = (is_free & !is_walking).select(outlook.make_way(), wanted);
        }
        outlook.touching_nobody(wanted)
    }
}

impl<L: Lanes> Outlook<'_, L> {
    /// The velocity of a person who is on its way, if bodies were no obstacle.
    #[inline(always)]
    fn walk(&self) -> Flat<L> {
        let Self { agents, way, .. } = *self;
        let (left, wanted, per_speed) =
            (way.perp() * agents.handedness, agents.desired.length(), agents.typical_speed.recip());
        let [mut turn, mut pressure, mut blocked, mut drift] = [WideFloat::<L>::zero(); 4];
        // It goes along with the stream around it, in which it counts as one who goes straight.
        let mut stream = WideFloat::splat(1.0);
        for (neighbor, &Person { toward, nearness, lead, way: their_way, .. }) in
            self.neighbors.iter().zip(self.people)
        {
            let (ahead, aside) = (toward.dot(way).max(0.0), toward.dot(left));
            let (weight, accord) = (nearness * nearness, their_way.dot(way));
            let closing = (agents.velocity - neighbor.velocity).dot(way).max(0.0) * per_speed;
            let pressed = PRESSURE.0 * weight * aside * (1.0 + PRESSURE.1 * (2.0 * lead - 1.0));
            turn -= pressed
                + DODGE
                    * nearness
                    * ahead
                    * closing
                    * (1.0 + aside * DOUBT.recip()).clamp(-1.0, 1.0);
            pressure += weight;
            blocked += weight * ahead * (-accord).max(0.0);
            drift += nearness * accord.max(0.0) * neighbor.velocity.dot(left);
            stream += nearness * accord.max(0.0);
        }
        turn += drift * per_speed / stream;
        turn -= (WALL.0 + WALL.1 * pressure) * self.toward_walls().dot(left);

        // One who slows down to stop would be turned around and around its place.
        let pace = (2.0 * wanted * per_speed).min(1.0);
        let direction = (way + left * (turn * pace)).normalize_or_zero();
        let speed = self.speed(direction, wanted * (1.0 - WARINESS * self.opposition));
        let shuffle = SHUFFLE * agents.typical_speed * pace * blocked.min(1.0);
        (direction * speed - left * shuffle).clamp_length_max(wanted)
    }

    /// The sum of the directions to the walls, each weighted by how near it is.
    #[inline(always)]
    fn toward_walls(&self) -> Flat<L> {
        let (mut faces, mut sum) = (SmallVec::<[WideBool<L>; 16]>::new(), Flat::zero());
        for wall in self.walls {
            // A wall counts once, however many pieces it has.
            let mut counts = wall.lanes;
            for (nearer, &is_face) in self.walls.iter().zip(&faces) {
                counts = counts
                    & (!is_face
                        | (wall.toward.dot(nearer.toward) * wall.distance)
                            .cmplt(0.99 * nearer.distance));
            }
            let nearness = fade(wall.distance / (WALL_REACH * self.model.personal_space))
                .or_zero_unless(counts);
            faces.push(counts);
            sum += wall.toward * (nearness * nearness);
        }
        sum
    }

    /// From 1 in a passage for one, where all who go first are in the way, to 0 where there is room to walk abreast.
    #[inline(always)]
    fn narrowness(&self) -> WideFloat<L> {
        let [mut to_left, mut to_right] = [WideFloat::<L>::splat(f32::INFINITY); 2];
        for wall in self.walls {
            let sine = self.way.perp_dot(wall.toward).or_zero_unless(wall.lanes);
            to_left = sine.cmpgt(0.9).select(wall.distance.min(to_left), to_left);
            to_right = sine.cmplt(-0.9).select(wall.distance.min(to_right), to_right);
        }
        fade(((to_left + to_right) / self.model.personal_space - FILE.0) / (FILE.1 - FILE.0))
            .min(1.0)
    }

    /// The speed in a `direction`. It falls with the crowd that is in the way, but never to nothing, so a queue closes up
    /// until it is as dense as a measured one. Keeping up with those ahead is what lets a door pass more than a corridor.
    #[inline(always)]
    fn speed(&self, direction: Flat<L>, wanted: WideFloat<L>) -> WideFloat<L> {
        let Pedestrian { time_gap, anticipation, personal_space } = *self.model;
        let (narrowness, per_space) = (self.narrowness(), personal_space.recip());
        let [mut crowd, mut flow] = [WideFloat::<L>::zero(); 2];
        for (neighbor, person) in self.neighbors.iter().zip(self.people) {
            let aside =
                (direction.perp_dot(neighbor.offset).abs() - bulk(self.agents, neighbor)).max(0.0);
            let in_way = fade(aside * per_space) * person.toward.dot(direction).max(0.0);
            // Those who come toward it have made it wary, and do not count twice.
            let accord = person.way.dot(self.way);
            let in_way = (in_way * (1.0 + accord).min(1.0)).max(narrowness * accord);
            // One who stands fast is an obstacle to pass, and no crowd to fall in with.
            let bystander = WideFloat::splat(BYSTANDER).or_zero_unless(neighbor.share.cmplt(1.0));
            let weight = person.lead
                * person.nearness
                * in_way
                * person.way.is_zero().select(bystander, 1.0.into());
            crowd += weight;
            flow += weight * neighbor.velocity.dot(self.way);
        }
        let hindrance = wanted * (time_gap / STRIDE) * per_space * (crowd * crowd);
        let speed = wanted / (1.0 + hindrance * hindrance).sqrt();
        let ahead = (flow / crowd.max(f32::MIN_POSITIVE)).min(wanted);
        speed + anticipation * (ahead - speed).max(0.0)
    }

    /// The velocity of a person who wants to stay. It steps out of the way of those who come toward it.
    #[inline(always)]
    fn make_way(&self) -> Flat<L> {
        let (mut step, per_space) = (Flat::zero(), self.model.personal_space.recip());
        for (neighbor, &Person { lanes, toward, distance, way, .. }) in
            self.neighbors.iter().zip(self.people)
        {
            let gap = (distance - self.agents.radius - neighbor.radius).max(0.0);
            let aside = way.perp() * WideFloat::splat(1.0).copysign(toward.perp_dot(way));
            let coming = (-neighbor.desired.dot(toward)).max(0.0).or_zero_unless(lanes);
            step += (aside - toward) * (coming * fade(gap * per_space));
        }
        step.clamp_length_max(0.5 * self.agents.typical_speed)
    }

    /// The velocity nearest to the `wanted` one that runs into nothing, or else the least unsafe.
    #[inline(always)]
    fn touching_nobody(&self, wanted: Flat<L>) -> Flat<L> {
        let Self { agents, way, .. } = *self;
        let (contact, width, mut planes) =
            (Contact::new(agents), 2.0 * agents.radius, HalfPlanes::new());
        for wall in self.walls {
            planes.push(contact.with_wall(wall));
        }
        let held = fade(agents.velocity.dot(way).max(0.0) / agents.typical_speed);
        let shoulders =
            (width - CHEST * self.model.personal_space).max(0.0) * held * self.opposition;
        let is_at_ease =
            !agents.squeezes & agents.desired.length().cmplt(AT_EASE * agents.typical_speed);
        let reserve = (self.model.personal_space - width).or_zero_unless(is_at_ease);
        for (neighbor, person) in self.neighbors.iter().zip(self.people) {
            let merging = (2.0 * way.perp_dot(person.way).abs()).min(1.0);
            let room = DEFERENCE * width * merging * (2.0 * person.lead - 1.0).max(0.0);
            let gap = (person.distance - agents.radius - neighbor.radius).max(0.0);
            let kept = reserve.min(gap).or_zero_unless(person.way.is_zero());
            let (plane, lanes) = contact.with_body(
                (neighbor, person.lanes),
                person.toward,
                person.distance - room - kept + shoulders,
            );
            if lanes.any() {
                planes.push(plane);
            }
        }

        let program = Program { desired: wanted, max_speed: agents.max_speed };
        let (velocity, has_failed) = program.nearest(&planes, agents.lanes);
        if !has_failed.any() {
            return velocity;
        }
        let (hard, soft) = planes.split_at(self.walls.len());
        has_failed.select(
            program.violate_least(&mut HalfPlanes::from_slice(hard), soft, has_failed),
            velocity,
        )
    }
}

/// How much larger the radius of a `neighbor` is, if at all.
#[inline(always)]
fn bulk<L: Lanes>(agents: &Agents<L>, neighbor: &Neighbors<L>) -> WideFloat<L> {
    (neighbor.radius - agents.radius).max(0.0)
}

/// Falls from 1 at 0 to nothing at 1.
#[inline(always)]
fn fade<L: Lanes>(share: WideFloat<L>) -> WideFloat<L> {
    (1.0 - share).max(0.0)
}
