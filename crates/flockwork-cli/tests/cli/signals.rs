//! Interrupts that come more than once.

use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::{fs, thread};

use crate::support::*;

/// Starts a run that cannot end until its output is read, since tick 0 alone overfills the pipe.
fn stuck(desk: &Desk) -> Child {
    let words =
        "run classic --set flocks.boids.spawn.count=20000 --record /dev/stdout --checkpoint c";
    let mut child = desk.command(FLOCKWORK, words).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    child
}

#[test]
fn an_interrupt_that_arrives_twice_counts_once() {
    let desk = Desk::new();
    // A machine that stalls between the two signals makes them two interrupts, so there are several
    // tries.
    let mut outputs = (0..5).map(|_| {
        let mut child = stuck(&desk);
        for _ in 0..2 {
            send("INT", &child);
            // Two signals that are pending together would be merged by the kernel.
            let status = || fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            while status().contains("ShdPnd:\t0000000000000002") && !status().contains("zombie") {
                thread::yield_now();
            }
        }
        io::copy(child.stdout.as_mut().unwrap(), &mut io::sink()).unwrap();
        child.wait_with_output().unwrap()
    });
    let output = outputs.find(|output| output.status.signal().is_none()).unwrap();
    assert_failed(&output, 1, "--resume c");
}

#[test]
fn a_later_interrupt_ends_a_run_that_is_stuck() {
    let desk = Desk::new();
    let mut child = stuck(&desk);
    while child.try_wait().unwrap().is_none() {
        send("INT", &child);
        thread::sleep(std::time::Duration::from_millis(100));
    }
    assert_eq!(child.wait().unwrap().signal(), Some(2));
}
