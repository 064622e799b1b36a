//! The keyboard, and the mouse outside the panels.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy::window::WindowEvent;
use bevy_egui::input::{EguiWantsInput, egui_wants_any_keyboard_input};
use flockwork::prelude::*;

use crate::camera::{PanelWidth, Rig};
use crate::draw::Coloring;
use crate::phase::Phase;
use crate::session::{SPEEDS, Session};

/// How near to a boid or a target a click must be to hit it, in pixels.
const REACH: f32 = 24.0;

/// A press that moves less than this many pixels is a click.
const DRAG_THRESHOLD: f32 = 4.0;

pub fn plugin(app: &mut App) {
    let systems = (keys.run_if(not(egui_wants_any_keyboard_input)), pointer, zoom);
    app.add_systems(Update, systems.chain().in_set(Phase::Input));
}

fn keys(
    keys: Res<ButtonInput<KeyCode>>,
    mut session: NonSendMut<Session>,
    mut rig: ResMut<Rig>,
    mut coloring: ResMut<Coloring>,
) {
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Space => session.is_paused ^= true,
            KeyCode::ArrowRight => session.step(),
            KeyCode::ArrowUp => session.speed = (session.speed * 2.0).min(*SPEEDS.end()),
            KeyCode::ArrowDown => session.speed = (session.speed / 2.0).max(*SPEEDS.start()),
            KeyCode::KeyR => session.restart(),
            KeyCode::KeyF => (rig.is_framing, rig.follows_selected) = (true, false),
            KeyCode::KeyC => rig.follows_selected ^= true,
            KeyCode::Escape => session.select(None),
            KeyCode::Digit1 => *coloring = Coloring::Flock,
            KeyCode::Digit2 => *coloring = Coloring::Speed,
            KeyCode::Digit3 => *coloring = Coloring::Neighbors,
            _ => {}
        }
    }
}

#[derive(Default)]
struct Pointer {
    at: Vec2,
    gesture: Option<Gesture>,
}

enum Gesture {
    /// The left button went down at this pixel, and the pointer has not moved yet.
    Press(Vec2),
    Orbit,
    Pan,
    /// The target with this name is being dragged, on the plane that faces the camera and passes
    /// through this point.
    Drag(String, Vec3),
}

type View<'a> = (&'a Camera, &'a GlobalTransform);

