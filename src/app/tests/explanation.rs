//! The card that explains a wrong output, and its links.

use super::*;

/// Only the third workgroup assumes that a wave has 32 lanes.
const KERNEL: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;
@compute @workgroup_size(32) fn main(@builtin(global_invocation_id) id: vec3u) {
    var count = 32u;
    if id.x >= 64u { count = subgroupAdd(1u); }
    o[id.x] = count;
}";

const SCENARIO: &str = r#"{ "shader": "k.wgsl", "workgroups": 3, "expect": { "o": { "fill": 32, "count": 96 } } }"#;

fn explained(options: Options) -> Window {
    let mut window = Window::with(&[("k.json", SCENARIO), ("k.wgsl", KERNEL)], options);
    window.click("Findings");
    window
}

#[test]
fn the_links_go_to_the_writer_and_to_the_parting_in_either_run() {
    let mut window = explained(simulated(8));
    window.assert_shows("o[64] is 8, expected 32");
    window.click("Line 5: lane 0 of wave 0 in workgroup 2 writes it");
    window.assert_at(5, "o");
    assert_eq!(window.step().wave.workgroup, 2);

    window.click("Findings");
    window.click("Wrong run, line 4: thread 0 of workgroup 2 gets 8 from threads 0-7");
    window.assert_at(4, "add");
    window.assert_shows("Simulated · wave 8");

    window.click("Findings");
    window.click("Right run, line 4: thread 0 of workgroup 2 gets 32 from threads 0-31");
    window.assert_at(4, "add");
    window.assert_shows("Simulated · wave 32");
    assert!(!window.shows("wrong output"));
}

#[test]
fn a_link_from_a_capture_goes_to_the_simulation_that_it_is_about() {
    let mut window = explained(captured());
    window.assert_shows("(steps simulated)");
    window.click("Line 5: lane 0 of wave 0 in workgroup 2 writes it");
    window.assert_at(5, "o");
    window.assert_shows("Simulated · wave");
}
