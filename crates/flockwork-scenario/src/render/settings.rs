//! The choices that a picture offers.

use std::time::Duration;

use super::view::View;

/// The settings of a [`Renderer`](crate::Renderer).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderSettings {
    /// The width and height in pixels. 800 by 600 by default.
    pub size: [u32; 2],
    /// How long an animation shows each frame, kept between 0.02 and 0.1 seconds. 0.04 by default.
    pub frame_time: Duration,
    /// The direction to look from. By default a plane is seen face on, and a 3D world from the
    /// front, right and above.
    pub camera: Option<View>,
    /// The name of a flock to keep in the picture, rather than the whole world.
    pub follow: Option<String>,
    /// How far back in simulated time the trails reach. See
    /// [`Renderer::trace`](crate::Renderer::trace).
    /// There are no trails by default.
    pub trails: Duration,
    /// The state of a formula to color the boids by, in place of their flocks' colors.
    pub color_by: Option<String>,
    /// Takes that state as a phase with this period, whose colors go once around.
    pub color_period: Option<f32>,
}

impl RenderSettings {
    flockwork::setters! {
        with_size => size: [u32; 2],
        with_frame_time => frame_time: Duration,
        with_camera => camera: Some(View),
        with_follow => follow: Some(String),
        with_trails => trails: Duration,
        with_color_by => color_by: Some(String),
        with_color_period => color_period: Some(f32),
    }
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self {
            size: [800, 600],
            frame_time: Duration::from_millis(40),
            camera: None,
            follow: None,
            trails: Duration::ZERO,
            color_by: None,
            color_period: None,
        }
    }
}
