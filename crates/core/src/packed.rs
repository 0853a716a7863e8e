//! Serialises a long vector as Base64 of its little-endian floats, at half the size of decimals.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<S: Serializer>(values: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
    let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    serializer.serialize_str(&STANDARD.encode(bytes))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
    let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(Error::custom)?;
    let (whole, rest) = bytes.as_chunks();
    let values: Vec<_> = whole.iter().copied().map(f32::from_le_bytes).collect();
    match rest.is_empty() && values.iter().all(|value| value.is_finite()) {
        true => Ok(values),
        false => Err(Error::custom("these are not finite 32-bit numbers")),
    }
}
