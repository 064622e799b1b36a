//! The time samples of one attribute.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use glam::{Quat, Vec3};

pub(super) struct Track {
    file: BufWriter<File>,
    /// The bytes to write before the next item.
    separator: &'static [u8],
}

impl Track {
    pub fn new(scratch: File) -> Self {
        Self { file: BufWriter::new(scratch), separator: b"" }
    }

    /// Starts the sample at a time code.
    pub fn begin(&mut self, code: f64) -> io::Result<()> {
        self.separator = b"";
        write!(self.file, "            {code}: [")
    }

    pub fn push(&mut self, item: impl Item) -> io::Result<()> {
        self.file.write_all(std::mem::replace(&mut self.separator, b", "))?;
        item.write(&mut self.file)
    }

    pub fn end(&mut self) -> io::Result<()> {
        writeln!(self.file, "],")
    }

    /// Writes the attribute that `declaration` gives the type and the name of.
    pub fn copy_to(&mut self, out: &mut impl Write, declaration: &str) -> io::Result<()> {
        writeln!(out, "        {declaration}.timeSamples = {{")?;
        self.file.rewind()?;
        io::copy(self.file.get_mut(), out)?;
        writeln!(out, "        }}")
    }
}

pub(super) fn write_list(
    out: &mut impl Write,
    items: impl IntoIterator<Item = impl Item>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (number, item) in items.into_iter().enumerate() {
        out.write_all(if number > 0 { b", " } else { b"" })?;
        item.write(out)?;
    }
    out.write_all(b"]")
}

/// An element of a USD array.
pub(super) trait Item {
    fn write(&self, out: &mut impl Write) -> io::Result<()>;
}

impl Item for i64 {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{self}")
    }
}

impl Item for f32 {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{self:?}")
    }
}

impl Item for Vec3 {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "({:?}, {:?}, {:?})", self.x, self.y, self.z)
    }
}

/// A quaternion is rounded, because an instancer stores half floats and would lose further digits.
impl Item for Quat {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let [x, y, z, w] = self.to_array().map(|part| (part * 1e5).round() / 1e5);
        write!(out, "({w}, {x}, {y}, {z})")
    }
}
