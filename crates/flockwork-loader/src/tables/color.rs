//! The colors of flocks.

use serde::Deserialize;

/// The colors of the flocks that give none, which take them in name order.
pub(crate) const DEFAULT_COLORS: [[u8; 3]; 6] = [
    [120, 205, 255],
    [255, 150, 80],
    [150, 235, 130],
    [255, 120, 190],
    [250, 225, 100],
    [190, 160, 255],
];

/// An sRGB color, which a file gives as "#rrggbb".
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Color(pub [u8; 3]);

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
