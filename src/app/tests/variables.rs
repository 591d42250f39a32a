//! The Watch and Findings tabs, and the comparison of runs at different wave sizes.

use super::*;
use crate::app::action::Baseline;

/// Wave 0 reads zeros where wave 1 has yet to write 1, and so indexes `table` with -1.
const STALE_INDEX: &str = "var<workgroup> counts: array<u32, 8>;
var<workgroup> table: array<u32, 2>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
  counts[t] = 1u;
  let count = counts[(t + 4u) % 8u];
  if t == 0u { table[count - 1u] = 1u; }
}";

#[test]
fn the_watch_tab_adds_edits_and_removes_a_watch() {
    let mut window = Window::scan();
    window.press(&[Key::End]);
    window.click("Watch");
    window.enter("Add a watch", "sums[lane] - items[lane]");
    window.assert_shows("0 1 3 6 10 15 21 28");
    window.assert_shows("Variables: sums[lane] - items[lane] = 10 in lane 4");

    window.enter("Watch 1", "items[lane + 9]");
    window.assert_shows("10 11 12 13 14 15 16 oob");
    window.assert_shows("lane 7: out of bounds: index 16 of 16 elements");
    window.enter("Watch 1", "below");
    window.assert_shows("below is not in scope here");
    window.click("Remove below");
    assert!(window.shown().session.watches.is_empty());
}

#[test]
fn constants_that_do_not_fit_on_a_line_unfold() {
    let declarations: String = (0..12).map(|index| format!("const LIMIT_{index} = {}u;\n", index * index)).collect();
    let uses: Vec<String> = (0..12).map(|index| format!("LIMIT_{index}")).collect();
    let source = format!("{declarations}@compute @workgroup_size(4) fn main() {{ let sum = {}; }}", uses.join(" + "));
    let mut window = Window::with(&[("k.wgsl", &source)], simulated(4));
    window.assert_shows("Variables: LIMIT_0 = 0");
    assert!(!window.shows("Variables: LIMIT_9 = 81"));
    window.click("Variables: Show or hide the other constants");
    window.assert_shows("Variables: LIMIT_9 = 81");
}

#[test]
fn a_consequence_is_folded_under_its_cause_until_it_is_chosen() {
    let mut window = Window::with(&[("k.wgsl", STALE_INDEX)], simulated(4));
    window.click("Findings");
    window.assert_shows("✗ data-race, lines");
    window.assert_shows("Leads to 1 finding");
    assert!(!window.shows("✗ out-of-bounds"));
    window.press(&[Key::F, Key::F]);
    window.assert_at(6, "table");
    window.assert_shows("✗ out-of-bounds, line 6");
}

#[test]
fn runs_at_two_wave_sizes_line_up_by_thread() {
    let source = "@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
        let sum = subgroupInclusiveAdd(t);
    }";
    let mut window = Window::with(&[("k.wgsl", source)], simulated(4));
    window.act(File::Compare(Some(Baseline::Pinned)));
    window.act(Inspect::Size(8));
    window.press(&[Key::End]);
    window.assert_shows("4 of 8 threads differ: thread 4 has 10 here, and 4 in the other run.");
    window.assert_shows("Other Flow: sum = 1 in lane 1");
}

#[test]
fn outer_calls_that_have_no_room_go_in_a_menu() {
    let source = "fn the_innermost_of_the_functions(x: u32) -> u32 { let doubled = x * 2u; return doubled; }
        fn a_function_that_lies_between_the_two(y: u32) -> u32 { return the_innermost_of_the_functions(y) + 1u; }
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            let outer = t + 10u;
            let result = a_function_that_lies_between_the_two(outer);
        }";
    let mut window = Window::with(&[("k.wgsl", source)], simulated(4));
    window.act(Inspect::Variable("doubled".into()));
    window.act(Inspect::Clear);
    window.click("Findings");
    assert!(window.node("the_innermost_of_the_functions").rect().right() < window.node("New watch").rect().left());
    window.click("Outer calls");
    window.click("main");
    window.assert_shows("Variables: outer = 13 in lane 3");
}

#[test]
fn leaving_the_field_of_a_watch_loses_nothing() {
    let mut window = Window::scan();
    window.click("Watch");
    for watch in ["lane", "wave", "thread"] {
        window.enter("Add a watch", watch);
    }
    window.type_in("Watch 1", " ");
    window.press(&[Key::Escape]);
    assert_eq!(window.shown().session.watches, ["lane", "wave", "thread"]);

    window.type_in("Watch 1", " ");
    window.click("Variables: Remove the watch thread");
    assert_eq!(window.shown().session.watches, ["wave"]);
}
