//! `flockwork list` and `flockwork show`.

use flockwork_loader::Error;
use flockwork_scenario::BuiltIn;

use crate::console;

pub fn list() -> Result<(), Error> {
    console::print(&console::table(
        BuiltIn::ALL.iter().map(|scenario| (scenario.name(), scenario.summary())),
    ))
}

pub fn show(name: &str) -> Result<(), Error> {
    console::print(BuiltIn::named(name)?.text())
}
