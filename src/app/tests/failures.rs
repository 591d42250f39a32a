//! Nothing fails in silence, and nothing is shown as passed that was not checked.

use std::sync::Arc;
use std::time::Duration;

use lanescope_core::base::progress::Progress;
use lanescope_core::debugger::Follow;
use lanescope_core::run::{EngineChoice, Recorded};
use lanescope_core::scenario::{Overrides, PassId, ResourceId};
use lanescope_core::sim::Schedule;

use super::*;
use crate::app::jobs::{BufferByte, Goal, RunRequest};
use crate::lessons;
use crate::run::Runner;

/// Changes the scan on disk, and waits for the window to run it.
fn assert_notices_a_change(window: &mut Window) {
    window.write("scan.wgsl", &scan_with_products());
    window.until(|window| window.output("sums")[7] == 40320);
}

#[test]
fn a_panic_in_a_search_is_shown() {
    let mut window = Window::scan();
    window.app_mut().query("Searching", |_| panic!("on purpose"));
    window.settle();
    window.assert_shows("Lanescope itself failed");
    assert!(!window.shows("Searching"));
}

#[test]
fn a_panic_in_a_background_job_is_shown_and_files_are_still_watched() {
    let mut window = Window::scan();
    window.app().jobs.background(|| panic!("on purpose"));
    window.settle();
    window.assert_shows("Lanescope itself failed");
    assert_notices_a_change(&mut window);
}

#[test]
fn a_panic_in_a_run_is_shown_and_files_are_still_watched() {
    let mut window = Window::scan();
    let app = window.app_mut();
    let no_such_buffer = BufferByte { buffer: ResourceId(99), offset: 0, pass: PassId(0), likely_workgroup: None };
    let request = RunRequest {
        last_capture: None,
        draft: app.document.draft.clone(),
        options: simulated(8),
        goal: Goal::Writer(no_such_buffer),
        follow: Follow::Wave,
        records_all_unasked: false,
    };
    app.jobs.start_run(request, Duration::ZERO);
    window.settle();
    window.assert_shows("Lanescope itself failed");
    assert_notices_a_change(&mut window);
}

#[test]
fn a_file_is_still_watched_after_it_or_its_folder_was_away() {
    let mut window = Window::scan();
    std::fs::remove_file(window.path("scan.wgsl")).unwrap();
    window.until(|window| window.app().error.is_some());
    window.settle();
    assert_notices_a_change(&mut window);

    let scenario = SCAN_SCENARIO.replace("scan.wgsl", "built/scan.wgsl");
    window.edit("scan.json", &scenario);
    assert!(window.app().error.is_some());
    std::fs::create_dir(window.path("built")).unwrap();
    window.settle();
    window.write("built/scan.wgsl", SCAN);
    window.until(|window| window.output("sums")[7] == 36);
}

#[test]
fn a_change_during_the_first_run_of_a_file_is_noticed() {
    let mut window =
        Window::with(&[("bare.wgsl", SCAN), ("scan.json", SCAN_SCENARIO), ("scan.wgsl", SCAN)], simulated(8));
    let scenario = window.file("scan.json");
    window.app_mut().act(File::Open(scenario).into());
    // With no frame drawn, the window has not learnt yet what the run read.
    while window.app().jobs.has_threads() {
        std::thread::sleep(Duration::from_millis(20));
    }
    window.write("scan.wgsl", &scan_with_products());
    window.settle();
    assert_eq!(window.output("sums")[7], 40320);
}

#[test]
fn the_error_of_a_background_check_is_shown() {
    // This loads, but the simulator makes room for 128 threads, and so refuses it.
    let mut too_large = String::from("@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n");
    too_large += "@compute @workgroup_size(1) fn main() {\n";
    for index in 0..12 {
        too_large += &format!("var a{index}: array<u32, 250000>; a{index}[o[0]] = 1u; o[1] += a{index}[o[2]];\n");
    }
    too_large += "}";
    let file = FilePath::Disk("large.wgsl".into());
    let files = lessons::files_with_edits([(file.clone(), too_large)].into());
    let scenario = Runner::new(None).load(&file, &files, &simulated(8), &Progress::default()).unwrap();

    // A capture of it would be followed by just this check, but takes a software driver too long.
    let mut window = Window::scan();
    window.app().jobs.start_check(Arc::new(scenario), &simulated(8), 8);
    window.settle();
    window.assert_shows("more than the simulator's limit of 1 GiB");
    window.assert_shows("⚠ 128");
    assert!(!window.shows("✓ 128"));
}

