//! Asking a run for ways through its level.

use flockwork::level::{Ways, read_level};
use flockwork::{Route, check};
use flockwork_loader::Error;
use glam::Vec3;

use super::Simulation;

impl Simulation {
    /// The way that a boid of the `flock` with this name would take between two points of the level as it is now, if
    /// there is one. The name can be left out if there is only one flock, or only one that does not fly.
    ///
    /// # Errors
    /// If there is no such flock, or if a point is not finite.
    pub fn route(
        &mut self,
        start: Vec3,
        end: Vec3,
        flock: Option<&str>,
    ) -> Result<Option<Route>, Error> {
        check::vector("start", start).and(check::vector("end", end)).map_err(Error::input)?;
        let wanted = flock.map(|name| self.flock(name)).transpose()?;
        read_level(self.app.world_mut());
        let flocks =
            self.flocks().iter().filter(|it| wanted.is_none_or(|wanted| wanted == it.entity));
        let mut flocks = Vec::from_iter(flocks.map(|it| (it, it.traveler(self.world()))));
        if flocks.iter().any(|it| it.1.is_some()) {
            flocks.retain(|it| it.1.is_some());
        }
        let ways = Ways::of(self.world());
        let route = match &flocks[..] {
            [] => return Err(Error::input("a route needs a flock")),
            [(_, Some(traveler))] => ways.route(traveler, start, end),
            [(flier, None)] => {
                let flock = (Some(flier.entity), self.world().get(flier.entity));
                ways.flight(flock, &flier.settings, [start, end])
            }
            several => {
                return Err(Error::input(
                    "a route needs the name of a `flock`, since there are several",
                )
                .with_choices("", several.iter().map(|it| &it.0.name)));
            }
        };
        Ok(route.filter(|route| route.reaches))
    }
}
