//! The keys of an `[[expect]]` table. They are here because they belong to the schema of scenario
//! files. Checking and measuring them takes metrics, which `flockwork-scenario` has.

// A doc comment on these types would become a description in the schema.
#![allow(missing_docs)]

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Keys {
    /// What to measure, such as "polarization" or "target_distance:roost".
    pub metric: String,
    /// Measures this flock, rather than all boids.
    pub flock: Option<String>,
    /// The least that is right.
    pub min: Option<f64>,
    /// The most that is right.
    pub max: Option<f64>,
    /// Which values count. The mean if `after` or `before` is given, otherwise the last.
    pub when: Option<When>,
    /// Leaves out the time before this, in seconds.
    pub after: Option<f64>,
    /// Leaves out the time after this, in seconds.
    pub before: Option<f64>,
    /// How many seconds lie between measurements. One tick by default.
    pub every: Option<f64>,
    /// What the expectation ends with: the "run" by default, or the "file".
    pub ends_with: Option<EndsWith>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EndsWith {
    /// Wherever the run stops.
    Run,
    /// After the `ticks` that the file itself gives. A shorter run skips the expectation, and the
    /// rest of a longer one does not count.
    File,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum When {
    /// Their mean.
    Mean,
    /// Each one.
    Always,
    /// The one after the last tick.
    End,
}
