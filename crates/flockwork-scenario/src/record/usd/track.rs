//! The time samples of one attribute.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use glam::{Quat, Vec3};

pub(super) struct Track(BufWriter<File>);

impl Track {
    pub fn new(scratch: File) -> Self {
        Self(BufWriter::new(scratch))
    }

    pub fn push(
        &mut self,
        code: f64,
        items: impl IntoIterator<Item = impl Item>,
    ) -> io::Result<()> {
        write!(self.0, "            {code}: ")?;
        write_list(&mut self.0, items)?;
        writeln!(self.0, ",")
    }

    /// Writes the attribute that `declaration` gives the type and the name of.
    pub fn copy_to(&mut self, out: &mut impl Write, declaration: &str) -> io::Result<()> {
        writeln!(out, "        {declaration}.timeSamples = {{")?;
        self.0.rewind()?;
        io::copy(self.0.get_mut(), out)?;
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

/// An instancer keeps half floats, so more digits would be lost.
impl Item for Quat {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let [x, y, z, w] = self.to_array().map(|part| (part * 1e5).round() / 1e5);
        write!(out, "({w}, {x}, {y}, {z})")
    }
}
