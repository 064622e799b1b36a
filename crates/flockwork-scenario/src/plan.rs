//! A scenario that has been checked, and not yet started.

use bevy_app::App;

use crate::document::Cursor;
use crate::expect::Expectation;
use crate::setup::{Population, Setup};
use crate::team::Team;
use crate::timeline::Timeline;
use crate::{Behaviors, Error, Scenario};

pub(crate) struct Plan {
    /// It has everything but the boids.
    pub app: App,
    pub setup: Setup,
    pub population: Population,
    pub timeline: Timeline,
    pub expectations: Vec<Expectation>,
}

/// What a scenario that passed its [`check`](Scenario::check) holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contents {
    /// The number of flocks.
    pub flocks: usize,
    /// The number of boids that the flocks start with.
    pub boids: u64,
    /// The length of the run.
    pub ticks: u64,
    /// The number of events.
    pub events: usize,
    /// How many of those lie past the end of the run.
    pub late_events: usize,
    /// The number of expectations.
    pub expectations: usize,
}

impl Plan {
    /// Checks all but the state files that the flocks start from.
    pub fn read(scenario: &Scenario, behaviors: &Behaviors, team: &Team) -> Result<Self, Error> {
        let (document, files) = (scenario.document.clone(), scenario.files.clone());
        let (mut setup, app, population) = Setup::new(document, files, behaviors, team)?;
        let (timeline, expectations) = (Timeline::read(&setup)?, Expectation::read_all(&setup)?);
        if timeline.len() > 0 {
            let (mut stand_in, mut stage, _) =
                Setup::new(setup.document.clone(), setup.files, behaviors, team)?;
            timeline.clone().rehearse(&mut stand_in, stage.world_mut())?;
            setup.files = stand_in.files;
        }
        Ok(Self { app, setup, population, timeline, expectations })
    }

    pub fn load_boids(&mut self) -> Result<(), Error> {
        let Setup { document, names, flocks, files, space, .. } = &mut self.setup;
        let root = Cursor::root(document, *space, names);
        self.population.load(&root, flocks, files, false)
    }

    pub fn contents(&self) -> Contents {
        Contents {
            flocks: self.setup.flocks.len(),
            boids: self.population.count(),
            ticks: self.setup.timing.ticks,
            events: self.timeline.len(),
            late_events: self.timeline.later_than(self.setup.timing.ticks),
            expectations: self.expectations.len(),
        }
    }
}
