//! A `[fields.NAME]` table.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use flockwork::fields::{Lattice, Type, lay_fields};
use flockwork::{Drift, Field, Fields, WorldSettings, check};
use flockwork_formulas::language::{CellProgram, Definition, is_name};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::color::Color;
use super::root::named;
use super::terms::{definition_of, placed};
use crate::document::{Cursor, Value};
use crate::error::Error;
use crate::files::Files;
use crate::schema_builder::{SchemaBuilder, Vector};
use crate::{limits, raster_file};

/// The colors of the fields that give none, which take them in name order.
const DEFAULT_COLORS: [[u8; 3]; 3] = [[90, 200, 120], [235, 110, 70], [170, 120, 240]];

#[derive(Deserialize, JsonSchema)]
struct Keys {
    /// The width of a cell. It is rounded so that the cells fill the bounds.
    cell: f32,
    /// The coefficient of the heat equation, in square units per second.
    #[serde(default)]
    diffusion: f32,
    /// The rate at which the field fades, per second.
    #[serde(default)]
    decay: f32,
    /// A formula for the value of a cell after each tick.
    next: Option<String>,
    /// Named numbers for the formulas.
    #[serde(default)]
    params: BTreeMap<String, f32>,
    /// Steps that are worked out once for each cell, by name.
    #[serde(default, rename = "let")]
    steps: BTreeMap<String, String>,
    /// In pictures, as "#rrggbb".
    #[schemars(with = "Option<String>")]
    color: Option<Color>,
}

/// What a field's table says.
struct Table<'a> {
    keys: Keys,
    definition: Definition,
    /// Where the name of its file stands.
    file: Option<Cursor<'a>>,
}

impl<'a> Table<'a> {
    fn read(mut table: Cursor<'a>) -> Result<Self, Error> {
        let (mut file, start) = (table.take("file"), table.take("start"));
        let keys: Keys = table.read()?;
        let mut formulas = BTreeMap::from_iter(
            keys.steps.iter().map(|(name, text)| (format!("let.{name}"), text.clone())),
        );
        formulas.extend(keys.next.clone().map(|next| ("next".to_owned(), next)));
        match start {
            Some(mut start) if matches!(start.node.value, Value::Table(_)) => {
                let named = start.take("file").filter(|_| file.is_none());
                start.allow_only(&[])?;
                file = Some(named.ok_or_else(|| {
                    start.error("needs a `file`, and the field can have only one")
                })?);
            }
            Some(start) => _ = formulas.insert("start".to_owned(), formula_of(&start)?),
            None => {}
        }
        let definition = definition_of(&table, keys.params.clone(), formulas)?;
        Ok(Self { keys, definition, file })
    }
}

/// A `start` may also be a plain number or a vector.
fn formula_of(start: &Cursor) -> Result<String, Error> {
    match &start.node.value {
        Value::List(items) if items.iter().any(|it| matches!(it.value, Value::List(_))) => {
            Err(start
                .expected("a formula, a number or a vector")
                .with_help("rows of numbers go into a `file`, or from Python into `set_field`"))
        }
        Value::List(_) => {
            let vector @ Vec3 { x, y, z } = start.read()?;
            start.check(check::vector("", vector)).map(|()| format!("vec({x:?}, {y:?}, {z:?})"))
        }
        Value::Integer(_) | Value::Float(_) => {
            let number: f32 = start.read()?;
            start.check(check::finite("", number)).map(|()| format!("{number:?}"))
        }
        _ => start.read(),
    }
}

/// The type of the values of each field, which formulas need to know.
pub(crate) fn types(root: &Cursor) -> Result<BTreeMap<String, Type>, Error> {
    let all = named(root, "fields")?;
    if all.len() > limits::FIELDS {
        return Err(
            root.refuse("fields", format_args!("are more than the limit of {}", limits::FIELDS))
        );
    }
    let untyped = BTreeMap::from_iter(all.iter().map(|it| (it.0.to_owned(), Type::Number)));
    let types = all.into_iter().map(|(name, table)| {
        table.require_whole("a field")?;
        if !is_name(name) {
            return Err(table.error(
                "formulas name a field, so its name is made of letters, digits and `_`, \
                 and starts with no digit",
            ));
        }
        if ["dt", "time", "pi", "tau", "position", "value"].contains(&name) {
            return Err(table.error("has a meaning in a field's formulas, so choose another name"));
        }
        let definition =
            Definition { fields: untyped.clone(), ..Table::read(table.clone())?.definition };
        let start =
            CellProgram::start(&definition, Type::Number).map_err(|it| placed(it, &table))?;
        Ok((name.to_owned(), start.map_or(Type::Number, |it| it.kind)))
    });
    types.collect()
}

