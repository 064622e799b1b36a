//! Reading boids from arrays, with the checks that the rows of a file get.

use flockwork::{Goal, Individual, SettingError, check};

use super::extras::Extras;
use super::row::Row;
use crate::error::Error;
use crate::files::BoidArrays;

impl BoidArrays {
    pub(crate) fn rows(&self) -> impl Iterator<Item = Result<Row, Error>> {
        (0..self.positions.len()).map(|number| {
            self.row(number).map_err(|error| Error::input(format_args!("row {number}: {error}")))
        })
    }

    fn row(&self, number: usize) -> Result<Row, SettingError> {
        let (position, goal) = (self.positions[number], self.goals.get(number).copied());
        let velocity = self.velocities.get(number).copied().unwrap_or_default();
        let mut own = Individual::default();
        own.radius = self.radii.get(number).copied();
        own.cruise_speed = self.cruise_speeds.get(number).copied();
        check::vector("positions", position)?;
        check::vector("velocities", velocity)?;
        check::vector("goals", goal.unwrap_or_default())?;
        own.validate()?;
        let individual = Some(own).filter(|own| *own != Individual::default());
        let extras = Extras { goal: goal.map(Goal), individual };
        Ok(Row { id: None, flock: None, position, velocity, extras })
    }
}
