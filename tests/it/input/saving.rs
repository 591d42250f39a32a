//! A read or a write that fails, or is cut off, names its file and leaves nothing behind.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use super::common::{RUN, after_shell_setup, assert_refused, double_folder, names_in, read, write_executable};
use crate::support::{Folder, finish};

/// A limit on the size of files sends a signal at the first write. Like Ctrl-C, that ends the process on the spot.
#[cfg(target_os = "linux")]
#[test]
fn a_signal_during_a_save_leaves_only_the_old_file() {
    let folder = double_folder();
    let old_files = ["t.lanes", "p.svg", "p.png", "p.gif", "out/items.bin"];
    for name in old_files {
        folder.write(name, "old");
    }
    let before = [names_in(&folder, ""), names_in(&folder, "out")];
    for arguments in [
        &format!("{RUN} --save t.lanes"),
        &format!("{RUN} --dump out"),
        "render s.json -o p.svg",
        "render s.json -o p.png",
        "render s.json -o p.gif",
        "new k.wgsl -o new.json",
    ] {
        let mut command = after_shell_setup(&folder, "ulimit -c 0; ulimit -f 0", arguments);
        let signal = command.output().unwrap().status.signal();
        assert_eq!(signal, Some(rustix::process::Signal::XFSZ.as_raw()), "{arguments}");
        assert_eq!([names_in(&folder, ""), names_in(&folder, "out")], before, "{arguments}");
    }
    for name in old_files {
        assert_eq!(read(&folder, name), b"old");
    }
}

#[test]
fn a_save_keeps_the_permissions_and_the_link_of_the_old_file() {
    let folder = double_folder();
    folder.write("kept/t.lanes", "old");
    std::fs::set_permissions(folder.path("kept/t.lanes"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("kept/t.lanes", folder.path("link.lanes")).unwrap();
    assert_eq!(folder.run(&format!("{RUN} --save link.lanes")).status, 0);
    assert!(folder.path("link.lanes").is_symlink());
    assert_eq!(folder.run("run kept/t.lanes --json").json()["expect"], "pass");
    let mode = |name: &str| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("kept/t.lanes"), 0o640);
    assert_eq!(names_in(&folder, "kept"), ["t.lanes"]);

    assert_eq!(folder.run(&format!("{RUN} --save new.lanes")).status, 0);
    assert_eq!(mode("new.lanes"), mode("s.json"));
}

#[test]
fn a_failed_write_names_its_file_or_stream() {
    let folder = double_folder();
    let output = folder.run(&format!("{RUN} --save gone/t.lanes"));
    assert_eq!(output.refusal(), "error: cannot write gone/t.lanes: No such file or directory (os error 2)\n");
    let (_, writer) = std::io::pipe().unwrap();
    assert_refused(&finish(folder.command(RUN).stdout(writer)), &["cannot write the output to stdout: Broken pipe"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_trace_that_cannot_be_read_is_not_called_corrupt() {
    let folder = Folder::with(&[]);
    // Reading the start of this file fails as a bad disk does.
    std::os::unix::fs::symlink("/proc/self/mem", folder.path("t.lanes")).unwrap();
    assert_refused(&folder.run("run t.lanes"), &["cannot read t.lanes", "os error"]);
}

#[test]
fn a_compiler_that_cannot_start_or_writes_nothing_is_named() {
    let folder = Folder::with(&[("k.slang", "")]);
    for (script, parts) in [
        ("#!/bin/sh\n", ["slangc", "kernel.spv", "No such file"]),
        ("#!/no/such/shell\n", ["cannot run", "my-slangc", "No such file"]),
    ] {
        write_executable(&folder, "my-slangc", script);
        assert_refused(
            &finish(folder.command("run k.slang").env("LANESCOPE_SLANGC", folder.path("my-slangc"))),
            &parts,
        );
    }
}

/// A test that uses the library may pass on errors of its own with `?`.
#[test]
fn an_io_error_of_the_calling_program_keeps_its_message() {
    let error = lanescope::Error::from(std::io::Error::other("cannot read keys.bin"));
    assert_eq!(error.to_string(), "error: cannot read keys.bin");
}