#[test]
fn chips_stop_waiting_for_a_check_that_will_not_come() {
    let mut window = Window::scan();
    window.app_mut().shown.as_mut().unwrap().sizes.clear();
    window.edit("scan.wgsl", "fn");
    window.assert_shows("? 128");
}

#[test]
fn a_chip_has_no_tick_when_nothing_was_expected() {
    let mut window = Window::with(&[("scan.wgsl", SCAN)], simulated(8));
    window.click("Value");
    assert!(!window.shows("✓"));
    window.assert_shows("• 8");
    window.assert_shows("nothing is expected");
}

#[test]
fn a_chip_has_no_cross_and_no_tick_for_a_size_that_the_file_does_not_claim() {
    let scenario = scenario_with(r#""wave_size": [8, 32]"#);
    let window = Window::with(&[("scan.json", &scenario), ("scan.wgsl", SCAN)], simulated(8));
    assert!(!window.shows("✗ 4"));
    for chip in ["(4)", "✓ 8", "(16)", "✓ 32", "(64)", "(128)"] {
        window.assert_shows(chip);
    }
}

#[test]
fn later_files_keep_the_engine_of_the_command_line_but_not_its_entry_or_defines() {
    let source = format!("override BIAS = 0u;\n{}", SCAN.replace("= sum;", "= sum + BIAS;"));
    let scenario = scenario_with(r#""workgroups": 2"#);
    let overrides = Overrides {
        entry: Some("main".into()),
        defines: vec!["BIAS=100".parse().unwrap()],
        includes: vec![std::env::temp_dir()],
        ..Overrides::default()
    };
    let given =
        Options { schedule: Some(Schedule::Reverse), recorded: Recorded::At([1, 0, 0]), overrides, ..simulated(16) };
    let mut window = Window::with(&[("scan.json", &scenario), ("scan.wgsl", &source)], given.clone());
    window.act(File::Open(lesson("lanes")));
    assert_eq!(window.app().options.engine, EngineChoice::Sim);
    assert_eq!(window.app().options.overrides.includes, given.overrides.includes);
    window.assert_shows("Simulated · wave 16 · reverse");
    window.assert_shows("--entry, -D and --workgroup");

    window.choose(Purpose::Open, "scan.json");
    assert_eq!(window.output("sums")[0], 101);
    assert_eq!(window.step().wave.workgroup, 1);
}

#[test]
fn a_workgroup_that_is_not_there_is_refused() {
    let scenario = r#"{
        "shader": "scan.wgsl",
        "workgroups": 20,
        "buffers": { "items": { "count": 160 }, "sums": { "count": 160 } }
    }"#;
    let mut window = Window::with(&[("scan.json", scenario), ("scan.wgsl", SCAN)], simulated(8));
    window.click("Workgroup 0");
    window.enter("Workgroup number", "20");
    window.assert_shows("There is no workgroup `20`");
}

#[test]
fn a_picture_option_that_cannot_be_read_is_refused() {
    let mut window = Window::scan();
    window.click("Export…");
    window.enter("Picture step", "last");
    window.assert_shows("`last` will not do for Step");
}

#[test]
fn text_that_was_typed_for_one_file_does_not_go_into_the_next() {
    let mut window = Window::scan();
    window.click("Inputs");
    window.type_in("Data of items", "7 7 7");
    window.choose(Purpose::Open, "scan.wgsl");
    assert!(!window.shows("7 7 7"));
    assert_eq!(window.harness.query_all_by(|node| node.value().as_deref() == Some("7 7 7")).count(), 0);
}
