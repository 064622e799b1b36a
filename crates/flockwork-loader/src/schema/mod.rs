//! The JSON Schema of scenario files, and what it tells about the settings of one scenario.

mod controls;
mod defaults;
mod file;
mod settings;

pub use self::controls::{Setting, SettingValue};
pub(crate) use self::settings::setting;
