//! Trajectories as Apache Parquet, with the columns of the CSV.

use std::path::PathBuf;
use std::sync::Arc;

use flockwork_loader::Error;
use parquet::basic::{Compression, Repetition, Type as PhysicalType};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;

use crate::output::{OutputFile, write_failure};
use crate::sample::Sample;

const SCHEMA: &str = "message trajectory {
    required int64 tick; required double time;
    required int64 id (INTEGER(64, false)); required binary flock (STRING);
    required float x; required float y; required float z;
    required float vx; required float vy; required float vz;
}";

/// The number of rows in a row group. Only one group is held in memory.
///
/// The footer is the one thing that grows with the run, by under 8 kB for each group.
const GROUP: usize = 1 << 16;

pub(super) struct Parquet {
    writer: SerializedFileWriter<OutputFile>,
    path: PathBuf,
    rows: Vec<Row>,
    names: Vec<ByteArray>,
    state_columns: usize,
}

struct Row {
    tick: u64,
    time: f64,
    id: u64,
    flock: usize,
    numbers: [[f32; 3]; 2],
    states: Vec<f32>,
}

impl Parquet {
    pub fn new(file: OutputFile, states: &[String]) -> Result<Self, Error> {
        // The metadata of every row group stays in memory until the footer is written, so it is
        // kept small.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_column_dictionary_enabled("flock".into(), true)
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        let path = file.path().to_owned();
        let writer = parse_message_type(SCHEMA).and_then(|schema| {
            let mut fields = schema.get_fields().to_vec();
            for name in states {
                let field = Type::primitive_type_builder(name, PhysicalType::FLOAT)
                    .with_repetition(Repetition::REQUIRED);
                fields.push(field.build()?.into());
            }
            let schema = Type::group_type_builder(schema.name()).with_fields(fields).build()?;
            SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))
        });
        let writer = writer.map_err(|error| failure(&path, error))?;
        Ok(Self {
            writer,
            path,
            rows: Vec::with_capacity(GROUP),
            names: Vec::new(),
            state_columns: states.len(),
        })
    }

    pub fn record(&mut self, sample: &Sample) -> Result<(), Error> {
        self.names = sample.flock_names().map(ByteArray::from).collect();
        let (tick, time) = (sample.tick(), sample.time());
        for (boid, states) in sample.in_order() {
            let numbers = [boid.position.to_array(), boid.velocity.to_array()];
            self.rows.push(Row { tick, time, id: boid.id, flock: boid.flock, numbers, states });
            if self.rows.len() == GROUP {
                self.write_group().map_err(|error| failure(&self.path, error))?;
            }
        }
        Ok(())
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let (mut group, rows) = (self.writer.next_row_group()?, &self.rows);
        column::<Int64Type>(&mut group, rows, |row| row.tick.cast_signed())?;
        column::<DoubleType>(&mut group, rows, |row| row.time)?;
        column::<Int64Type>(&mut group, rows, |row| row.id.cast_signed())?;
        column::<ByteArrayType>(&mut group, rows, |row| self.names[row.flock].clone())?;
        for number in 0..6 {
            column::<FloatType>(&mut group, rows, |row| row.numbers.as_flattened()[number])?;
        }
        for number in 0..self.state_columns {
            column::<FloatType>(&mut group, rows, |row| {
                row.states.get(number).copied().unwrap_or(f32::NAN)
            })?;
        }
        group.close()?;
        self.rows.clear();
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        if !self.rows.is_empty() {
            self.write_group().map_err(|error| failure(&self.path, error))?;
        }
        self.writer.into_inner().map_err(|error| failure(&self.path, error))?.finish()
    }
}

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<OutputFile>,
    rows: &[Row],
    value: impl Fn(&Row) -> T::T,
) -> Result<(), ParquetError> {
    let mut column = group.next_column()?.expect("the schema has a column for each value");
    for rows in rows.chunks(1024) {
        column.typed::<T>().write_batch(
            &rows.iter().map(&value).collect::<Vec<_>>(),
            None,
            None,
        )?;
    }
    column.close()
}

fn failure(path: &std::path::Path, error: ParquetError) -> Error {
    match error {
        ParquetError::External(cause) => write_failure(path, cause),
        other => write_failure(path, other),
    }
}
