//! A record of what was run, for repeating it.

use std::io::Write;

use serde_json::{Map, Value as Json, json};

use super::Simulation;
use crate::document::{Key, Node};
use crate::setup::Setup;
use crate::{Error, OutputFile, schema};

impl Simulation {
    /// Writes, as JSON, the version, the seed, the settings at tick 0 with their defaults filled
    /// in, the checksums of the files read, and the present state hash.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_manifest(&self, mut file: OutputFile) -> Result<(), Error> {
        let (document, files) = (self.scenario.document.clone(), self.setup.files.clone());
        let (start, app, _) = Setup::new(document, files, &self.setup.behaviors, self.team())?;
        let world = app.world().resource::<flockwork::WorldSettings>();

        let (mut settings, mut derived): (Node, _) = (start.document.root.clone(), Map::new());
        for setting in schema::settings(&start, &Key::default())
            .into_iter()
            .filter(|setting| !setting.is_given)
        {
            match setting.value {
                Some(value) if setting.is_derived => {
                    derived.insert(setting.key.to_string(), value);
                }
                Some(value) => {
                    let node = settings.with_json(&value);
                    node.map_or(Ok(()), |node| settings.set(&setting.key.0, node))?;
                }
                None => {}
            }
        }
        if let Some((min, max)) = world.bounds.corners() {
            for (key, corner) in [("world.bounds.min", min), ("world.bounds.max", max)] {
                derived.insert(key.into(), corner.to_array().map(schema::number).to_vec().into());
            }
        }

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
            "settings": settings.to_json(),
            "derived": derived,
            "changes": changes.collect::<Json>(),
            "files": files.collect::<Map<_, _>>(),
        });
        writeln!(file, "{manifest:#}").map_err(|error| file.failed(error))?;
        file.finish()
    }
}
