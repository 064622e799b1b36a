//! The files that a run writes.

mod file;
mod replace;
mod table;

pub use self::file::OutputFile;
pub(crate) use self::file::write_failure;
pub(crate) use self::table::CsvFile;
