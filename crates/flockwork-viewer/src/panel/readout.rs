//! The selected boid's rules, in numbers.

use bevy::color::ColorToPacked;
use bevy_egui::egui::{self, Color32};
use flockwork::steering::Behavior;
use flockwork::{BoidId, Readout, Velocity};

use crate::camera::Rig;
use crate::draw::{NeighborCount, color_of_rule};
use crate::session::Session;

pub(super) fn show(context: &egui::Context, session: &Session, rig: &mut Rig) -> Option<()> {
    let boid = session.world().get_entity(session.selected?).ok()?;
    let (id, velocity, readout) =
        (boid.get::<BoidId>()?, boid.get::<Velocity>()?, boid.get::<Readout>()?);
    let window = egui::Window::new(format!("Boid {}", id.0)).id("boid".into()).resizable(false);
    window.anchor(egui::Align2::RIGHT_TOP, [-8.0, 8.0]).show(context, |ui| {
        ui.horizontal(|ui| {
            ui.label(format!("speed {:.2}", velocity.length()));
            ui.checkbox(&mut rig.follows_selected, "follow");
        });
        if readout.contributions().is_empty() && session.is_paused {
            ui.label("Its rules show after the next tick.");
        }
        egui::Grid::new("rules").striped(true).show(ui, |ui| {
            for title in ["rule", "priority", "desire", "granted", "neighbors"] {
                ui.strong(title);
            }
            ui.end_row();
            let rules =
                readout.contributions().iter().filter(|rule| rule.behavior != NeighborCount::NAME);
            for (number, rule) in rules.enumerate() {
                let [red, green, blue, _] = color_of_rule(number).to_u8_array();
                ui.colored_label(Color32::from_rgb(red, green, blue), rule.behavior);
                ui.label(rule.result.priority().to_string());
                ui.label(format!("{:.2}", rule.result.direction_desire()));
                ui.label(format!("{:.2}", rule.direction_share));
                ui.label(rule.range.map_or(String::new(), |_| rule.neighbors.len().to_string()));
                ui.end_row();
            }
        });
    });
    Some(())
}
