//! Stepping and playing, and the views that follow them.

use lanescope_core::debugger::{Direction, Stop};
use lanescope_core::scenario::PassId;
use lanescope_core::trace::SourceLine;

use super::*;

#[test]
fn steps_go_in_over_out_and_back() {
    let mut window = Window::scan();
    let call = SourceLine { file: window.step().file().name.clone(), line: 7 };
    window.act(Move::Next(Direction::Forward, Stop::Line(call)));
    window.assert_at(7, "twice");
    window.press(&[Key::F11]);
    window.assert_at(3, "x");
    window.assert_shows("twice");
    window.click("Step out");
    window.assert_at(7, "pair");
    window.press(&[Key::ArrowLeft]);
    assert_eq!(window.step().site.kind.name(), "return");
    window.click("Start");
    window.press(&[Key::F10, Key::F10, Key::F10]);
    // The call is stepped over.
    window.assert_at(8, "workgroup_barrier");
    window.click("More moves");
    window.click("Next wave op");
    window.assert_at(10, "shuffle_up");
    window.press_with(Modifiers::SHIFT, Key::B);
    assert_eq!(window.line(), 8);
    window.press(&[Key::End]);
    window.assert_at(14, "sums");
}

#[test]
fn arrows_of_a_captured_slang_shuffle_join_the_right_lanes() {
    let source = "RWStructuredBuffer<int> o;
        [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {
            o[t] = WaveReadLaneAt(int(t) * 10, 3 - int(t));
        }";
    let mut window = Window::with(&[("mirror.slang", source)], captured());
    window.assert_shows("GPU capture");
    window.press(&[Key::W]);

    let center_of = |lane: i32| {
        let label = format!("Flow: shuffle = {} in lane {lane}", 30 - 10 * lane);
        window.node(&label).rect().center().x
    };
    let lane_at = |point: egui::Pos2| (0..4).find(|&lane| (center_of(lane) - point.x).abs() < 1.0).unwrap();
    let mut arrows = Vec::new();
    for shape in window.shapes() {
        if let egui::Shape::CubicBezier(curve) = shape {
            let [from, .., to] = curve.points;
            arrows.push([lane_at(from), lane_at(to)]);
        }
    }
    assert_eq!(arrows, [[3, 0], [2, 1], [1, 2], [0, 3]]);
}

#[test]
fn the_histogram_fills_as_the_atomics_run() {
    let mut window = Window::open(lesson("radix_sort"), captured());
    let scenario: serde_json::Value = serde_json::from_str(crate::lessons::file("radix_sort.json").unwrap()).unwrap();
    assert_eq!(scenario["radix"]["bits"], 4);
    let trace = &window.shown().trace;
    let pairs = window.buffer("pairs");
    let numbers = trace.resources[pairs].layout.numbers(trace.contents(pairs, PassId(0)));
    let keys: Vec<u64> = numbers.iter().step_by(2).map(|key| key.bits).collect();

    window.press(&[Key::Num4, Key::Home, Key::P]);
    window.click("One wave");
    window.click("Follow the whole workgroup");
    let mut counts = [0; 16];
    let mut waves = 0;
    while window.step().wave.pass == PassId(1) {
        if window.step().site.kind.name() == "atomic" {
            for &thread in &window.step().wave.threads {
                let digit = keys[usize::from(thread)] % 16;
                counts[digit as usize] += 1;
            }
            waves += 1;
        }
        window.assert_shows(&format!("Histogram: {}", counts.map(|count| count.to_string()).join(" ")));
        window.press(&[Key::ArrowRight]);
    }
    assert!(waves > 1);
    assert_eq!(counts.iter().sum::<usize>(), keys.len());

    let bounds = window.node("Histogram").rect();
    let last_bucket = bounds.center() + egui::vec2(bounds.width() * 0.46, 0.0);
    window.harness.hover_at(last_bucket);
    window.harness.drag_at(last_bucket);
    window.harness.drop_at(last_bucket);
    window.settle();
    assert_eq!(window.app().view_options.radix.bucket, Some(15));
}

#[test]
fn playing_advances_and_stops_at_the_end() {
    let mut window = Window::scan();
    window.click("2 a second");
    window.click("Play 100 a second");
    window.harness.key_press(Key::Space);
    window.harness.step();
    window.until(|window| window.app().playing.is_none());
    window.assert_at(14, "sums");
}

#[test]
fn loops_fold_and_the_timeline_zooms() {
    let mut window = Window::scan();
    window.press(&[Key::End]);
    window.assert_shows("Flow: shuffle up 4");
    window.click("Flow: Fold this loop");
    assert!(!window.shows("Flow: shuffle up 4"));
    window.assert_shows("Flow: Unfold this loop");

    window.node("Timeline").hover();
    window.harness.event(egui::Event::Zoom(2.0));
    window.settle();
    assert_eq!(window.app().panel_state.timeline_span(), 0.5);
    window.node("Timeline").click();
    window.settle();
    let session = &window.shown().session;
    assert!(session.position().abs_diff(session.track().len() / 2) <= 1);
}

#[test]
fn another_wave_size_or_workgroup_keeps_the_place() {
    let scenario = scenario_with(r#""workgroups": 2"#);
    let mut window = Window::with(&[("scan.json", &scenario), ("scan.wgsl", SCAN)], simulated(8));
    window.press(&[Key::W, Key::W]);
    window.click("Simulated · wave 8");
    window.click("Simulate wave 4");
    window.assert_shows("Simulated · wave 4");
    window.assert_shows("Flow: shuffle up 2 = 1 in lane 2");
    window.press(&[Key::PageDown]);
    window.assert_shows("Flow: shuffle up 2 = 5 in lane 2");
    window.click("Workgroup 0");
    window.click("Workgroup 1");
    window.assert_shows("Flow: shuffle up 2 = 13 in lane 2");
}

#[test]
fn a_move_that_finds_nothing_says_what_it_looked_for() {
    let mut window = Window::scan();
    window.press(&[Key::End, Key::B]);
    window.assert_shows("There is no barrier further on.");
    window.press(&[Key::D]);
    window.assert_shows("There is no other run to compare with.");
}
