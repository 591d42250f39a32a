//! The palette, which Ctrl+K opens.

use super::*;
use crate::lessons;

fn search(window: &mut Window, query: &str) {
    window.press_with(Modifiers::COMMAND, Key::K);
    window.node("Search for").type_text(query);
    window.settle();
}

fn pick(window: &mut Window, query: &str) {
    search(window, query);
    window.press(&[Key::Enter]);
    assert_eq!(window.app().dialog, None);
}

#[test]
fn a_command_is_found_by_some_of_its_letters_and_shows_its_key() {
    let mut window = Window::scan();
    search(&mut window, "swthm");
    window.assert_shows("Command: Switch theme T");
    // Typing is no shortcut, although W and T are keys.
    assert!(window.app().settings.dark);
    window.press(&[Key::Enter]);
    assert!(!window.app().settings.dark);

    pick(&mut window, "simulate wave 4");
    assert_eq!(window.shown().trace.machine.wave_size, 4);
}

#[test]
fn a_line_is_found_by_its_number_or_its_text() {
    let mut window = Window::scan();
    pick(&mut window, ":10");
    assert_eq!(window.line(), 10);
    pick(&mut window, "workgroupbarrier");
    assert_eq!(window.line(), 8);
    // Line 12 has only a brace.
    pick(&mut window, ":12");
    assert_eq!(window.line(), 13);
}

#[test]
fn arrows_choose_and_escape_closes() {
    let mut window = Window::scan();
    search(&mut window, ":8");
    window.press(&[Key::ArrowDown, Key::ArrowDown, Key::ArrowDown, Key::ArrowUp, Key::Enter]);
    assert_eq!(window.line(), 10);

    for query in [":99", ":x", "zzzz"] {
        search(&mut window, query);
        window.assert_shows("Nothing matches");
        window.press(&[Key::ArrowUp, Key::Enter, Key::Escape]);
        assert_eq!((window.line(), &window.app().dialog), (10, &None));
    }
}

#[test]
fn a_variable_is_selected_where_it_was_last_set() {
    let mut window = Window::scan();
    window.press(&[Key::End]);
    pick(&mut window, "doubled");
    window.assert_at(3, "doubled");
    window.assert_shows("doubled = 2");
    pick(&mut window, "sums");
    assert_eq!(window.line(), 14);
}

#[test]
fn passes_and_lessons_are_found() {
    let mut window = Window::open(lesson("radix_sort"), simulated(8));
    pick(&mut window, "pass 2");
    assert_eq!(window.step().wave.pass.index(), 2);

    window.click("Search…");
    window.node("Search for").type_text("blelloch");
    window.settle();
    window.click(&format!("Lesson: {}", lessons::title("blelloch")));
    assert_eq!(window.app().document.opened, lesson("blelloch"));
}

#[test]
fn the_entries_follow_a_run_that_ends_while_it_is_open() {
    let mut window = Window::scan();
    search(&mut window, "square");
    assert!(!window.shows("Variable: square"));
    window.edit("scan.wgsl", &SCAN.replace("root", "square"));
    window.assert_shows("Variable: square f32");
}

#[test]
fn of_the_keys_of_one_frame_only_those_after_the_shortcut_are_typed() {
    let mut window = Window::scan();
    window.press(&[Key::Home]);
    let press = |key, modifiers| egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    window.harness.input_mut().events.extend([
        press(Key::T, Modifiers::NONE),
        egui::Event::Text("t".into()),
        press(Key::K, Modifiers::COMMAND),
        press(Key::B, Modifiers::NONE),
        egui::Event::Text("b".into()),
    ]);
    window.settle();
    assert_eq!(window.node("Search for").value().as_deref(), Some("b"));
    assert!(!window.app().settings.dark);
    assert_eq!(window.step().index.index(), 0);
}
