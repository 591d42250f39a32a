//! The window follows the rules that allow and deny findings, and keeps them when it edits a scenario.

use lanescope_core::scenario::policy::Effect;

use super::*;

/// Its last thread writes past the end of `out`, which is a warning.
const SPILL: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) t: u32) {
    out[t + 1u] = t; // COMMENT
}";

fn passes_everywhere(window: &Window) -> bool {
    let shown = window.shown();
    assert_eq!(shown.sizes.len(), 6);
    shown.trace.passed() && shown.sizes.values().all(|run| run.as_ref().unwrap().trace.passed())
}

#[test]
fn a_comment_takes_a_denied_warning_off_the_list() {
    let mut options = simulated(8);
    options.overrides.policy = vec![Effect::DenyWarnings];
    let scenario = r#"{ "shader": "k.wgsl", "buffers": { "out": { "count": 8 } } }"#;
    let mut window = Window::with(&[("s.json", scenario), ("k.wgsl", SPILL)], options);
    window.assert_shows("--deny warnings makes an error");
    assert!(!passes_everywhere(&window));

    window.edit("k.wgsl", &SPILL.replace("COMMENT", "lanescope: allow(out-of-bounds, data-race) It is dropped."));
    assert!(window.shown().findings.is_empty() && passes_everywhere(&window));
    window.click("1 allowed finding");
    window.assert_shows("It is dropped.");
    window.assert_shows("allow(data-race) matches no finding");
}

#[test]
fn editing_the_inputs_keeps_the_rules_of_the_scenario() {
    let rules = r#""allow": ["out-of-bounds"], /* Why. */ "deny": "warnings""#;
    let scenario = format!(r#"{{ "shader": "k.wgsl", {rules}, "buffers": {{ "out": {{ "count": 8 }} }} }}"#);
    let mut window = Window::with(&[("s.json", &scenario), ("k.wgsl", SPILL)], simulated(8));
    window.click("Inputs");
    window.enter("Length of out", "6");
    window.act(File::Save);
    let saved = window.read("s.json");
    assert!(saved.contains(rules) && saved.contains(r#""count": 6"#), "{saved}");
    assert!(window.shown().trace.allowed.len() == 1 && passes_everywhere(&window));
}
