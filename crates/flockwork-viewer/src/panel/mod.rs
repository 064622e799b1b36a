//! The controls beside the picture.

mod readout;
mod settings;
mod widgets;

use std::path::Path;

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32, RichText, Ui};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass};
use flockwork::{Boid, Clock};

use self::settings::Tree;
use crate::camera::{PanelWidth, Rig};
use crate::draw::{Coloring, Scale};
use crate::session::{SPEEDS, Session};

const WIDTH: f32 = 370.0;

const HELP: &str = "Space: pause\nRight: one tick\nUp, Down: speed\nR: restart\n1, 2, 3: colors\n\
    Click: select a boid, and Esc: none\nC: follow it\nF: frame everything\n\
    Drag a target: move it, with Shift if it travels\nDrag: orbit, or pan in a plane\nRight drag: pan\nWheel: zoom";

pub fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin::default())
        .insert_resource(PanelWidth(WIDTH))
        .add_systems(EguiPrimaryContextPass, show);
}

#[derive(Default)]
struct State {
    tree: Tree,
    save_as: Option<String>,
    /// The smoothed time between frames, in seconds.
    frame_time: f32,
}

fn show(
    mut contexts: EguiContexts,
    (mut session, mut rig, mut width): (NonSendMut<Session>, ResMut<Rig>, ResMut<PanelWidth>),
    (mut coloring, scale, time): (ResMut<Coloring>, Res<Scale>, Res<Time<Real>>),
    mut state: Local<State>,
) -> Result {
    let context = contexts.ctx_mut()?;
    state.frame_time = state.frame_time.lerp(time.delta_secs(), (2.0 * time.delta_secs()).min(1.0));
    let whole = egui::UiBuilder::new()
        .layer_id(egui::LayerId::background())
        .max_rect(context.viewport_rect());
    let panel = egui::Panel::left("controls").default_size(WIDTH).min_size(WIDTH);
    let panel = panel.show_inside(&mut Ui::new(context.clone(), "window".into(), whole), |ui| {
        ui.add_space(6.0);
        transport(ui, &mut session);
        status(ui, &session, state.frame_time);
        colors(ui, &mut coloring, *scale);
        saving(ui, &mut session, &mut state.save_as);
        ui.separator();
        egui::ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| state.tree.show(ui, &mut session));
    });
    width.0 = panel.response.rect.width();
    errors(context, &mut session, width.0);
    readout::show(context, &session, &mut rig);
    Ok(())
}

fn transport(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        let label = if session.is_paused { "Play" } else { "Pause" };
        session.is_paused ^= ui.add_sized([48.0, 18.0], egui::Button::new(label)).clicked();
        if ui.button("Step").clicked() {
            session.step();
        }
        if ui.button("Restart").clicked() {
            session.restart();
        }
        ui.add(
            egui::Slider::new(&mut session.speed, SPEEDS)
                .logarithmic(true)
                .max_decimals(2)
                .suffix("x"),
        );
        ui.label("?").on_hover_text(HELP);
    });
}

fn status(ui: &mut Ui, session: &Session, frame_time: f32) {
    let (world, clock) = (session.world(), session.world().resource::<Clock>());
    let boids = world.try_query::<&Boid>().map_or(0, |mut boids| boids.query(world).count());
    ui.label(format!(
        "{:.1} s, tick {}, {} boids, {:.1} ms a tick, {:.0} fps",
        clock.time(),
        clock.tick(),
        boids,
        session.tick_time().as_secs_f32() * 1e3,
        frame_time.recip(),
    ));
}

fn colors(ui: &mut Ui, coloring: &mut Coloring, scale: Scale) {
    ui.horizontal(|ui| {
        ui.label("Color by");
        ui.selectable_value(coloring, Coloring::Flock, "flock");
        ui.selectable_value(coloring, Coloring::Speed, "speed");
        ui.selectable_value(coloring, Coloring::Neighbors, "neighbors");
        for share in [0.0, 0.5, 1.0].into_iter().filter(|_| *coloring != Coloring::Flock) {
            let [red, green, blue] = Scale::color(share);
            ui.colored_label(
                Color32::from_rgb(red, green, blue),
                format!("{:.1}", scale.low.lerp(scale.high, share)),
            );
        }
    });
}

fn saving(ui: &mut Ui, session: &mut Session, save_as: &mut Option<String>) {
    let name = save_as.get_or_insert_with(|| session.source.suggested_path().display().to_string());
    ui.horizontal(|ui| {
        let label = if Path::new(name).exists() { "Overwrite" } else { "Save as" };
        if ui.add_sized([66.0, 18.0], egui::Button::new(label)).clicked() {
            session.save(Path::new(name));
        }
        ui.add(egui::TextEdit::singleline(name).desired_width(200.0));
        let revert = ui.add_enabled(session.source.is_tuned(), egui::Button::new("Revert"));
        if revert.on_hover_text("Undoes what has not been saved, and starts over").clicked() {
            session.revert();
        }
    });
}

fn errors(context: &egui::Context, session: &mut Session, left: f32) {
    let area =
        egui::Area::new("errors".into()).anchor(egui::Align2::LEFT_BOTTOM, [left + 8.0, -8.0]);
    area.show(context, |ui| {
        ui.set_max_width(context.viewport_rect().width() - left - 32.0);
        for error in [&mut session.file_error, &mut session.error] {
            let Some(text) = error else { continue };
            let banner = egui::Button::new(RichText::new(&*text).color(Color32::WHITE).size(14.0));
            if ui.add(banner.fill(Color32::from_rgb(140, 30, 40)).wrap()).clicked() {
                *error = None;
            }
        }
    });
}
