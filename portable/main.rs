//! Runs the pinned scenarios with every instruction set of this processor. The exit status has a bit
//! for each line of the pinned hashes that came out differently, since wasm has nowhere to print.

#[path = "../crates/flockwork-loader/tests/loader/pinned/scenarios.rs"]
mod scenarios;

use std::process::ExitCode;

use flockwork::Simd;

fn main() -> ExitCode {
    let mut differing = 0;
    for simd in Simd::available() {
        let found = scenarios::listing(simd);
        println!("{}, of at most {}:\n{found}", simd.name(), Simd::Detect.name());
        let mut pinned = scenarios::HASHES.lines();
        for (number, line) in found.lines().enumerate() {
            differing |= u8::from(pinned.next() != Some(line)) << number.min(7);
        }
    }
    differing.into()
}
