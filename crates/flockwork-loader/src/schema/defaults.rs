//! A scenario's settings with their defaults written out.

use flockwork::WorldSettings;
use serde_json::{Map, Value as Json};

use super::settings;
use crate::document::Key;
use crate::error::Error;
use crate::schema_builder::number;
use crate::setup::Setup;

impl Setup {
    /// Returns the document with its fixed defaults filled in, and by dotted key the defaults that
    /// follow from other settings. `world` must be the settings of the world that was set up.
    pub fn resolved_settings(
        &self,
        world: &WorldSettings,
    ) -> Result<(Json, Map<String, Json>), Error> {
        let (mut settings, mut derived) = (self.document.root.clone(), Map::new());
        for setting in settings::settings(self, &Key::default())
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
                derived.insert(key.into(), corner.to_array().map(number).to_vec().into());
            }
        }
        Ok((settings.to_json(), derived))
    }
}
