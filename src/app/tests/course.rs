//! The course in the window: the first start, tours, progress and exercises.

use std::rc::Rc;

use lanescope_core::figure::View;
use lanescope_core::scenario::Outcome;
use lanescope_core::scenario::edit::Change;
use lanescope_core::trace::EngineKind;
use lanescope_core::values::lanes::Lane;
use serde_json::json;

use super::*;
use crate::app::action::{Dialog, Learn};
use crate::app::course::Page;
use crate::lessons;

fn restart(window: Window) -> Window {
    let folder = window.folder.clone();
    drop(window);
    Window::start(folder, None, Options::default())
}

#[test]
fn a_first_start_offers_three_ways_and_later_ones_go_on_with_the_course() {
    let mut window = Window::start(Rc::new(tempfile::tempdir().unwrap()), None, Options::default());
    window.assert_shows("Open a kernel");
    window.click("Record a program");
    assert_eq!(window.app().dialog, Some(Dialog::Record));

    let mut window = restart(window);
    window.click("Take the course");
    assert_eq!((window.step().index.0, window.shown().trace.machine.engine), (0, EngineKind::Sim));
    window.assert_shows("OVERVIEW");
    while window.shows("Next page") {
        window.click("Next page");
    }
    window.click("Next lesson");
    assert_eq!((&window.app().document.opened, window.step().index.0), (&lesson("divergence"), 0));

    let mut window = restart(window);
    assert_eq!((&window.app().document.opened, &window.app().dialog), (&lesson("divergence"), &None));
    window.click("Course");
    window.assert_shows("1 of ");
    window.assert_shows("Continue: Divergence");
    window.click("Forget my progress");
    window.assert_shows("Continue: Lanes and waves");
}

#[test]
fn next_goes_to_the_step_picks_the_view_and_lights_what_the_note_is_about() {
    let mut window = Window::open(lesson("lanes"), Options::default());
    window.press(&[Key::N, Key::N]);
    window.assert_shows("CUDA\u{a0}thread\u{a0}block");
    assert_eq!((window.app().view, window.step().wave.number), (View::Lanes, 1));
    assert_eq!(window.app().view_options.highlights.len(), 2);

    window.press(&[Key::N; 4]);
    window.assert_at(12, "square");
    assert_eq!((window.app().view, window.shown().selection.as_ref().unwrap().spot.lane), (View::Flow, Lane(4)));

    window.press_with(Modifiers::SHIFT, Key::N);
    assert!(window.shown().selection.is_none() && !window.app().view_options.highlights.is_empty());
    window.press(&[Key::ArrowLeft]);
    assert!(window.app().view_options.highlights.is_empty());
}

#[test]
fn every_page_of_every_tour_can_be_turned_to() {
    let mut window = Window::open(lesson("lanes"), Options::default());
    for name in lessons::names().filter(|name| !lessons::is_exercise(name)) {
        window.act(File::Open(lesson(name)));
        assert_eq!(window.step().index.0, 0, "{name}");
        let notes = window.shown().trace.about.guide.notes.clone();
        for (index, note) in notes.iter().enumerate() {
            window.act(Learn::Next);
            assert_eq!((window.app().current_page(), &window.app().notice), (Some(Page::Note(index)), &None), "{name}");
            assert!(note.lines.contains(&window.line()), "{name}: {}", note.title);
        }
    }
}

#[test]
fn a_lesson_stays_judged_and_on_its_page_when_its_mask_is_changed() {
    let mut window = Window::open(lesson("masked_scan"), Options::default());
    window.click("Something to try");
    let mask = Change::Set(["buffers", "enabled", "mask"].map(String::from).into(), json!("0,2,5"));
    window.act(Edit::Inputs(vec![mask]));
    window.press(&[Key::Home]);
    assert_eq!(window.output("sums")[..6], [0, 0, 3, 0, 0, 5]);
    assert_eq!(window.shown().trace.verdict.outcome, Outcome::Pass);
    assert_eq!((window.app().current_page(), &window.app().notice), (Some(Page::Suggestion), &None));
}

