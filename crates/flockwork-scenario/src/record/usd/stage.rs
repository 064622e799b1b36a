//! The text around the samples.

use std::collections::HashSet;
use std::io::{self, Write};

use flockwork_loader::{Error, FlockInfo};
use glam::Vec3;

use super::settings::{UpAxis, UsdPrims};
use super::track::{Track, write_list};
use super::writer::Usd;
use crate::sample::StateName;

/// A body of radius 1 that faces -Z: the nose, the wing tips, and the top and bottom of the tail.
const DART: [[f32; 3]; 5] =
    [[0.0, 0.0, -1.0], [-0.6, 0.0, 0.8], [0.6, 0.0, 0.8], [0.0, 0.25, 0.4], [0.0, -0.1, 0.4]];
const FACES: [[i64; 3]; 6] = [[0, 1, 3], [0, 3, 2], [0, 4, 1], [0, 2, 4], [1, 4, 3], [2, 3, 4]];

impl Usd {
    pub fn finish(mut self) -> Result<(), Error> {
        self.write_stage().map_err(|error| self.file.failed(error))?;
        self.file.finish()
    }

    fn write_stage(&mut self) -> io::Result<()> {
        let ((first, last), rate) = (self.span.unwrap_or_default(), self.frames_per_second);
        let up = if self.settings.up_axis == UpAxis::Z { "Z" } else { "Y" };
        let names: Vec<String> = self.flocks.iter().map(|flock| quoted(&flock.name)).collect();
        writeln!(
            self.file,
            r#"#usda 1.0
(
    defaultPrim = "Flockwork"
    metersPerUnit = 1
    upAxis = "{up}"
    startTimeCode = {first}
    endTimeCode = {last}
    framesPerSecond = {rate}
    timeCodesPerSecond = {rate}
)

def Xform "Flockwork"
{{
    custom uniform string[] flockNames = [{}]"#,
            names.join(", ")
        )?;
        if self.settings.prims != UsdPrims::Points {
            self.write_instancer()?;
        }
        if self.settings.prims != UsdPrims::Instancer {
            self.write_points()?;
        }
        writeln!(self.file, "}}")
    }

    fn write_instancer(&mut self) -> io::Result<()> {
        let (out, tracks) = (&mut self.file, &mut self.tracks);
        writeln!(out, "\n    def PointInstancer \"Instancer\"\n    {{")?;
        tracks.extents.copy_to(out, "float3[] extent")?;
        tracks.ids.copy_to(out, "int64[] ids")?;
        tracks.flocks.copy_to(out, "int[] protoIndices")?;
        tracks.positions.copy_to(out, "point3f[] positions")?;
        tracks.velocities.copy_to(out, "vector3f[] velocities")?;
        tracks.rotations.copy_to(out, "quath[] orientations")?;
        if let Some(scales) = &mut tracks.scales {
            scales.copy_to(out, "float3[] scales")?;
        }
        write_states(out, &mut tracks.states)?;
        self.rotations.end_spins()?;
        self.rotations.spins.copy_to(out, "vector3f[] angularVelocities")?;

        let names = identifiers(self.flocks.iter().map(|it| it.name.as_str()));
        let paths = names.iter().map(|name| format!("</Flockwork/Instancer/Prototypes/{name}>"));
        writeln!(out, "        rel prototypes = [{}]", paths.collect::<Vec<_>>().join(", "))?;
        writeln!(out, "\n        def Scope \"Prototypes\"\n        {{")?;
        for (name, flock) in names.iter().zip(self.flocks.iter()) {
            write_dart(out, name, flock, self.settings.up_axis)?;
        }
        writeln!(out, "        }}\n    }}")
    }

    fn write_points(&mut self) -> io::Result<()> {
        let (out, tracks) = (&mut self.file, &mut self.tracks);
        writeln!(out, "\n    def Points \"Points\"\n    {{")?;
        // Beside the instancer, the points would show every boid a second time.
        if self.settings.prims == UsdPrims::Both {
            writeln!(out, "        token visibility = \"invisible\"")?;
        }
        tracks.extents.copy_to(out, "float3[] extent")?;
        tracks.ids.copy_to(out, "int64[] ids")?;
        tracks.positions.copy_to(out, "point3f[] points")?;
        tracks.velocities.copy_to(out, "vector3f[] velocities")?;
        tracks.widths.copy_to(out, "float[] widths")?;
        for (track, declaration) in [
            (&mut tracks.flocks, "int[] primvars:flock"),
            (&mut tracks.rotations, "quatf[] primvars:orient"),
        ] {
            writeln!(out, "        {declaration} (interpolation = \"vertex\")")?;
            track.copy_to(out, declaration)?;
        }
        write_states(out, &mut tracks.states)?;
        writeln!(out, "    }}")
    }
}

fn write_states(out: &mut impl Write, states: &mut [(StateName, Track)]) -> io::Result<()> {
    let names = identifiers(states.iter().map(|it| it.0.name.as_str()));
    for ((state, track), name) in states.iter_mut().zip(names) {
        let declaration = format!(
            "{}[] primvars:{name}",
            if state.place.len() == 1 { "float" } else { "float3" }
        );
        writeln!(out, "        {declaration} (interpolation = \"vertex\")")?;
        track.copy_to(out, &declaration)?;
    }
    Ok(())
}

fn write_dart(out: &mut impl Write, name: &str, flock: &FlockInfo, up: UpAxis) -> io::Result<()> {
    const INDENT: &str = "\n                ";
    let radius = flock.settings.radius();
    // A display color is linear, and a flock's is sRGB.
    let color = flock.color.map(|channel| libm::powf(f32::from(channel) / 255.0, 2.2));
    write!(out, "            def Mesh \"{name}\"\n            {{{INDENT}float3[] extent = ")?;
    write_list(out, [Vec3::splat(-radius), Vec3::splat(radius)])?;
    write!(out, "{INDENT}point3f[] points = ")?;
    write_list(out, DART.map(|corner| up.place(Vec3::from(corner) * radius)))?;
    write!(out, "{INDENT}int[] faceVertexCounts = ")?;
    write_list(out, FACES.map(|_| 3))?;
    write!(out, "{INDENT}int[] faceVertexIndices = ")?;
    write_list(out, FACES.into_iter().flatten())?;
    write!(out, "{INDENT}color3f[] primvars:displayColor = ")?;
    write_list(out, [Vec3::from(color)])?;
    writeln!(out, "{INDENT}uniform token subdivisionScheme = \"none\"\n            }}")
}

/// Quotes a name for USD. Names hold no control characters, so only backslashes and quotes are
/// escaped.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

/// A distinct ASCII identifier for each of the `names`, as near to it as can be.
fn identifiers<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::new();
    let identifiers = names.enumerate().map(|(number, name)| {
        let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if name.starts_with(|letter: char| letter.is_ascii_digit()) {
            name.insert(0, '_');
        }
        while !taken.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
        name
    });
    identifiers.collect()
}
