//! A lost device is reported as an error. A small driver that wraps lavapipe loses it on purpose.

use std::process::Command;

use serde_json::json;

use crate::support::{Folder, Output, finish, project};

/// Runs the command on a device that is lost at the first call of a Vulkan function.
fn run_and_lose_at(call: &str, folder: &Folder, command: &mut Command) -> Output {
    let library = folder.path("losing.so");
    let source = project("tests/losing_driver.c");
    let built = finish(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).arg("-ldl"));
    assert_eq!(built.status, 0, "{}", built.stderr);
    let driver = json!({ "api_version": "1.3.0", "library_path": library });
    folder.write("losing.json", json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string());
    finish(command.env("VK_DRIVER_FILES", folder.path("losing.json")).env("LOSE_AT", call))
}

#[test]
fn a_device_that_is_lost_in_a_capture_is_reported() {
    let folder = Folder::with(&[]);
    let run = |call| run_and_lose_at(call, &folder, &mut folder.command("run masked_scan --engine gpu"));
    assert_eq!(run("nothing").status, 0);
    for call in ["vkCreateComputePipelines", "vkQueueSubmit", "vkWaitSemaphores", "vkGetSemaphoreCounterValue"] {
        let output = run(call);
        assert!(output.refusal().starts_with("error: the device was lost"), "{call}: {}", output.stderr);
        assert!(output.stderr.contains("--engine sim"));
    }
}

#[cfg(feature = "gui")]
#[test]
fn a_device_that_is_lost_under_the_window_is_reported() {
    let folder = Folder::with(&[]);
    for call in ["vkQueueSubmit", "vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
        let mut window = Command::new("xvfb-run");
        window.args(["--auto-servernum", "timeout", "60", env!("CARGO_BIN_EXE_lanescope"), "--engine", "sim"]);
        let output =
            run_and_lose_at(call, &folder, window.env("XDG_DATA_HOME", folder.path("")).env_remove("WAYLAND_DISPLAY"));
        // Some versions of xvfb-run send standard error to standard output.
        let said = output.stdout + &output.stderr;
        assert!(output.status == 2 && said.contains("the device that draws the window was lost"), "{call}: {said}");
    }
}
