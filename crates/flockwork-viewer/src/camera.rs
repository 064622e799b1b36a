//! A camera that orbits in 3D, and looks straight at a plane.

use bevy::camera::ScalingMode;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use flockwork::prelude::*;

use crate::phase::Phase;
use crate::session::Session;

const FIELD_OF_VIEW: f32 = 0.7;

pub fn plugin(app: &mut App) {
    let spawn = |mut commands: Commands| {
        commands.spawn((Camera3d::default(), Tonemapping::None));
    };
    app.insert_resource(ClearColor(Color::srgb_u8(14, 18, 28)))
        .init_resource::<Rig>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (frame, place).chain().in_set(Phase::Frame));
}

/// How much of the window's left side the panel covers, in pixels.
#[derive(Resource)]
pub struct PanelWidth(pub f32);

#[derive(Resource)]
pub struct Rig {
    pub focus: Vec3,
    /// How much of the world is seen from top to bottom, at the focus.
    pub height: f32,
    /// The azimuth and the elevation, in radians.
    pub angles: Vec2,
    /// Whether the camera keeps everything in view, which it does until the user moves it.
    pub is_framing: bool,
    pub follows_selected: bool,
}

impl Default for Rig {
    fn default() -> Self {
        let angles = Vec2::new(0.42, 0.5);
        Self { focus: Vec3::ZERO, height: 0.0, angles, is_framing: true, follows_selected: false }
    }
}

impl Rig {
    pub fn rotation(&self, space: Space) -> Quat {
        match space {
            Space::Xy => Quat::IDENTITY,
            Space::Xz => Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2),
            _ => Quat::from_euler(EulerRot::YXZ, self.angles.x, -self.angles.y, 0.0),
        }
    }

    /// Returns the size of a pixel at the focus, in world units.
    pub fn pixel(&self, window: &Window) -> f32 {
        self.height / window.height().max(1.0)
    }
}

fn frame(
    mut rig: ResMut<Rig>,
    (session, time): (NonSend<Session>, Res<Time>),
    (window, panel): (Single<&Window>, Res<PanelWidth>),
) {
    if let Some(position) =
        session.selected.filter(|_| rig.follows_selected).and_then(|boid| session.shown(boid))
    {
        (rig.focus, rig.is_framing) = (position, false);
    }
    if !rig.is_framing {
        return;
    }
    let (space, (min, max)) = (session.space(), extent(&session));
    let aspect = ((window.width() - panel.0) / window.height()).max(0.1);
    let size = (rig.rotation(space).inverse() * space.flatten(max - min)).abs();
    let height = match space.is_planar() {
        true => 1.1 * size.y.max(size.x / aspect),
        false => 0.95 * size.length() / aspect.min(1.0),
    };
    let share = if rig.height == 0.0 { 1.0 } else { (3.0 * time.delta_secs()).min(1.0) };
    rig.focus = rig.focus.lerp(space.flatten(min.midpoint(max)), share);
    rig.height = rig.height.lerp(height, share);
}

/// Returns the box to keep in view: the bounds, or else the box around the targets, the paths and a
/// sample of the boids.
fn extent(session: &Session) -> (Vec3, Vec3) {
    const SAMPLED: usize = 2000;
    let world = session.world();
    if let Some(corners) = world.resource::<WorldSettings>().bounds.corners() {
        return corners;
    }
    let mut points: Vec<Vec3> =
        session.targets().iter().filter_map(|target| session.shown(target.1)).collect();
    if let Some(mut paths) = world.try_query::<&Path>() {
        points.extend(paths.iter(world).flat_map(Path::points));
    }
    if let Some(mut boids) = world.try_query_filtered::<&Position, With<Boid>>() {
        let stride = boids.query(world).count() / SAMPLED + 1;
        points.extend(boids.iter(world).step_by(stride).map(|position| position.0));
    }
    let ranges = session.simulation.flocks().iter().map(|flock| flock.settings.perception().range);
    let margin = ranges.reduce(f32::min).unwrap_or(1.0);
    let [min, max] =
        [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
    (min - margin, max + margin)
}

fn place(
    camera: Single<(&mut Transform, &mut Projection)>,
    (rig, session): (Res<Rig>, NonSend<Session>),
    (window, panel): (Single<&Window>, Res<PanelWidth>),
) {
    let (mut transform, mut projection) = camera.into_inner();
    let distance = rig.height / 2.0 / (FIELD_OF_VIEW / 2.0).tan();
    // The focus is in the middle of what the panel leaves free.
    let offset = Vec3::new(-panel.0 / 2.0 * rig.pixel(&window), 0.0, distance);
    transform.rotation = rig.rotation(session.space());
    transform.translation = rig.focus + transform.rotation * offset;
    let (near, far) = (distance / 1000.0, distance * 1000.0);
    *projection = if session.space().is_planar() {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: rig.height };
        OrthographicProjection {
            scaling_mode,
            near: -far,
            far,
            ..OrthographicProjection::default_3d()
        }
        .into()
    } else {
        PerspectiveProjection {
            fov: FIELD_OF_VIEW,
            near,
            far,
            near_clip_plane: Vec4::new(0.0, 0.0, -1.0, -near),
            ..default()
        }
        .into()
    };
}
