//! A machine that lacks a driver or a display, has a full disk, or closes the output.

use super::common::{self, RUN, assert_contains, assert_refused, double_folder, hide_vulkan_drivers};
use crate::support::finish;

#[test]
fn without_a_vulkan_driver_the_simulator_runs() {
    let folder = double_folder();
    let run = |arguments| {
        let mut command = folder.command(arguments);
        hide_vulkan_drivers(&mut command, &folder);
        finish(&mut command)
    };
    let report = run("run s.json --json").json();
    assert_eq!(report["engine"], "sim");
    assert_eq!(report["expect"], "pass");
    assert_contains(report["notes"][0].as_str().unwrap(), &["device was found"]);
    assert_refused(&run("run s.json --engine gpu"), &["no Vulkan", "lanescope doctor"]);
}

/// A pipe that nothing reads from, so that every write to it fails.
fn closed_pipe() -> std::io::PipeWriter {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    writer
}

#[test]
fn a_closed_pipe_ends_every_command_with_one_line_of_error() {
    let folder = double_folder();
    for arguments in [
        RUN,
        "steps s.json --engine sim",
        "steps s.json --engine sim --json",
        "check s.json --json",
        "diff s.json s.json --engine sim",
        "new k.wgsl",
        "lessons",
        "doctor",
        "schema",
        "completions bash",
        "--help",
        "--version",
    ] {
        let output = finish(folder.command(arguments).stdout(closed_pipe()));
        assert_refused(&output, &["cannot write the output"]);
        assert_eq!(output.stderr.lines().count(), 1, "{}", output.stderr);
    }
    assert_eq!(finish(folder.command("run gone.json").stderr(closed_pipe())).status, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let folder = double_folder();
    assert_eq!(folder.run(&format!("{RUN} --save t.lanes")).status, 0);
    let old_trace = common::read(&folder, "t.lanes");
    // With its signal ignored, a limit on the size of files makes every write fail.
    let run = |arguments: &str| finish(&mut common::after_shell_setup(&folder, "trap '' XFSZ; ulimit -f 0", arguments));

    assert_refused(&run(&format!("{RUN} --wave-size 4 --save t.lanes")), &["cannot write t.lanes"]);
    assert_eq!(common::read(&folder, "t.lanes"), old_trace);
    assert_eq!(common::names_in(&folder, ""), ["k.wgsl", "s.json", "t.lanes"]);

    assert_refused(&run(&format!("{RUN} --dump out")), &["cannot write out/items.bin"]);
    assert_refused(&run(&format!("{RUN} > report.txt")), &["cannot write the output"]);
    assert_refused(&run("new k.wgsl -o new.json"), &["cannot write new.json"]);
    assert!(!folder.path("new.json").exists());

    for picture in ["p.svg", "p.png", "p.gif"] {
        folder.write(picture, "old");
        assert_refused(&run(&format!("render s.json -o {picture}")), &["cannot write", picture]);
        assert_eq!(common::read(&folder, picture), b"old");
    }

    folder.write("k.comp", "#version 450");
    assert_refused(&run("run k.comp"), &["cannot write the compiler's files", "TMPDIR"]);
}

#[cfg(all(target_os = "linux", feature = "gui"))]
#[test]
fn without_a_display_there_is_no_window() {
    let folder = double_folder();
    for variable in [None, Some("DISPLAY"), Some("WAYLAND_DISPLAY")] {
        let mut window = common::without_environment(&folder, "s.json");
        if let Some(variable) = variable {
            window.env(variable, folder.path("none"));
        }
        assert_refused(&finish(&mut window), &["cannot open the window", "`render` need neither"]);
    }
}
