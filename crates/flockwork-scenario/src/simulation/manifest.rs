//! A record of what was run, for repeating it.

use std::io::Write;

use flockwork_loader::Error;
use serde_json::{Map, Value as Json, json};

use super::Simulation;
use crate::output::OutputFile;

impl Simulation {
    /// Writes, as JSON, the version, the seed, the settings at tick 0 with their defaults filled
    /// in, the checksums of the files read, and the present state hash.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_manifest(&self, mut file: OutputFile) -> Result<(), Error> {
        // The scenario is not set up again, which would ask for the memory of its boids once more.
        let (mut start, world) = (self.setup.clone(), &self.world_at_start);
        start.document = self.scenario.document().clone();
        let (settings, derived) = start.resolved_settings(world)?;

        let files = self.setup.files.checksums.iter();
        let files =
            files.map(|(name, sum)| (name.clone(), json!({ "crc32": format!("{sum:08x}") })));
        let changes = self.changes.iter().map(|(tick, set)| json!({ "tick": tick, "set": set }));
        let manifest = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "scenario": self.scenario.name(),
            "seed": world.seed,
            "ticks": self.tick(),
            "state_hash": format!("{:016x}", self.state_hash()),
            "settings": settings,
            "derived": derived,
            "changes": changes.collect::<Json>(),
            "files": files.collect::<Map<_, _>>(),
        });
        writeln!(file, "{manifest:#}").map_err(|error| file.failed(error))?;
        file.finish()
    }
}
