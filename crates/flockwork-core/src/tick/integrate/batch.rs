//! Moves some consecutive rows of a table through open space, a packet at a time.

use flockwork_spatial::{Kernel, Lanes, MOST_LANES};
use glam::Vec3;

use super::motion::Course;
use crate::snapshot::{
    Kinematics, LaneSettings, StateColumns, TickContext, WideComponents, load_column,
};
use crate::{BoidSettings, DesiredVelocity, Space};

/// The most rows in a batch.
pub(super) const BATCH: usize = u64::BITS as usize;

/// Where each row of a batch would be after its move.
pub(super) struct Ends {
    /// The coordinates of the positions, the velocities and the headings.
    columns: [[[f32; BATCH]; 3]; 3],
    /// A bit for each row whose components needed no repair. The moves of the others are junk.
    pub plain: u64,
    /// A bit for each row that ends inside the bounds.
    pub inside: u64,
}

impl Ends {
    pub const NONE: Self = Self { columns: [[[0.0; BATCH]; 3]; 3], plain: 0, inside: 0 };

    /// The position, the velocity and the heading. The position keeps any coordinate that lies
    /// outside the space.
    #[inline(always)]
    pub fn get(&self, row: usize) -> (Vec3, Vec3, Vec3) {
        let part = |[xs, ys, zs]: &[[f32; BATCH]; 3]| Vec3::new(xs[row], ys[row], zs[row]);
        (part(&self.columns[0]), part(&self.columns[1]), part(&self.columns[2]))
    }

    #[inline(always)]
    pub fn kinematics(&self, row: usize, space: Space) -> Kinematics {
        let (position, velocity, heading) = self.get(row);
        Kinematics::new(space.flatten(position), velocity, heading)
    }
}

/// Fills in the `ends` of the rows of these columns, which have one length.
pub(super) struct Pursue<'a> {
    pub state: StateColumns<'a>,
    pub desires: &'a [DesiredVelocity],
    /// A bit for each row whose end is wanted.
    pub wanted: u64,
    pub settings: &'a [&'a BoidSettings; BATCH + MOST_LANES],
    /// Whether all the rows have the first of the `settings`.
    pub are_alike: bool,
    pub context: &'a TickContext,
    pub ends: &'a mut Ends,
}

impl Kernel for Pursue<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { state, desires, wanted, settings, are_alike, context, ends } = self;
        (ends.plain, ends.inside) = (0, 0);
        for first in (0..desires.len()).step_by(L::COUNT) {
            if wanted >> first & ((1 << L::COUNT) - 1) == 0 {
                continue;
            }
            let WideComponents { position, velocity, heading, is_plain } =
                WideComponents::<L>::load(state, first, context);
            let each = settings[first..].first_chunk().expect("the settings are padded");
            let settings =
                if are_alike { LaneSettings::Same(each[0]) } else { LaneSettings::Each(each) };
            let course = Course { velocity, heading }.pursue(
                load_column(&desires[first..], |it| it.0),
                settings,
                context.any_propelled,
            );
            let mut end = position + course.velocity * context.dt;
            match context.space {
                Space::Xy => end.z = position.z,
                Space::Xz => end.y = position.y,
                Space::Xyz => {}
            }
            ends.plain |= u64::from(is_plain.to_bits()) << first;
            ends.inside |= u64::from(context.encloses(end).to_bits()) << first;
            for (vectors, [xs, ys, zs]) in
                [end, course.velocity, course.heading].into_iter().zip(&mut ends.columns)
            {
                vectors.store([xs, ys, zs], first);
            }
        }
    }
}
