//! Gives each input to the reader that `READER` names, and runs whatever is accepted. A finding is a
//! panic, a hang, or a number that is not finite. `fuzz/run` builds and starts it.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use flockwork_loader::Error;
use flockwork_scenario::{Metric, Options, Simulation};
use tempfile::TempDir;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").unwrap_or_default());
static DIRECTORY: LazyLock<TempDir> =
    LazyLock::new(|| TempDir::new().expect("a temporary directory"));

const FROM_STATE: &str =
    "flocks.doves = { spawn.file = 'input.csv', separation = {} }\nflocks.owls = {}";
const OVER_FIELD: &str = "world.bounds = { kind = 'wrap', min = [0, 0, 0], max = [4, 4, 4] }
flocks.a = { spawn.count = 4, climb = {} }
behaviors.climb.direction = 'gradient(scent, self.position)'
fields.scent = { cell = 1, diffusion = 1, file = 'input.EXTENSION' }";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = &match READER.as_str() {
        "checkpoint" if !bytes.starts_with(b"FLOCKWRK") => patch(bytes),
        "png" => with_true_chunks(bytes),
        _ => bytes.to_vec(),
    };
    let open =
        |text: &[u8]| Simulation::new(&flockwork_scenario::open(save("scenario.toml", text))?);
    let plane = if bytes.len().is_multiple_of(2) { "" } else { "world.space = 'xz'\n" };
    let beside = |scenario: &str, extension: &str| {
        save(&format!("input.{extension}"), bytes);
        open(format!("{plane}{}", scenario.replace("EXTENSION", extension)).as_bytes())
    };
    let around = |keys: &str, extension: &str| beside(&with_obstacle(keys), extension);
    let started = match READER.as_str() {
        "scenario" | "checkpoint" if asks_too_much(bytes) => return,
        "scenario" => open(bytes),
        "state" => beside(FROM_STATE, "csv"),
        "obj" if bytes.contains(&b'|') => {
            let frames = bytes.split(|&it| it == b'|').cycle().zip(1..=2);
            frames.for_each(|(frame, number)| _ = save(&format!("input.{number}.obj"), frame));
            around("shape = 'mesh', fps = 30", "#.obj")
        }
        "obj" => around("shape = 'mesh'", "obj"),
        "gltf" => around("shape = 'mesh'", if bytes.starts_with(b"glTF") { "glb" } else { "gltf" }),
        "map" => around("shape = 'tiles'", "map"),
        "wkt" => around("shape = 'floor'", "wkt"),
        "png" => match bytes.len() % 3 {
            0 => around("shape = 'tiles'", "png"),
            1 => around("shape = 'terrain', min = [-3, -3, -3], max = [3, 1, 3]", "png"),
            _ => beside(OVER_FIELD, "png"),
        },
        "table" => beside(OVER_FIELD, "csv"),
        "formula" => open(format!("{plane}{}", with_formulas(bytes)).as_bytes()),
        "checkpoint" => {
            Simulation::resume(save("input", &with_true_checksums(bytes)), &Options::default())
        }
        other => panic!("there is no reader named {other:?}"),
    };
    if let Err(error) = started.and_then(run) {
        let report =
            miette::GraphicalReportHandler::new().render_report(&mut String::new(), &error);
        report.expect("an error can be shown");
    }
});

fn with_obstacle(keys: &str) -> String {
    format!(
        "flocks.a = {{ spawn = {{ count = 4, radius = 2 }}, avoid_walls = {{}} }}\nobstacles.a = {{ {keys}, file = 'input.EXTENSION' }}"
    )
}

/// A scenario that has each line of `bytes` as one formula of a behavior.
fn with_formulas(bytes: &[u8]) -> String {
    const KEYS: [&str; 9] = [
        "direction",
        "sum.a",
        "let.b",
        "state.s.start",
        "state.s.next",
        "nearest.c",
        "mean.d",
        "desire",
        "speed",
    ];
    let text = String::from_utf8_lossy(bytes);
    let lines = KEYS.iter().zip(text.lines()).filter(|it| !it.1.is_empty());
    let formulas: String = lines.map(|(key, line)| format!("{key} = '{line}'\n")).collect();
    let target = if text.contains("target") { "target = [1, 2, 3]" } else { "" };
    format!(
        "flocks.a = {{ spawn = {{ count = 5, radius = 2 }}, it = {{ {target} }} }}\n[behaviors.it]\nparams.p = 2\n{formulas}"
    )
}

