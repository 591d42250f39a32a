//! The simulation that the window shows while it waits for a capture.

use std::process::Command;

use lanescope_core::trace::EngineKind;

use super::*;
use crate::app::jobs::Jobs;

const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
  let doubled = t * 2;
  let odd = doubled + 1;
  o[t] = odd;
}";

/// A window that is opening the kernel. Its GPU process does not start until there is a file named `go`.
fn waiting_for_capture() -> Window {
    let mut window = Window::with(&[("first.wgsl", KERNEL), ("k.wgsl", KERNEL)], captured());
    let wait = format!("until [ -e '{}' ]; do sleep 0.02; done", window.path("go").display());
    window.write("gate.sh", &format!("#!/bin/sh\n{wait}\nexec '{}' \"$@\"\n", lanescope_binary().display()));
    // Another process makes the program. One that this process had written could still be open in a fork of it.
    assert!(Command::new("install").args([window.path("gate.sh"), window.path("gate")]).status().unwrap().success());

    let jobs = Jobs::new(&window.app().ctx, Some(window.path("gate")));
    let file = window.file("k.wgsl");
    let app = window.app_mut();
    app.jobs = jobs;
    app.act(File::Open(file).into());
    window.until(|window| window.shows("until the capture is in") || window.shows("Simulated for now"));
    window
}

#[test]
fn a_simulation_stands_in_until_the_capture_comes_at_the_same_place() {
    let mut window = waiting_for_capture();
    assert_eq!(window.shown().trace.machine.engine, EngineKind::Sim);
    assert!(!window.shows("GPU capture"));
    assert_eq!(window.output("o")[..4], [1, 3, 5, 7]);

    let odd = window.shown().trace.all_steps().find(|step| step.name() == "odd").unwrap().index;
    window.app_mut().act(Move::To(odd).into());
    window.write("go", "");
    window.settle();
    assert_eq!(window.shown().trace.machine.engine, EngineKind::Gpu);
    window.assert_shows("GPU capture");
    window.assert_at(4, "odd");
}

#[test]
fn a_cancelled_capture_leaves_the_simulation_under_its_own_name() {
    let mut window = waiting_for_capture();
    window.harness.get_by_label("Cancel").click();
    window.settle();
    window.assert_shows("Simulated · wave");
    assert!(!window.shows("until the capture") && !window.shows("for now") && !window.shows("GPU capture"));
    window.write("go", "");
}
