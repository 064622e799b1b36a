//! The colors of a picture.

use glam::Vec3;

pub(super) type Rgb = [u8; 3];

pub(super) const BACKGROUND: Rgb = [14, 18, 28];
pub(super) const SCENERY: Rgb = [176, 188, 208];

/// By flock, in name order.
pub(super) const FLOCKS: [Rgb; 6] = [
    [120, 205, 255],
    [255, 150, 80],
    [150, 235, 130],
    [255, 120, 190],
    [250, 225, 100],
    [190, 160, 255],
];

/// `color` at `strength` from 0 to 1, against the background.
pub(super) fn faded(color: Rgb, strength: f32) -> Rgb {
    let [from, to] = [BACKGROUND, color].map(|color| Vec3::from_array(color.map(f32::from)));
    from.lerp(to, strength).round().to_array().map(|channel| channel as u8)
}
