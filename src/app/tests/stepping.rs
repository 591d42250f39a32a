use super::*;
use crate::app::action::{Direction, Move, Stop};
use lanescope_core::scenario::PassId;

#[test]
fn steps_go_in_over_out_and_back() {
    let mut window = Window::scan();
    window.act(Move::Next(Direction::Forward, Stop::Line(window.step().file().name.clone(), 7)));
    assert_eq!(window.place(), (7, "twice".into()));
    window.press(&[Key::F11]);
    assert_eq!(window.place(), (3, "x".into()));
    window.assert_shows("twice");
    window.click("Out");
    assert_eq!(window.place(), (7, "pair".into()));
    window.press(&[Key::ArrowLeft]);
    assert_eq!(window.step().site.kind.name(), "return");
    window.click("Start");
    window.press(&[Key::F10, Key::F10, Key::F10]);
    assert_eq!(window.place(), (8, "workgroup_barrier".into()), "the call is stepped over");
    window.click("Next wave op");
    assert_eq!(window.place(), (10, "shuffle_up".into()));
    window.press_with(Modifiers::SHIFT, Key::B);
    assert_eq!(window.place().0, 8);
    window.press(&[Key::End]);
    assert_eq!(window.place(), (14, "sums".into()));
}

#[test]
fn arrows_of_a_captured_slang_shuffle_join_the_right_lanes() {
    let source = "RWStructuredBuffer<int> o;\n[numthreads(4, 1, 1)]\nvoid main(uint t : SV_GroupIndex) {\n  o[t] = WaveReadLaneAt(int(t) * 10, 3 - int(t));\n}";
    let mut window =
        Window::with(&[("mirror.slang", source)], Options { engine: EngineChoice::Gpu, ..Options::default() });
    window.assert_shows("GPU capture");
    window.press(&[Key::W]);
    let center = |window: &Window, lane: i32| {
        window.node(&format!("Flow: shuffle = {} in lane {lane}", 30 - 10 * lane)).rect().center().x
    };
    let curves = window.harness.output().shapes.iter().filter_map(|clipped| {
        if let egui::Shape::CubicBezier(curve) = &clipped.shape { Some(curve.points) } else { None }
    });
    let nearest = |x: f32| (0..4).find(|&lane| (center(&window, lane) - x).abs() < 1.0);
    assert_eq!(
        curves.map(|points| (nearest(points[0].x), nearest(points[3].x))).collect::<Vec<_>>(),
        [(3, 0), (2, 1), (1, 2), (0, 3)].map(|(from, to)| (Some(from), Some(to)))
    );
}

#[test]
fn the_histogram_fills_as_the_atomics_run() {
    let mut window = Window::lesson("radix_sort", Options { engine: EngineChoice::Gpu, ..Options::default() });
    let scenario: serde_json::Value = serde_json::from_str(crate::lessons::file("radix_sort.json").unwrap()).unwrap();
    let keys: Vec<u64> = window
        .app()
        .shown
        .as_ref()
        .map(|shown| shown.trace.clone())
        .into_iter()
        .flat_map(|trace| {
            let id = trace.resource_ids().find(|&id| trace.buffers[id].name == "pairs").unwrap();
            trace.buffers[id].layout.numbers(trace.contents(id, PassId(0))).into_iter().step_by(2).map(|key| key.bits)
        })
        .collect();
    assert_eq!(scenario["radix"]["bits"], 4);
    window.press(&[Key::Num4, Key::Home, Key::P]);
    window.click("One wave");
    window.click("Follow the whole workgroup");
    let mut counts = [0; 16];
    let mut waves = 0;
    while window.step().wave.pass == PassId(1) {
        if window.step().site.kind.name() == "atomic" {
            window.step().wave.threads.iter().for_each(|&thread| counts[keys[usize::from(thread)] as usize % 16] += 1);
            waves += 1;
        }
        window.assert_shows(&format!("Histogram: {}", counts.map(|count| count.to_string()).join(" ")));
        window.press(&[Key::ArrowRight]);
    }
    assert!(waves > 1 && counts.iter().sum::<usize>() == keys.len());
    let bounds = window.node("Histogram").rect();
    let last_bucket = bounds.center() + egui::vec2(bounds.width() * 0.46, 0.0);
    window.harness.hover_at(last_bucket);
    window.harness.drag_at(last_bucket);
    window.harness.drop_at(last_bucket);
    window.settle();
    assert_eq!(window.app().look.bucket, Some(15));
}

#[test]
fn playing_advances_and_stops_at_the_end() {
    let mut window = Window::scan();
    window.click("2 a second");
    window.click("Play 100 a second");
    window.harness.key_press(Key::Space);
    window.harness.step();
    window.until(|window| window.app().playing.is_none());
    assert_eq!(window.place(), (14, "sums".into()));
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
    assert_eq!(window.app().fields.timeline.map(|(_, span)| span), Some(0.5));
    window.node("Timeline").click();
    window.settle();
    let shown = window.app().shown.as_ref().unwrap();
    assert!(shown.position.abs_diff(shown.track.len() / 2) <= 1);
}

#[test]
fn another_wave_size_or_workgroup_keeps_the_place() {
    let scenario = SCAN_SCENARIO.replace("\"shader\"", "\"workgroups\": 2, \"shader\"");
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
