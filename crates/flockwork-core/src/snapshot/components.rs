//! Reading the columns of the ECS into lanes.

use flockwork_spatial::{Lanes, WideBool, WideFloat, WideVec3};
use glam::Vec3;

use super::kinematics::{FASTEST, UNIT_TOLERANCE};
use super::{LaneVectors, TickContext};
use crate::{Heading, Position, Space, Velocity};

/// The positions, the velocities and the headings of some rows of a table.
pub(crate) type StateColumns<'a> = (&'a [Position], &'a [Velocity], &'a [Heading]);

/// The components of a boid in each lane.
pub(crate) struct WideComponents<L: Lanes> {
    /// Unlike the others, it keeps a coordinate that lies outside the space.
    pub position: WideVec3<L>,
    pub velocity: WideVec3<L>,
    pub heading: WideVec3<L>,
    /// The lanes in which [`Kinematics::read`](super::Kinematics::read) would have nothing to refuse,
    /// repair or wrap.
    pub is_plain: WideBool<L>,
}

impl<L: Lanes> WideComponents<L> {
    /// The rows from `first` on.
    #[inline(always)]
    pub fn load(
        (positions, velocities, headings): StateColumns,
        first: usize,
        context: &TickContext,
    ) -> Self {
        let position = load_column(&positions[first..], |it| it.0);
        let velocity = flatten(load_column(&velocities[first..], |it| it.0), context.space);
        let heading = flatten(load_column(&headings[first..], |it| it.0), context.space);
        let is_plain = context.encloses(position)
            & velocity.length_squared().cmplt(FASTEST)
            & (heading.length_squared() - 1.0).abs().cmplt(UNIT_TOLERANCE);
        Self { position, velocity, heading, is_plain }
    }
}

/// The vectors of the first `components`. Lanes beyond the last get zero.
#[inline(always)]
pub(crate) fn load_column<L: Lanes, T>(
    components: &[T],
    vector: impl Fn(&T) -> Vec3,
) -> WideVec3<L> {
    #[cold]
    fn last_few<T>(components: &[T], vector: impl Fn(&T) -> Vec3) -> LaneVectors {
        let mut some = LaneVectors::default();
        components
            .iter()
            .enumerate()
            .for_each(|(lane, component)| some.set(lane, vector(component)));
        some
    }
    match components.get(..L::COUNT) {
        Some(whole) => WideVec3::from_fn(|lane| vector(&whole[lane])),
        None => last_few(components, vector).load(),
    }
}

/// The same as [`Space::flatten`], in each lane.
#[inline(always)]
pub(crate) fn flatten<L: Lanes>(vectors: WideVec3<L>, space: Space) -> WideVec3<L> {
    match space {
        Space::Xyz => vectors,
        Space::Xy => WideVec3 { z: WideFloat::zero(), ..vectors },
        Space::Xz => WideVec3 { y: WideFloat::zero(), ..vectors },
    }
}
