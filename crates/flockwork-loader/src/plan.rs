//! The steps from a parsed scenario to a world that is ready for its boids.

use bevy_app::App;
use bevy_ecs::world::World;
use flockwork::level::read_level;
use flockwork::{FlockworkPlugin, Gait, InFlock, Journey, Orientation};

use crate::behaviors::Behaviors;
use crate::document::Assignment;
use crate::error::Error;
use crate::scenario::Scenario;
use crate::setup::{Population, Setup, check_journeys, notes_on_links};
use crate::share::Share;
use crate::tables::obstacle;
use crate::timeline::Timeline;

/// An app that has the plugin and `behaviors`, and nothing else.
pub fn headless_app(behaviors: &Behaviors) -> App {
    let mut app = App::new();
    app.add_plugins(FlockworkPlugin::default());
    behaviors.register(&mut app);
    // A read-only query finds no boid at all if it asks for a component that is not registered.
    app.world_mut().register_bundle::<(InFlock, Orientation, Gait)>();
    app
}

/// A scenario that is set up in a world, except that its boids have not been spawned.
pub struct Plan {
    /// The link between the document and its entities.
    pub setup: Setup,
    /// The boids that the flocks start with.
    pub population: Population,
    /// The events, none of which has been played.
    pub timeline: Timeline,
}

impl Plan {
    /// Sets up all but the boids in `world`. A failure leaves the world half set up.
    pub fn read(
        scenario: &Scenario,
        behaviors: &Behaviors,
        share: Share,
        world: &mut World,
    ) -> Result<Self, Error> {
        let (document, files) = (scenario.document.clone(), scenario.files.clone());
        let (setup, population) = Setup::new(document, files, behaviors, share, world)?;
        Ok(Self { timeline: Timeline::read(&setup)?, setup, population })
    }

    /// Finds all the mistakes in a scratch world, so that they leave nothing behind in a real one, and reads
    /// all the files.
    pub fn checked(scenario: &Scenario, behaviors: &Behaviors) -> Result<Self, Error> {
        let mut plan =
            Self::read(scenario, behaviors, Share::default(), headless_app(behaviors).world_mut())?;
        plan.check_events()?;
        plan.load_boids()?;
        Ok(plan)
    }

    /// Finds the mistakes in the events by playing them in a scratch world. That also reads the
    /// files that they name, so none is read during the run.
    pub fn check_events(&mut self) -> Result<(), Error> {
        if self.timeline.event_count() == 0 {
            return Ok(());
        }
        let Setup { document, files, behaviors, share, notes, .. } = &mut self.setup;
        let mut app = headless_app(behaviors);
        let (mut scratch, _) = Setup::new(
            document.clone(),
            std::mem::take(files),
            behaviors,
            *share,
            app.world_mut(),
        )?;
        self.timeline.clone().dry_run(&mut scratch, app.world_mut())?;
        *files = scratch.files;
        notes.extend(scratch.notes);
        Ok(())
    }

    /// Finds the steps of journeys and the links that cannot be reached in `world`, where the scenario has just been set up.
    pub fn check_ways(&mut self, world: &mut World) -> Result<(), Error> {
        let travels = self.setup.flocks.iter().any(|it| world.get::<Journey>(it.entity).is_some());
        if !travels && self.setup.names.links.is_empty() {
            return Ok(());
        }
        read_level(world);
        let notes = check_journeys(&self.setup.root(), &self.setup.flocks, world)?;
        let on_links = notes_on_links(&self.setup, world);
        self.setup.notes.extend(notes.into_iter().chain(on_links));
        Ok(())
    }

    /// Reads the state files that the flocks start from.
    pub fn load_boids(&mut self) -> Result<(), Error> {
        self.setup.load(&mut self.population, false)
    }

    /// Gives `world` the settings that it had at `tick` in an earlier run, without spawning or
    /// despawning any boid. `changes` are the assignments made during that run, with their ticks.
    pub fn skip_to(
        &mut self,
        tick: u64,
        changes: &[(u64, String)],
        world: &mut World,
    ) -> Result<(), Error> {
        let Self { timeline, setup, .. } = self;
        if !changes.iter().map(|change| change.0).chain([tick]).is_sorted() {
            return Err(Error::input("its changes are out of order"));
        }
        for (tick, assignment) in changes {
            timeline.skip_to(*tick, setup)?;
            let change = Assignment::parse(assignment)?;
            timeline.cancel_ramps(&setup.document.canonical_key(&change.key));
            setup.document.set(change)?;
        }
        timeline.skip_to(tick, setup)?;
        setup.parts().iter().try_for_each(|part| setup.apply(part, world))
    }

    /// Describes the size and the solidity of each obstacle that comes from the file of a mesh.
    pub fn describe_meshes(&self, world: &World) -> Vec<String> {
        let meshes = self.setup.names.obstacles.iter().filter_map(|(name, &entity)| {
            let shape = self.setup.root().nearest(&["obstacles", name, "shape"]);
            shape.node.is_word("mesh").then_some(())?;
            obstacle::describe_mesh(name, world.entity(entity))
        });
        meshes.collect()
    }
}
