//! For `#[serde(with = "degrees")]`: an angle is radians in Rust and degrees in files.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Writes an angle in degrees.
pub fn serialize<S: Serializer>(radians: &f32, serializer: S) -> Result<S::Ok, S::Error> {
    f64::from(*radians).to_degrees().serialize(serializer)
}

/// Converting in double precision makes 360 exactly a full turn, and the round trip exact.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    f64::deserialize(deserializer).map(|degrees| degrees.to_radians() as f32)
}

/// The same for an `Option`.
pub mod optional {
    use super::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(transparent)]
    struct Angle(#[serde(with = "super")] f32);

    /// Writes an angle in degrees, if there is one.
    pub fn serialize<S: Serializer>(
        radians: &Option<f32>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        radians.map(Angle).serialize(serializer)
    }

    /// Reads an angle in degrees, if there is one.
    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<f32>, D::Error> {
        Ok(Option::<Angle>::deserialize(deserializer)?.map(|angle| angle.0))
    }
}

/// Stands for such an angle in a JSON Schema.
#[cfg(feature = "schema")]
pub struct Degrees;
