//! A scenario that has been checked, and not yet started.

use bevy_app::App;

use crate::document::Cursor;
use crate::expect::Expectation;
use crate::setup::{Population, Setup, obstacle};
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
#[derive(Clone, Debug, PartialEq)]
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
    /// The number of expectations.
    pub expectations: usize,
    /// What is no mistake, but may not be what was meant, in words.
    pub notes: Vec<String>,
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
        let late = Some(self.timeline.later_than(self.setup.timing.ticks)).filter(|&late| late > 0);
        let late = late.map(|late| {
            format!("{late} of the events lie past the end of the run; `at` is in seconds")
        });
        let meshes = self.setup.names.obstacles.iter().filter_map(|(name, &entity)| {
            self.setup.document.root.get(&["obstacles", name, "file"])?;
            obstacle::describe_mesh(name, self.app.world().entity(entity))
        });
        Contents {
            flocks: self.setup.flocks.len(),
            boids: self.population.count(),
            ticks: self.setup.timing.ticks,
            events: self.timeline.len(),
            expectations: self.expectations.len(),
            notes: late.into_iter().chain(meshes).collect(),
        }
    }
}