fn save(name: &str, bytes: &[u8]) -> PathBuf {
    let path = DIRECTORY.path().join(name);
    std::fs::write(&path, bytes).expect("the temporary directory has room");
    path
}

fn run(mut simulation: Simulation) -> Result<(), Error> {
    for _ in 0..3 {
        let sample = simulation.sample();
        for boid in sample.boids() {
            let vectors = [boid.position, boid.velocity, boid.heading];
            assert!(
                vectors.iter().all(|vector| vector.is_finite())
                    && sample.rotation(boid).is_finite(),
                "{boid:?}"
            );
        }
        for metric in Metric::STANDARD {
            assert!(sample.measure(metric).is_none_or(f64::is_finite), "{metric}");
        }
        simulation.step()?;
    }
    simulation.verdicts();
    Ok(())
}

/// A crowd or a long settling is slow without being wrong, and a path could lead anywhere.
fn asks_too_much(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let is_slow = |rest: &str| {
        let rest = rest.trim_start_matches([' ', '=']);
        let number = rest.split([' ', ',', '}', '\n', '\\']).next().unwrap_or_default();
        number.replace('_', "").parse().is_ok_and(|number: f64| (300.0..=2e8).contains(&number))
    };
    let leaves_directory = |rest: &str| {
        rest.chars().take(40).take_while(|&letter| letter != '\n').any(|letter| letter == '/')
    };
    ["count", "ticks"].iter().any(|key| text.split(key).skip(1).any(is_slow))
        || text.split("file").skip(1).any(leaves_directory)
}

/// Takes the input as places in a good checkpoint, each with two bytes to put there. Unlike most
/// mutations of the file itself, that leaves its lengths right.
fn patch(changes: &[u8]) -> Vec<u8> {
    const GOOD: [&[u8]; 3] = [
        include_bytes!("../crates/flockwork-scenario/tests/fixtures/format-1.checkpoint"),
        include_bytes!("../crates/flockwork-scenario/tests/fixtures/crowds.checkpoint"),
        include_bytes!("../crates/flockwork-scenario/tests/fixtures/town.checkpoint"),
    ];
    let mut bytes = GOOD[changes.len() % GOOD.len()].to_vec();
    for &[low, high, first, second] in changes.as_chunks().0.iter().take(4) {
        let place = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() - 1);
        bytes[place..place + 2].copy_from_slice(&[first, second]);
    }
    bytes
}

/// Without this, no change would get past the first checksum.
fn with_true_checksums(bytes: &[u8]) -> Vec<u8> {
    let (mut bytes, mut checksum) = (bytes.to_vec(), crc32fast::Hasher::new());
    let (mut rest, mut length) = (&mut bytes[..], 12);
    for is_length in [false, true].into_iter().cycle() {
        let Some((piece, after)) = rest.split_at_mut_checked(length) else { break };
        let Some((stored, after)) = after.split_first_chunk_mut() else { break };
        checksum.update(piece);
        *stored = checksum.clone().finalize().to_le_bytes();
        length = piece
            .first_chunk()
            .filter(|_| is_length)
            .map_or(8, |&length| u64::from_le_bytes(length) as usize);
        rest = after;
    }
    bytes
}

/// The same for the chunks of a PNG file.
fn with_true_chunks(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let mut rest = bytes.get_mut(8..).unwrap_or_default();
    while let Some((length, after)) = rest.split_first_chunk_mut()
        && let Some((chunk, after)) =
            after.split_at_mut_checked(4 + u32::from_be_bytes(*length) as usize)
        && let Some((stored, after)) = after.split_first_chunk_mut()
    {
        *stored = crc32fast::hash(chunk).to_be_bytes();
        rest = after;
    }
    bytes
}
