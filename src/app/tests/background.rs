//! Slow work leaves the window free, shows its progress, and can be cancelled.

use std::sync::mpsc::{self, Sender};

use lanescope_core::base::limits::Limits;

use super::*;
use crate::app::jobs::Reply;
use crate::export::{Picture, Subject};

/// Starts a search that finds the last step of the scan, but only once the returned sender is dropped.
fn start_slow_search(window: &mut Window) -> Sender<()> {
    let last = window.shown().trace.last_step().unwrap();
    let (gate, opened) = mpsc::channel();
    window.app_mut().query("Searching", move |_| {
        opened.recv().unwrap_err();
        Ok(Reply::Step(last))
    });
    window.until(|window| window.shows("Searching"));
    gate
}

#[test]
fn the_window_goes_on_drawing_during_a_slow_search() {
    let mut window = Window::scan();
    let gate = start_slow_search(&mut window);
    assert_eq!(window.shown().session.position(), 0);
    drop(gate);
    window.settle();
    window.assert_at(14, "sums");
    assert!(!window.shows("Searching"));
}

#[test]
fn a_slow_search_can_be_cancelled() {
    let mut window = Window::scan();
    let gate = start_slow_search(&mut window);
    window.node("Cancel").click();
    window.until(|window| window.shows("The search was cancelled"));
    drop(gate);
    window.settle();
    assert_eq!(window.shown().session.position(), 0);
}

#[test]
fn a_slow_search_gives_way_to_a_later_move() {
    let mut window = Window::scan();
    let gate = start_slow_search(&mut window);
    window.harness.key_press(Key::ArrowRight);
    window.until(|window| !window.shows("Searching"));
    drop(gate);
    window.settle();
    assert_eq!(window.shown().session.position(), 1);
}

#[test]
fn a_slow_search_does_not_reach_into_the_next_trace() {
    let mut window = Window::scan();
    let gate = start_slow_search(&mut window);
    window.app_mut().act(simulated(16).into());
    window.until(|window| window.shows("Simulated · wave 16"));
    drop(gate);
    window.settle();
    assert_eq!(window.shown().session.position(), 0);
}

#[test]
fn an_endless_kernel_can_be_cancelled_and_the_next_run_works() {
    let mut window = Window::scan();
    window.write(
        "endless.wgsl",
        "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
        @compute @workgroup_size(8) fn main() { var i = 0u; while i != 1u { i += 2u; } o[0] = i; }",
    );
    let endless = window.file("endless.wgsl");
    window.app_mut().options.limits = Limits { iterations: u32::MAX, trace_bytes: 1 << 20, ..Limits::default() };
    window.app_mut().open_first(endless);
    window.until(|window| window.shows("Running main"));
    window.node("Cancel").click();
    window.settle();
    window.assert_shows("The run was cancelled");
    window.choose(Purpose::Open, "scan.json");
    assert!(window.app().shown.is_some());
}

#[test]
fn an_export_shows_its_progress_and_can_be_cancelled() {
    let mut window = Window::open(lesson("radix_sort"), simulated(8));
    let animation = Picture { view: Some(Subject::Window), ..Picture::default() };
    let export = File::Chosen(Purpose::Export(Box::new(animation), "gif"), window.path("long.gif"));
    window.app_mut().act(export.into());
    window.until(|window| window.shows("Writing long.gif"));

    window.request_close();
    window.harness.run_steps(2);
    window.assert_shows("Closing the window ends it: Writing long.gif");
    window.harness.key_press(Key::Escape);
    window.harness.run_steps(3);

    window.node("Cancel").click();
    window.settle();
    window.assert_shows("Cancelled: Writing long.gif");
    assert!(!window.path("long.gif").exists());
}

#[test]
fn a_picture_for_the_clipboard_arrives_or_says_why_not() {
    let mut window = Window::scan();
    window.click("Export…");
    let commands = window.commands_after_click("Copy image");
    assert!(matches!(&commands[..], [egui::OutputCommand::CopyImage(image)] if image.width() > 0));
    window.assert_shows("The picture is on the clipboard");

    let beyond_the_trace = Picture { step: Some(99_999), ..Picture::default() };
    window.act(File::CopyImage(Box::new(beyond_the_trace)));
    window.assert_shows("99999");
}

#[test]
fn nothing_repaints_while_idle() {
    let mut window = Window::scan();
    window.harness.run();
    assert!(!window.harness.ctx.has_requested_repaint());
}