/// Goes through the events in their order, since a slow frame may hold a whole gesture.
fn pointer(
    mut events: MessageReader<WindowEvent>,
    (window, view): (Single<&Window>, Single<View<'static>>),
    (egui, panel, keys): (Res<EguiWantsInput>, Res<PanelWidth>, Res<ButtonInput<KeyCode>>),
    (mut session, mut rig): (NonSendMut<Session>, ResMut<Rig>),
    mut pointer: Local<Pointer>,
) {
    let (space, mut dragged) = (session.space(), None);
    for event in events.read() {
        match event {
            WindowEvent::MouseButtonInput(input) if !input.state.is_pressed() => {
                if let Some(Gesture::Press(at)) = pointer.gesture.take() {
                    let boid = boid_at(at, &session, *view);
                    session.select(boid);
                }
            }
            WindowEvent::MouseButtonInput(_)
                if pointer.at.x < panel.0 || egui.is_pointer_over_area() => {}
            WindowEvent::MouseButtonInput(input) => {
                let is_left = input.button == MouseButton::Left;
                pointer.gesture =
                    Some(if is_left { Gesture::Press(pointer.at) } else { Gesture::Pan });
            }
            WindowEvent::CursorMoved(moved) => {
                let step = moved.position - std::mem::replace(&mut pointer.at, moved.position);
                if let Some(Gesture::Press(start)) = pointer.gesture
                    && start.distance(moved.position) > DRAG_THRESHOLD
                {
                    let otherwise = if space.is_planar() { Gesture::Pan } else { Gesture::Orbit };
                    let pins = keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
                    pointer.gesture =
                        Some(target_at(start, &session, *view, pins).unwrap_or(otherwise));
                }
                match &pointer.gesture {
                    Some(Gesture::Orbit) => {
                        rig.angles += step * Vec2::new(-0.005, 0.005);
                        rig.angles.y = rig.angles.y.clamp(-1.55, 1.55);
                    }
                    Some(Gesture::Pan) => {
                        let shift = rig.rotation(space)
                            * Vec3::new(-step.x, step.y, 0.0)
                            * rig.pixel(&window);
                        (rig.focus, rig.is_framing, rig.follows_selected) =
                            (rig.focus + shift, false, false);
                    }
                    Some(Gesture::Drag(name, through)) => dragged = Some((name.clone(), *through)),
                    Some(Gesture::Press(_)) | None => {}
                }
            }
            _ => {}
        }
    }

    let (camera, eye) = *view;
    if let Some((name, through)) = dragged
        && let Ok(ray) = camera.viewport_to_world(eye, pointer.at)
        && let Some(place) = ray.plane_intersection_point(through, InfinitePlane3d::new(eye.back()))
    {
        let [x, y, z] = space.flatten(place).to_array();
        let quote = if name.contains('"') { '\'' } else { '"' };
        session.tune(
            &format!("targets.{quote}{name}{quote}"),
            &format!("{{ position = [{x:?}, {y:?}, {z:?}] }}"),
            true,
        );
        rig.is_framing = false;
    }
}

/// Returns the one of `things` that is drawn nearest to `pixel`, if any is within [`REACH`].
fn nearest<T>(
    pixel: Vec2,
    things: impl Iterator<Item = (T, Vec3)>,
    (camera, eye): View,
) -> Option<(T, Vec3)> {
    let seen = things.filter_map(|thing| {
        Some((camera.world_to_viewport(eye, thing.1).ok()?.distance(pixel), thing))
    });
    seen.filter(|(distance, _)| *distance < REACH)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, thing)| thing)
}

/// Starts to drag the target at `pixel`. A moving target loses its keyframes or path when it is
/// dragged, so it is picked only if `pins` is set.
fn target_at(pixel: Vec2, session: &Session, view: View, pins: bool) -> Option<Gesture> {
    let travels = |target: Entity| {
        session.world().get::<Keyframes>(target).is_some()
            || session.world().get::<Patrol>(target).is_some()
    };
    let targets = session
        .targets()
        .into_iter()
        .filter(|&(_, target)| pins || !travels(target))
        .filter_map(|(name, target)| Some((name, session.shown(target)?)));
    nearest(pixel, targets, view).map(|(name, place)| Gesture::Drag(name, place))
}

fn boid_at(pixel: Vec2, session: &Session, view: View) -> Option<Entity> {
    let mut boids = session.world().try_query_filtered::<Entity, With<Boid>>()?;
    let boids = boids.iter(session.world()).filter_map(|boid| Some((boid, session.shown(boid)?)));
    nearest(pixel, boids, view).map(|(boid, _)| boid)
}

/// Zooms with the mouse wheel, keeping the point under the pointer in place.
fn zoom(
    (scroll, window): (Res<AccumulatedMouseScroll>, Single<&Window>),
    (egui, panel): (Res<EguiWantsInput>, Res<PanelWidth>),
    (session, mut rig): (NonSend<Session>, ResMut<Rig>),
) {
    let Some(at) =
        window.cursor_position().filter(|at| at.x > panel.0 && !egui.is_pointer_over_area())
    else {
        return;
    };
    let notches =
        if scroll.unit == MouseScrollUnit::Line { scroll.delta.y } else { scroll.delta.y / 50.0 };
    if notches != 0.0 {
        let (before, off_center) =
            (rig.pixel(&window), at - (window.size() + Vec2::X * panel.0) / 2.0);
        (rig.height, rig.is_framing) =
            ((rig.height * 0.85_f32.powf(notches)).clamp(1e-6, 1e12), false);
        let shift = Vec3::new(off_center.x, -off_center.y, 0.0) * (before - rig.pixel(&window));
        rig.focus = rig.focus + rig.rotation(session.space()) * shift;
    }
}
