//! For `#[serde(with = "degrees")]`: an angle is radians in Rust and degrees in files.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<S: Serializer>(radians: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    f64::from(*radians).to_degrees().serialize(serializer)
}

/// Converting in double precision makes 360 exactly a full turn, and the round trip exact.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    f64::deserialize(deserializer).map(|degrees| degrees.to_radians() as f32)
}
