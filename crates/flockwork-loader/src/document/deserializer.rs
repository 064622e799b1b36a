//! Reads any serde type from a [`Cursor`], by the conventions of scenario files.
//!
//! This is what lets a behavior's own type define its keys:
//!
//! - Unknown keys and NaN are refused, and every error names its place.
//! - An integer serves as a float, and a single value as a list of one.
//! - In a plane, a vector may have two numbers.
//! - An enum is a bare name, or a table whose `kind` names the variant, in any letter case.
//! - Flocks, paths and targets are given by name, and a target also as a point.

use std::fmt::Display;

use flockwork::Space;
use serde::de::value::{
    MapAccessDeserializer, MapDeserializer, SeqAccessDeserializer, SeqDeserializer,
};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::cursor::Cursor;
use super::tree::Value;
use crate::error::{Error, excerpt};

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::input(message)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::input(format_args!("the key `{field}` is missing"))
    }
}

impl<'a> Cursor<'a> {
    /// Reads the value here as a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(self.clone()).map_err(|error| self.place(error))
    }

    /// Takes the keys that are fields of the struct `T`, and reads them as a `T`.
    pub(crate) fn take_fields<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        self.take_fields_but(&[])
    }

    /// Works like [`take_fields`](Self::take_fields), but leaves the keys `spared`, which a user's
    /// behavior has fields of its own for.
    pub(crate) fn take_fields_but<T: DeserializeOwned>(
        &mut self,
        spared: &[&str],
    ) -> Result<T, Error> {
        let fields = fields_of::<T>().iter().copied().filter(|field| !spared.contains(field));
        let (fields, mut only) = (Vec::from_iter(fields), self.clone());
        let keys = self.entries()?.into_iter().map(|(key, _)| key);
        only.taken.extend(keys.filter(|key| !fields.contains(key)));
        self.taken.extend(fields);
        only.read()
    }

    fn number(&self) -> Result<f64, Error> {
        match self.node.value {
            Value::Integer(value) => Ok(value as f64),
            Value::Float(value) if value.is_nan() => Err(self.error("must be a number, not NaN")),
            Value::Float(value) => Ok(value),
            _ => Err(self.expected("a number")),
        }
    }

    fn single(&self) -> Result<f32, Error> {
        let (value, single) = self.number().map(|value| (value, value as f32))?;
        if single.is_finite() == value.is_finite() && (single == 0.0) == (value == 0.0) {
            Ok(single)
        } else {
            Err(self.error(format_args!("{value:e} does not fit a 32-bit float")))
        }
    }

    fn whole<T: TryFrom<i128> + Display>(&self, least: T, most: T) -> Result<T, Error> {
        let value = match self.node.value {
            Value::Integer(value) => Some(value),
            Value::Float(value) if value.fract() == 0.0 => Some(value as i128),
            _ => None,
        };
        value
            .and_then(|value| value.try_into().ok())
            .ok_or_else(|| self.expected(format_args!("a whole number from {least} to {most}")))
    }

    fn vector(&self) -> Result<[f32; 3], Error> {
        let space = self.context.space;
        let numbers = match self.node.value {
            Value::List(_) => self.items().iter().map(Cursor::single).collect::<Result<_, _>>()?,
            _ => Vec::new(),
        };
        match (&numbers[..], space) {
            (&[x, y, z], _) => Ok([x, y, z]),
            (&[x, y], Space::Xy) => Ok([x, y, 0.0]),
            (&[x, z], Space::Xz) => Ok([x, 0.0, z]),
            _ if space.is_planar() => Err(self.expected("a list of 2 or 3 numbers")),
            _ => Err(self
                .expected("a list of 3 numbers")
                .with_help("for a plane, set `space` in `[world]`")),
        }
    }

    /// Returns one cursor for each target. A list of numbers is one point, not a list of targets.
    fn targets(&self) -> Result<Vec<Self>, Error> {
        let items = self.items();
        match items.first().map(|item| &item.node.value) {
            None => Err(self.error("needs at least one target")),
            Some(Value::Integer(_) | Value::Float(_)) => Ok(vec![self.clone()]),
            Some(_) => Ok(items),
        }
    }

    fn target_fields(mut self) -> Result<Vec<(&'a str, Self)>, Error> {
        if !matches!(self.node.value, Value::Table(_)) {
            return Ok(vec![("place", self)]);
        }
        let places = (self.take("name"), self.take("position"));
        self.allow_only(&["strength", "radius"])?;
        let ((Some(at), None) | (None, Some(at))) = places else {
            return Err(self.error("needs either `name` or `position`"));
        };
        Ok([("place", at)].into_iter().chain(self.entries()?).collect())
    }

    /// Whether it is the target `"goal"`, which gives way to a target or a flock of that name.
    pub(crate) fn is_own_goal(&self) -> bool {
        let targets = &self.context.names.targets;
        self.node.is_word("goal")
            && !targets.contains_key("goal")
            && !matches!(&self.node.value, Value::Text(name) if targets.contains_key(name))
    }

    fn sees_flocks(&self) -> Result<Vec<u64>, Error> {
        let flocks = &self.context.names.flocks;
        self.items().iter().map(|name| Ok(name.entity(flocks, "flock")?.to_bits())).collect()
    }
}

/// Returns the names of the fields that the struct `T` deserializes.
pub(crate) fn fields_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Probe<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Probe<'_> {
        type Error = de::value::Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
            Err(de::Error::custom(""))
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &str,
            fields: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Self::Error> {
            *self.0 = fields;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
            unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut fields: &[&str] = &[];
    drop(T::deserialize(Probe(&mut fields)));
    fields
}