fn write_kernel(window: &mut Window, old: &str, new: &str) {
    let shader = window.app().exercise.as_ref().unwrap().exercise.shader.clone();
    let text = lessons::file(&shader.name()).unwrap();
    assert!(text.contains(old));
    window.act(Edit::Text(shader, text.replace(old, new)));
}

#[test]
fn a_wrong_try_leads_to_its_first_wrong_lane_and_a_right_one_is_remembered() {
    let mut window = Window::open(lesson("reverse_lanes"), Options::default());
    assert!(!window.shows("Hint 1"));
    window.click("Hint");
    assert!(window.shows("Hint 1") && !window.shows("Hint 2"));

    write_kernel(&mut window, "(mine, lane)", "(mine, max(7u - lane, 3u))");
    window.assert_shows("`results[5]` is 13, expected 12".replace('`', "").as_str());
    window.click("First wrong lane");
    window.assert_at(10, "results");
    assert_eq!(window.shown().selection.as_ref().unwrap().spot.lane, Lane(5));

    write_kernel(&mut window, "(mine, lane)", "(mine, ");
    window.assert_shows("It does not run");
    window.assert_shows("Hint 1");
    assert!(window.app().settings.course.done.is_empty());

    write_kernel(&mut window, "(mine, lane)", "(mine, 7u - lane)");
    window.assert_shows("Solved");
    window.click("Next exercise");
    assert!(restart(window).app().settings.course.done.contains("reverse_lanes"));
}

#[test]
fn a_try_that_fits_only_the_sample_leads_to_the_case_that_it_fails() {
    let mut window = Window::open(lesson("reverse_lanes"), Options::default());
    write_kernel(&mut window, "subgroupShuffle(mine, lane)", "17 - i32(lane)");
    window.assert_shows("on case 1 (digits of pi)");
    window.click("First wrong lane");
    assert_eq!(window.output("items")[..3], [3, 1, 4]);
    window.click("Back to the first inputs");
    assert_eq!(window.output("items")[..3], [10, 11, 12]);
}

#[test]
fn the_solution_is_shown_on_request_and_using_it_can_be_undone() {
    let mut window = Window::open(lesson("first_ballot"), Options::default());
    assert!(!window.shows("subgroupBallot(negative)"));
    window.click("Solution…");
    window.assert_shows("subgroupBallot(negative)");
    window.click("Use it in place of my text");
    window.assert_shows("Solved");
    window.act(Edit::Undo);
    window.assert_shows("Not yet");
}

#[test]
fn a_saved_copy_of_an_exercise_has_its_reference_and_its_solution() {
    let mut window = Window::open(lesson("first_ballot"), Options::default());
    window.choose(Purpose::SaveScenario, "mine.json");
    window.act(File::Open(window.file("mine.json")));
    window.assert_shows("Not yet");
    window.click("Solution…");
    window.assert_shows("subgroupBallot(negative)");
}

#[test]
fn editing_starts_at_the_hole_and_a_new_line_keeps_the_indent() {
    let mut window = Window::open(lesson("first_ballot"), Options::default());
    window.click("Edit the kernel");
    window.press(&[Key::Enter]);
    window.harness.event(egui::Event::Text("// Mine.".into()));
    window.until(|window| window.app().document.draft.edits.values().any(|text| text.contains("wave.\n  // Mine.\n")));

    // A click under the last line must not hand the keys back to the shortcuts.
    let editor = window.node("Source").rect();
    assert!(editor.bottom() > window.node("Timeline").rect().top() - 60.0, "{editor}");
}

#[test]
fn a_changed_lesson_offers_to_be_restored() {
    let mut window = Window::open(lesson("divergence"), Options::default());
    window.click("Something to try");
    let items = Change::Set(["buffers", "items", "data"].map(String::from).into(), json!([2, 2, 2, 2, 2, 2, 2, 2]));
    window.act(Edit::Inputs(vec![items]));
    assert!(!window.shows("Restore the lesson"));
    window.click("Previous page");
    window.click("Restore the lesson");
    assert_eq!(window.output("items"), [3, 1, 4, 1, 5, 9, 2, 6]);
}
