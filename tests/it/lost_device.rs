//! A device that is lost, by way of a driver that wraps lavapipe.

use std::process::Command;

use serde_json::json;

use crate::support::{Folder, Output, finish, project};

/// Runs the command on a device that is lost at the first such call.
fn losing(call: &str, folder: &Folder, command: &mut Command) -> Output {
    let (library, source) = (folder.path("losing.so"), project("tests/losing_driver.c"));
    let built = finish(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).arg("-ldl"));
    assert_eq!(built.status, 0, "{}", built.stderr);
    let driver = json!({ "api_version": "1.3.0", "library_path": library });
    folder.write("losing.json", json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string());
    finish(command.env("VK_DRIVER_FILES", folder.path("losing.json")).env("LOSE_AT", call))
}

#[test]
fn in_a_capture() {
    let folder = Folder::with(&[]);
    let run = |call| losing(call, &folder, &mut folder.command("run masked_scan --engine gpu"));
    assert_eq!(run("nothing").status, 0);
    for call in ["vkCreateComputePipelines", "vkQueueSubmit", "vkWaitSemaphores", "vkGetSemaphoreCounterValue"] {
        let output = run(call);
        assert!(output.refusal().starts_with("error: the device was lost"), "{call}: {}", output.stderr);
        assert!(output.stderr.contains("--engine sim"));
    }
}

#[cfg(feature = "gui")]
#[test]
fn under_the_window() {
    let folder = Folder::with(&[]);
    for call in ["vkQueueSubmit", "vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
        let mut window = Command::new("xvfb-run");
        window.args(["--auto-servernum", "timeout", "60", env!("CARGO_BIN_EXE_lanescope"), "--engine", "sim"]);
        let output = losing(call, &folder, window.env("XDG_DATA_HOME", folder.path("")).env_remove("WAYLAND_DISPLAY"));
        // Some versions of xvfb-run send all output one way.
        let said = output.stdout + &output.stderr;
        assert!(output.status == 2 && said.contains("the device that draws the window was lost"), "{call}: {said}");
    }
}