/// Gives `visitor` the enum variant called `name`, with `content` inside it.
fn variant<'de, V: Visitor<'de>>(
    visitor: V,
    name: &'static str,
    content: impl IntoDeserializer<'de, Error>,
) -> Result<V::Value, Error> {
    visitor
        .visit_enum(MapAccessDeserializer::new(MapDeserializer::new([(name, content)].into_iter())))
}

macro_rules! whole_numbers {
    ($($method:ident => $visit:ident($type:ty),)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.whole(<$type>::MIN, <$type>::MAX)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Cursor<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.node.value {
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Integer(_) => self.deserialize_i64(visitor),
            Value::Float(_) => self.deserialize_f64(visitor),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
        }
    }

    whole_numbers! {
        deserialize_u8 => visit_u8(u8),
        deserialize_u16 => visit_u16(u16),
        deserialize_u32 => visit_u32(u32),
        deserialize_u64 => visit_u64(u64),
        deserialize_i8 => visit_i8(i8),
        deserialize_i16 => visit_i16(i16),
        deserialize_i32 => visit_i32(i32),
        deserialize_i64 => visit_i64(i64),
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f32(self.single()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.value {
            Value::Bool(value) => visitor.visit_bool(value),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.node.value {
            Value::Text(text) => visitor.visit_str(text),
            _ => Err(self.expected("text in quotes")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match name {
            "flockwork::Path" => visitor.visit_newtype_struct(
                self.entity(&self.context.names.paths, "path")?.to_bits().into_deserializer(),
            ),
            "flockwork::Targets" => visitor.visit_newtype_struct(SeqAccessDeserializer::new(
                Items(self.targets()?.into_iter()),
            )),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.allow_only(&[])?;
        visitor.visit_unit()
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut items = Items(self.items().into_iter());
        let value = visitor.visit_seq(&mut items)?;
        match items.0.len() {
            0 => Ok(value),
            extra => Err(self.error(format_args!("the list has {extra} too many items"))),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match name {
            "Vec3" => visitor.visit_seq(SeqDeserializer::new(self.vector()?.into_iter())),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Entries { rest: self.entries()?.into_iter(), value: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == "flockwork::Target" {
            return visitor
                .visit_map(Entries { rest: self.target_fields()?.into_iter(), value: None });
        }
        self.allow_only(fields)?;
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &str,
        variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let tag_key = if name == "flockwork::Shape" { "shape" } else { "kind" };
        let (tag, content) = match (name, &self.node.value) {
            ("flockwork::Sees", Value::Text(text))
                if matches!(&text[..], "own" | "all")
                    || ["own", "all"].iter().any(|word| self.node.is_word(word))
                        && !self.context.names.flocks.contains_key(text) =>
            {
                (self, None)
            }
            ("flockwork::Sees", _) => return variant(visitor, "flocks", self.sees_flocks()?),
            ("flockwork::Place", Value::List(_)) => {
                return variant(visitor, "point", self.vector()?.to_vec());
            }
            ("flockwork::Place", _) if self.is_own_goal() => (self, None),
            ("flockwork::Place", _) => {
                return variant(visitor, "entity", self.target()?.to_bits());
            }
            (_, Value::Table(_)) => match self.take(tag_key) {
                Some(tag) => (tag, Some(self)),
                None => {
                    return Err(self
                        .error(format_args!("the key `{tag_key}` is missing"))
                        .with_choices("", variants));
                }
            },
            _ => (self, None),
        };
        let given: String = tag.read()?;
        let exact = variants.iter().find(|variant| **variant == given);
        let Some(name) = exact.or(variants.iter().find(|variant| tag.node.is_word(variant))) else {
            return Err(tag
                .error(format_args!("unknown choice \"{}\"", excerpt(&given)))
                .with_choices(&given, variants));
        };
        visitor.visit_enum(Variant { name: name.to_string(), content })
    }

    serde::forward_to_deserialize_any! { char str bytes byte_buf unit tuple identifier ignored_any }
}

struct Items<'a>(std::vec::IntoIter<Cursor<'a>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.0
            .next()
            .map(|item| seed.deserialize(item.clone()).map_err(|error| item.place(error)))
            .transpose()
    }
}

struct Entries<'a> {
    rest: std::vec::IntoIter<(&'a str, Cursor<'a>)>,
    value: Option<Cursor<'a>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Some(value);
        seed.deserialize(key.into_deserializer()).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let value =
            self.value.take().ok_or_else(|| Error::input("a value was read before its key"))?;
        seed.deserialize(value.clone()).map_err(|error| value.place(error))
    }
}

struct Variant<'a> {
    name: String,
    /// The table that names the variant, or `None` if the variant is given as a bare name.
    content: Option<Cursor<'a>>,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        Ok((
            seed.deserialize(IntoDeserializer::<Error>::into_deserializer(self.name.as_str()))?,
            self,
        ))
    }
}

fn empty_table<'de>() -> MapDeserializer<'de, std::iter::Empty<((), ())>, Error> {
    MapDeserializer::new(std::iter::empty())
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        self.content.map_or(Ok(()), |content| content.allow_only(&[]))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        match self.content {
            Some(content) => seed.deserialize(content),
            None => seed.deserialize(empty_table()),
        }
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, _: V) -> Result<V::Value, Error> {
        Err(Error::input(format_args!(
            "\"{}\" has unnamed parts, which a file cannot give",
            self.name
        )))
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.content {
            Some(content) => content.deserialize_struct("", fields, visitor),
            None => visitor.visit_map(empty_table()),
        }
    }
}
