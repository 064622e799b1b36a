//! Checks for settings, as used by [`Behavior::validate`](crate::steering::Behavior::validate).
//!
//! The limits keep squares and products of settings within the range of an `f32`.

use std::fmt::Display;

use glam::Vec3;

/// The largest size of any finite setting or coordinate.
pub const LARGEST: f32 = 1e12;

/// The smallest value of a setting that must be positive.
pub const SMALLEST: f32 = 1e-9;

/// A setting that is out of range or contradicts another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {problem}")]
pub struct SettingError {
    key: String,
    problem: String,
}

impl SettingError {
    /// `problem` completes a sentence that starts with the key, such as "must be even". An empty
    /// key stands for the behavior as a whole.
    #[cold]
    pub fn new(key: &str, problem: impl Display) -> Self {
        Self { key: key.to_owned(), problem: problem.to_string() }
    }

    /// The setting's name, dotted if it lies inside another.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What is wrong with it.
    pub fn problem(&self) -> &str {
        &self.problem
    }

    /// The same error, for a setting that lies inside `parent`.
    #[cold]
    #[must_use]
    pub fn inside(self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { key: format!("{parent}{dot}{}", self.key), ..self }
    }
}

#[inline]
fn require(
    key: &str,
    value: Option<f32>,
    holds: impl Fn(f32) -> bool,
    what: &str,
) -> Result<(), SettingError> {
    match value {
        Some(value) if !holds(value) => Err(refuse(key, value, what)),
        _ => Ok(()),
    }
}

#[cold]
fn refuse(key: &str, value: f32, what: &str) -> SettingError {
    SettingError::new(key, format_args!("must be {what}, not {value:?}"))
}

/// Accepts a value from [`SMALLEST`] to [`LARGEST`], or none.
#[inline]
pub fn positive(key: &str, value: impl Into<Option<f32>>) -> Result<(), SettingError> {
    require(key, value.into(), |v| (SMALLEST..=LARGEST).contains(&v), "positive, from 1e-9 to 1e12")
}

/// Accepts a value from 0 to [`LARGEST`], or none.
#[inline]
pub fn not_negative(key: &str, value: impl Into<Option<f32>>) -> Result<(), SettingError> {
    require(key, value.into(), |v| (0.0..=LARGEST).contains(&v), "from 0 to 1e12")
}

/// Accepts a value of either sign up to [`LARGEST`], or none.
#[inline]
pub fn finite(key: &str, value: impl Into<Option<f32>>) -> Result<(), SettingError> {
    require(key, value.into(), |v| v.abs() <= LARGEST, "from -1e12 to 1e12")
}

/// Accepts a value from 0 to 1, or none.
#[inline]
pub fn fraction(key: &str, value: impl Into<Option<f32>>) -> Result<(), SettingError> {
    require(key, value.into(), |v| (0.0..=1.0).contains(&v), "from 0 to 1")
}

/// Accepts any value above 0, with infinity for no limit, or none.
#[inline]
pub fn limit(key: &str, value: impl Into<Option<f32>>) -> Result<(), SettingError> {
    require(key, value.into(), |v| v > 0.0, "positive, or inf for no limit")
}

/// Accepts an angle, in radians, above 0 and up to `most`, or none.
#[inline]
pub fn angle(key: &str, value: impl Into<Option<f32>>, most: f32) -> Result<(), SettingError> {
    match value.into() {
        Some(value) if !(value > 0.0 && value <= most) => Err(refuse_angle(key, value, most)),
        _ => Ok(()),
    }
}

/// Accepts a vector whose coordinates are all [`finite`].
#[inline]
pub fn vector(key: &str, value: Vec3) -> Result<(), SettingError> {
    value.to_array().into_iter().try_for_each(|coordinate| finite(key, coordinate))
}

/// Accepts `values` if each passes as a [`vector`].
pub fn vectors<'a>(
    key: &str,
    values: impl IntoIterator<Item = &'a Vec3>,
) -> Result<(), SettingError> {
    values.into_iter().try_for_each(|&value| vector(key, value))
}

/// Accepts the corners of a box, which may be flat, as the settings `min` and `max`.
pub fn corners(min: Vec3, max: Vec3) -> Result<(), SettingError> {
    vector("min", min).and(vector("max", max))?;
    if max.cmplt(min).any() {
        return Err(SettingError::new("max", "must not lie below `min` on any axis"));
    }
    Ok(())
}

/// Accepts `value` if it is at least `least`, which is the value of the setting `other`.
#[inline]
pub fn not_below(key: &str, value: f32, other: &str, least: f32) -> Result<(), SettingError> {
    if value >= least {
        return Ok(());
    }
    Err(refuse(key, value, &format!("at least `{other}`, which is {least:?}")))
}

/// The corners of each of the `triangles`, if the `vertices` are finite and have every index.
pub fn triangles(
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
) -> Result<Vec<[Vec3; 3]>, SettingError> {
    vectors("vertices", vertices)?;
    if let Some(index) =
        triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len())
    {
        return Err(SettingError::new(
            "triangles",
            format_args!("name the vertex {index}, but there are {}", vertices.len()),
        ));
    }
    Ok(triangles.iter().map(|triangle| triangle.map(|index| vertices[index as usize])).collect())
}

#[cold]
fn refuse_angle(key: &str, value: f32, most: f32) -> SettingError {
    let what = format!("above 0 and at most {:.0} degrees", most.to_degrees());
    refuse(key, (value.to_degrees() * 1e3).round() / 1e3, &what)
}