/// Gives the field called `name` the settings of its `table`. One that has values keeps them.
pub(crate) fn apply(
    table: &Cursor,
    name: &str,
    world: &mut World,
    files: &mut Files,
) -> Result<(), Error> {
    let Table { keys, definition, file } = Table::read(table.clone())?;
    let field = Field::new(keys.cell).with_diffusion(keys.diffusion).with_decay(keys.decay);
    let mut field = field.with_formulas(&definition).map_err(|it| placed(it, table))?;
    if table.context.names.field(name).is_ok_and(|kind| kind != field.kind()) {
        return Err(table.error("cannot change between numbers and vectors during a run"));
    }
    field.raster = file.map(|file| raster_file::open(&file, files)).transpose()?;
    table.check(field.validate())?;
    world.resource_mut::<Fields>().insert(name, field);
    Ok(())
}

/// Gives the fields the cells that fill the bounds which the `world` now has.
pub(crate) fn lay(root: &Cursor, world: &mut World) -> Result<(), Error> {
    let (&WorldSettings { bounds, space, .. }, fields, mut bytes) =
        (world.resource(), world.resource::<Fields>(), 0);
    for (name, table) in named(root, "fields")? {
        let Some(field) = fields.get(name) else { continue };
        let lattice = table.check(Lattice::new(bounds, space, field.cell)).map_err(|error| match bounds.corners() {
            None => error.with_help("give it `world.bounds = { kind = \"wrap\", min = [-10, -10], max = [10, 10] }`, or the kind `bounce`"),
            Some(_) => error,
        })?;
        if fields.grid(name).is_none_or(|grid| *grid.lattice() != lattice) {
            bytes += lattice.count() as u64 * field.bytes_per_cell();
            let fits =
                limits::check_memory(format_args!("a field of {} cells", lattice.count()), bytes);
            fits.map_err(|error| table.nearest(&["cell"]).place(error))?;
        }
    }
    if bytes > 0 {
        lay_fields(world);
    }
    Ok(())
}

/// The color of each field, in name order.
pub(crate) fn colors(root: &Cursor) -> Vec<[u8; 3]> {
    let tables = named(root, "fields")
        .unwrap_or_default()
        .into_iter()
        .zip(DEFAULT_COLORS.into_iter().cycle());
    tables
        .map(|((_, table), usual)| {
            Table::read(table).ok().and_then(|it| it.keys.color).map_or(usual, |it| it.0)
        })
        .collect()
}

/// The field that a flock's `motion.drift` names.
pub(crate) fn drift(place: &Cursor) -> Result<Option<Drift>, Error> {
    if matches!(&place.node.value, Value::List(items) if items.is_empty()) {
        return Ok(None);
    }
    let name: String = place.read()?;
    match place.context.names.field(&name).map_err(|error| place.place(error))? {
        Type::Vector => Ok(Some(Drift(name))),
        _ => Err(place
            .error("names a field of numbers, and needs one of vectors")
            .with_help("a field has the type of its `start`")),
    }
}

pub(crate) fn schema(builder: &mut SchemaBuilder) -> Json {
    let mut table = builder.of::<Keys>();
    let file = json!({ "type": "string", "description": "A grayscale PNG or a table of numbers, which is stretched over the bounds." });
    table["properties"]["start"] = json!({
        "description": "The first value of each cell. If it is a vector, the field holds vectors. 0 by default.",
        "anyOf": [
            { "type": "string" },
            { "type": "number" },
            builder.of::<Vector>(),
            { "type": "object", "properties": { "file": file }, "required": ["file"], "additionalProperties": false },
        ],
    });
    table["properties"]["file"] = file;
    table
}
