//! A scenario that has been checked, and not yet started.

use bevy_app::App;
use flockwork_loader::front_end::{Plan, Share, headless_app};
use flockwork_loader::{Behaviors, Error, Scenario};

use crate::expect::Expectation;

/// A scenario that is set up in a headless app, except that its boids have not been spawned.
pub(crate) struct Checked {
    pub app: App,
    pub plan: Plan,
    pub expectations: Vec<Expectation>,
}

/// What a scenario that passed its [`check`] holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contents {
    /// The number of flocks.
    pub flocks: usize,
    /// The number of boids that the flocks start with.
    pub boids: u64,
    /// The number of areas.
    pub areas: usize,
    /// The number of links.
    pub links: usize,
    /// The length of the run, in ticks.
    pub ticks: u64,
    /// The number of events.
    pub events: usize,
    /// The number of expectations.
    pub expectations: usize,
    /// Remarks on things that are not mistakes, but may not be what was meant.
    pub notes: Vec<String>,
}

/// Checks a scenario, its events and the files that it names, without spawning any boid.
///
/// # Errors
/// Names the first thing that is wrong.
pub fn check(scenario: &Scenario, behaviors: &Behaviors) -> Result<Contents, Error> {
    let mut checked = Checked::read(scenario, behaviors, Share::default())?;
    checked.plan.load_boids()?;
    Ok(checked.contents())
}

impl Checked {
    /// Checks everything except the state files that the flocks start from.
    pub fn read(scenario: &Scenario, behaviors: &Behaviors, share: Share) -> Result<Self, Error> {
        let mut app = headless_app(behaviors);
        let mut plan = Plan::read(scenario, behaviors, share, app.world_mut())?;
        let expectations = Expectation::read_all(&plan.setup)?;
        plan.check_events()?;
        plan.check_ways(app.world_mut())?;
        Ok(Self { app, plan, expectations })
    }

    pub fn contents(&self) -> Contents {
        let Plan { setup, population, timeline } = &self.plan;
        let late = Some(timeline.later_than(setup.timing.ticks)).filter(|&late| late > 0);
        let late = late.map(|late| {
            format!("{late} of the events lie past the end of the run; `at` is in seconds")
        });
        let meshes = self.plan.describe_meshes(self.app.world());
        Contents {
            flocks: setup.flocks.len(),
            boids: population.count(),
            areas: setup.names.areas.len(),
            links: setup.names.links.len(),
            ticks: setup.timing.ticks,
            events: timeline.event_count(),
            expectations: self.expectations.len(),
            notes: late.into_iter().chain(meshes).chain(setup.notes(self.app.world())).collect(),
        }
    }
}
