//! The panes: which tab is in front, how the user arranges them, and how that is kept.

use egui::{Rect, pos2, vec2};
use serde_json::json;

use super::*;
use crate::app::arrangement::Tab;

/// The titles of the tabs that are marked as chosen, of the views and of the panes.
fn chosen_tabs(window: &Window) -> Vec<String> {
    let tabs = window.harness.query_all_by_role(egui::accesskit::Role::Tab).map(|node| node.accesskit_node());
    let chosen = tabs.filter(|tab| tab.is_selected() == Some(true) || tab.toggled() == Some(true.into()));
    chosen.filter_map(|tab| tab.label()).collect()
}

#[track_caller]
fn assert_in_front(window: &Window, title: &str) {
    assert!(chosen_tabs(window).contains(&title.into()), "{title} is not among {:?}", chosen_tabs(window));
}

fn rect(window: &Window, label: &str) -> Rect {
    window.node(label).rect()
}

fn panes(window: &Window) -> Vec<Vec<Tab>> {
    let layout = window.app().settings.layout.as_ref().expect("the panes were arranged");
    layout.panes().into_iter().map(<[Tab]>::to_vec).collect()
}

#[test]
fn the_source_the_view_and_the_inspector_stand_side_by_side() {
    let window = Window::scan();
    let [source, view, variables] = ["Move Source", "Move View", "Move Variables"].map(|label| rect(&window, label));
    assert!(source.right() <= view.left() && view.right() <= rect(&window, "Value").left());
    assert_eq!(view.x_range(), variables.x_range());
    assert!(rect(&window, "Cost").right() <= 1280.0);
}

#[test]
fn in_a_small_window_the_inspector_goes_under_the_source_and_no_tab_is_cut_off() {
    let mut window = Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", &scan_without_guard())], simulated(8));
    window.harness.set_size(vec2(900.0, 600.0));
    window.settle();
    let source = rect(&window, "Move Source");
    let last_tab = rect(&window, "Cost");
    assert!(last_tab.top() > source.bottom() && last_tab.right() <= source.right());
    assert!(!window.shows("Scroll tabs"));

    window.harness.set_size(vec2(760.0, 480.0));
    window.click("File");
    assert!(rect(&window, "Shortcuts").bottom() <= 480.0);
}

#[test]
fn a_file_opens_with_the_tab_that_it_needs() {
    assert_in_front(&Window::scan(), "Value");
    assert_in_front(&Window::with(&[("scan.wgsl", SCAN)], simulated(8)), "Inputs");
    let faulty = scan_without_guard();
    assert_in_front(&Window::with(&[("scan.json", SCAN_SCENARIO), ("scan.wgsl", &faulty)], simulated(8)), "Findings");
}

#[test]
fn actions_bring_their_tab_forward_but_not_from_under_the_pointer() {
    let mut window = Window::scan();
    window.press(&[Key::End]);
    window.click("✓ Output as expected");
    assert_in_front(&window, "Findings");
    window.press(&[Key::Num1]);
    window.click("Flow: sums[2] = 6 in lane 2");
    assert_in_front(&window, "Value");

    window.click("Inputs");
    window.harness.hover_at(rect(&window, "Inputs").center() + vec2(0.0, 100.0));
    window.settle();
    let selected = window.shown().selection.as_ref().unwrap().spot;
    window.press(&[Key::O]);
    assert_ne!(window.shown().selection.as_ref().unwrap().spot, selected);
    assert_in_front(&window, "Inputs");
}

#[test]
fn a_tab_that_is_dropped_on_half_of_a_pane_splits_it_until_the_layout_is_reset() {
    let mut window = Window::scan();
    let watch = rect(&window, "Watch").center();
    window.drag(watch, pos2(1135.0, 520.0));
    let inspector = [vec![Tab::Value, Tab::Findings, Tab::Inputs, Tab::Passes, Tab::Cost], vec![Tab::Watch]];
    assert_eq!(panes(&window)[3..], inspector);

    let mut window = window.reopen();
    assert_in_front(&window, "Value");
    assert_in_front(&window, "Watch");
    assert!(rect(&window, "Watch").top() > 300.0);

    window.click("File");
    window.click("Reset layout");
    let window = window.reopen();
    assert_eq!(rect(&window, "Watch").center(), watch);
}

#[test]
fn a_pane_is_dragged_by_its_header_and_banners_show_while_the_view_is_behind_it() {
    let mut window = Window::scan();
    let view = rect(&window, "Move View");
    let middle_of_view = pos2(view.center().x, (view.bottom() + rect(&window, "Move Variables").top()) / 2.0 + 4.0);
    window.drag(rect(&window, "Move Source").center_top() + vec2(0.0, 3.0), middle_of_view);
    assert_eq!(panes(&window)[0], [Tab::View, Tab::Source]);
    assert_in_front(&window, "Source");

    window.act(Show::Notice(Some("A remark".into())));
    window.assert_shows("A remark");
    window.press(&[Key::Num2]);
    assert_in_front(&window, "Lanes");
}

#[test]
fn a_divider_stays_where_it_is_dragged_to() {
    let mut window = Window::scan();
    let divider = rect(&window, "Move Source").right();
    window.drag(pos2(divider, 400.0), pos2(500.0, 400.0));
    let window = window.reopen();
    assert!((rect(&window, "Move Source").right() - 500.0).abs() < 2.0);
}

#[test]
fn the_variables_are_hidden_or_shown_for_each_view() {
    let mut window = Window::scan();
    window.press(&[Key::V]);
    assert!(!window.shows("Variables"));
    window.press(&[Key::Num2]);
    window.assert_shows("Move Variables");
    window.press(&[Key::Num5]);
    assert_in_front(&window, "Dataflow");
    assert!(!window.shows("Move Variables"));
    window.press(&[Key::V]);
    window.assert_shows("Move Variables");
}

#[test]
fn an_invalid_layout_gives_way_to_the_default_and_costs_no_other_setting() {
    let others = json!({ "Pane": ["View", "Variables", "Value", "Findings", "Inputs", "Watch", "Passes"] });
    let beside_others = |share: f64, contents| json!({ "Row": [{ "share": share, "contents": contents }, { "share": 1, "contents": others }] });
    let source = json!({ "Pane": ["Source"] });
    let cases = [
        (beside_others(1.0, source.clone()), true),
        (beside_others(-1.0, source.clone()), false),
        (beside_others(1e300, source), false),
        (beside_others(1.0, json!({ "Pane": ["Source", "View"] })), false),
        (beside_others(1.0, json!({ "Pane": ["Source", "Weather"] })), false),
        (beside_others(1.0, json!({ "Column": [] })), false),
        (json!("wide"), false),
    ];

    let mut window = Window::scan();
    for (layout, is_valid) in cases {
        let settings = json!({ "dark": false, "layout": layout }).to_string();
        window = window.reopen_after(|folder| std::fs::write(folder.join("store/settings.json"), settings).unwrap());
        let app = window.app();
        assert_eq!(app.settings.layout.is_some(), is_valid, "{layout}");
        assert!(!app.settings.dark && app.alerts.is_empty());
    }
}
