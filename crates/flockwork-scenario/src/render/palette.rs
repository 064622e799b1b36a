//! The colors of a picture.

use glam::Vec3;
use serde::Deserialize;

pub(crate) type Rgb = [u8; 3];

pub(super) const BACKGROUND: Rgb = [14, 18, 28];
pub(super) const SCENERY: Rgb = [176, 188, 208];

/// For the flocks that have no color of their own, in name order.
pub(crate) const FLOCKS: [Rgb; 6] = [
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

/// As a file gives it.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Color(pub Rgb);

impl TryFrom<String> for Color {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits =
            text.strip_prefix('#').filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let [_, rgb @ ..] = number.ok_or("expected a color such as \"#ff8800\"")?.to_be_bytes();
        Ok(Self(rgb))
    }
}
