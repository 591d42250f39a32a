//! The Inputs pane: what is typed or painted there reaches the kernel, and what is wrong is named beside its field.

mod buffers;
mod faults;
mod lanes;
mod parameters;

use lanescope_core::scenario::{Outcome, PassId};

use super::*;

/// Opens the first of some files at a wave size, with the Inputs pane in front.
fn open_inputs(files: &[(&str, &str)], wave_size: u32) -> Window {
    let mut window = Window::with(files, simulated(wave_size));
    window.click("Inputs");
    window
}

fn scan_inputs() -> Window {
    open_inputs(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", SCAN)], 8)
}

/// The numbers that a buffer starts with.
fn input(window: &Window, name: &str) -> Vec<f64> {
    numbers_at(window, name, PassId(0))
}

fn output(window: &Window, name: &str) -> Vec<f64> {
    numbers_at(window, name, window.shown().trace.end())
}

fn numbers_at(window: &Window, name: &str, pass: PassId) -> Vec<f64> {
    let trace = &window.shown().trace;
    let id = window.buffer(name);
    trace.resources[id].layout.numbers(trace.contents(id, pass)).iter().map(|number| number.to_f64()).collect()
}

#[track_caller]
fn text_of(window: &Window, field: &str) -> String {
    window.node(field).accesskit_node().value().unwrap_or_default()
}

fn scenario_text(window: &Window) -> &str {
    let document = &window.app().document;
    document.text(&document.draft.main_file).unwrap()
}

fn outcome(window: &Window) -> Outcome {
    window.shown().trace.verdict.outcome
}

/// Picks a form of contents from a menu.
#[track_caller]
fn pick(window: &mut Window, menu: &str, kind: &str) {
    window.click(menu);
    window.node(kind).click();
    window.settle();
}

fn undo(window: &mut Window) {
    window.press_with(Modifiers::COMMAND, Key::Z);
}
