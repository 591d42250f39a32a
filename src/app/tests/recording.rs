//! The Record dialog, tried on the wgpu program in `tests/recorded`.

use rustix::process::{Pid, test_kill_process};

use super::*;
use crate::app::action::Dialog;
use crate::app::recording::PathField;

/// `cargo test` builds the examples too.
fn highlights() -> String {
    lanescope_binary().with_file_name("examples").join("highlights").display().to_string()
}

fn fill_in(window: &mut Window, program: &str, arguments: &str) {
    window.click("File");
    window.click("Record a program…");
    window.type_in("Program", program);
    window.type_in("Arguments", arguments);
}

/// The dialog for a shell script, which runs in the window's folder and has the wgpu program as `$0`.
fn with_script(script: &str) -> Window {
    let mut window = Window::scan();
    fill_in(&mut window, "sh", &shlex::try_join(["-c", script, &highlights()]).unwrap());
    window.choose(Purpose::Record(PathField::WorkingFolder), "");
    window
}

fn wait_for_end(window: &mut Window) {
    window.until(|window| window.app().running_program().is_none());
    window.settle();
}

fn run(window: &mut Window, button: &str) {
    window.click(button);
    wait_for_end(window);
}

fn entry_points(window: &Window) -> Vec<&str> {
    let trace = &window.shown().trace;
    trace.passes.iter().map(|pass| trace.kernels[pass.kernel].entry.as_str()).collect()
}

fn label_with(window: &Window, start: &str, text: &str) -> String {
    let found = window.labels().into_iter().find(|label| label.starts_with(start) && label.contains(text));
    found.unwrap_or_else(|| panic!("no `{start}…{text}` among {:#?}", window.labels()))
}

#[test]
fn a_recording_opens_with_a_mark_on_the_dispatch_that_races() {
    let mut window = Window::scan();
    fill_in(&mut window, &highlights(), "--race");
    run(&mut window, "Run and record");

    assert_eq!(window.app().document.opened, window.file("store/recordings/highlights-1/scenario.json"));
    assert!(label_with(&window, "Pass ", "sum_rows").contains("✗ data-race"));
    assert!(!label_with(&window, "Pass ", "choose_rows").contains('✗'));
}

#[test]
fn dispatches_are_listed_and_those_that_are_ticked_are_recorded() {
    let mut window = Window::scan();
    fill_in(&mut window, &highlights(), "");
    run(&mut window, "List dispatches");
    assert!(!window.path("store/recordings").exists());

    window.type_in("Filter the dispatches", "FIND");
    for kernel in ["choose_rows", "sum_rows"] {
        window.click(&label_with(&window, "Dispatch ", kernel));
    }
    window.assert_shows("--dispatch=0..2 --");
    run(&mut window, "Run and record");
    assert_eq!(entry_points(&window), ["sum_rows", "choose_rows"]);
    assert!(window.shown().trace.passed());
    window.assert_shows("highlights ended normally. Recorded 2 of");
    assert_eq!(window.app().dialog, None);
}

#[test]
fn the_key_starts_a_paused_recording_and_stop_keeps_what_was_recorded() {
    let mut window = with_script(
        r#""$0" >/dev/null; printf 'old\r\033[1mfirst over\033[0m\n'; until [ -e go ]; do sleep 0.05; done; "$0" >/dev/null; echo second over; exec sleep 600"#,
    );
    window.click("Kernel");
    window.type_in("Kernel to record", "mirror");
    window.click("Start paused");
    window.click("Run paused");
    window.until(|window| window.labels().iter().any(|label| label == "first over"));
    window.assert_shows(" seen, 0 recorded");

    window.press(&[Key::F12]);
    window.write("go", "");
    window.until(|window| window.shows("\nsecond over"));
    window.click("Close");
    window.assert_shows(" seen, 1 recorded");
    run(&mut window, "Stop the program");
    window.assert_shows("You stopped sh. Recorded 1 of");
    assert_eq!(entry_points(&window), ["mirror_rows"]);
}

#[test]
fn failures_are_told_with_what_to_try() {
    let mut window = with_script("echo no luck >&2; exit 3");
    run(&mut window, "Run and record");
    window.assert_shows("sh exited with status 3.");
    window.assert_shows("No Vulkan compute dispatch was seen.");
    window.assert_shows("WGPU_BACKEND=vulkan");
    assert!(window.labels().iter().any(|label| label == "no luck"));

    window.type_in("Program", "./absent");
    run(&mut window, "Run and record");
    window.assert_shows(&format!("cannot run {}", window.path("absent").display()));
    window.assert_shows("Check the paths");
    window.type_in("Working folder", &window.path("nowhere").display().to_string());
    run(&mut window, "List dispatches");
    window.assert_shows("nowhere does not exist");
    assert_eq!(window.app().document.opened, window.file("scan.json"));

    for (field, text, cause) in [("Size limit in MiB", "0", "above 0"), ("Arguments", "'open", "is not closed")] {
        window.type_in(field, text);
        window.assert_shows(cause);
        assert!(window.node("Run and record").accesskit_node().is_disabled());
    }
}

#[test]
fn the_form_is_remembered_and_its_arguments_stay_text() {
    let mut window = Window::scan();
    fill_in(&mut window, " \"printf\" ", r#"'[%s]' "two words" $HOME;ls *"#);
    window.type_in("Write to", &window.path("my bug").display().to_string());
    window.click("Numbers");
    window.type_in("Numbers to record", "3, 5..8 20..");
    window.type_in("Size limit in MiB", " 64 ");
    window.click("Close");

    let mut window = window.reopen();
    window.press_with(Modifiers::COMMAND, Key::R);
    window.assert_shows(&format!(
        "lanescope record -o '{}' --dispatch=3,5..8,20.. --max-recording-mib=64 -- printf '[%s]' 'two words' '$HOME;ls' '*'",
        window.path("my bug").display()
    ));
    run(&mut window, "Run and record");
    window.assert_shows("[two words][$HOME;ls][*]");
    assert_eq!(window.app().dialog, Some(Dialog::Record));
}

#[test]
fn closing_the_window_asks_first_and_then_ends_the_program() {
    let mut window = with_script("echo $$ >pid; echo up; exec sleep 600");
    window.click("Run and record");
    window.until(|window| window.labels().iter().any(|label| label == "up"));
    let program = Pid::from_raw(window.read("pid").trim().parse().unwrap()).unwrap();

    window.request_close();
    window.settle();
    window.assert_shows("sh is still running");
    assert!(test_kill_process(program).is_ok());
    window.click("Stop it and close");
    drop(window);
    assert!(test_kill_process(program).is_err());
}
