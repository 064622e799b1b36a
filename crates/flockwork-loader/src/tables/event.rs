//! The keys of an `[[events]]` table that say when it happens.

use schemars::JsonSchema;
use serde::Deserialize;

use super::world::Timing;
use crate::document::Cursor;
use crate::error::Error;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// When it first happens, in seconds.
    #[serde(default)]
    pub at: f64,
    /// Repeats it after this many seconds.
    pub every: Option<f64>,
    /// How often it happens in all.
    pub times: Option<u64>,
    /// The last moment at which it may repeat, in seconds.
    pub until: Option<f64>,
    /// How many seconds its ramps take.
    pub over: Option<f64>,
    /// How its ramps get from one value to the other.
    pub ease: Option<Ease>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ease {
    /// At a steady rate.
    #[default]
    Linear,
    /// Starting and ending gently.
    Smooth,
}

impl Keys {
    pub fn validate(&self, table: &Cursor, timing: Timing) -> Result<(), Error> {
        let times = [Some(self.at), self.every, self.until, self.over];
        Timing::check_times(table, ["at", "every", "until", "over"].into_iter().zip(times))?;
        let needs = [
            ("times", "every"),
            ("until", "every"),
            ("over", "ramp"),
            ("ease", "ramp"),
            ("ramp", "over"),
        ];
        for (key, other) in needs {
            if table.get(key).is_some() && table.get(other).is_none() {
                return Err(table.refuse(key, format_args!("needs `{other}`")));
            }
        }
        let dt = timing.dt.as_secs_f64();
        // A tick's length is rounded to the nanosecond.
        if self.every.is_some_and(|every| every < dt - 1e-9) {
            Err(table.refuse("every", format_args!("must be at least one tick, which is {dt} s")))
        } else if self.times == Some(0) {
            Err(table.refuse("times", "must be at least 1"))
        } else if self.until.is_some_and(|until| until < self.at) {
            Err(table.refuse("until", "must not come before `at`"))
        } else {
            Ok(())
        }
    }
}
