//! Broken files, and a machine that lets Lanescope down.

use super::{RUN, double, says};
use crate::support::{Folder, finish};

pub fn saved(folder: &Folder) -> Vec<u8> {
    assert!(folder.run(&format!("{RUN} --save t.lanes")).status < 2);
    std::fs::read(folder.path("t.lanes")).unwrap()
}

/// A module with a loop, a call, shared memory and a wave operation.
pub fn spirv() -> Vec<u8> {
    let glsl = "#version 450
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Items { uvec2 items[]; };
        shared uint tile[4];
        uint sum(uint t) { uint all = 0; for (uint i = 0; i <= t; i++) all += tile[i]; return all; }
        void main() { uint t = gl_LocalInvocationIndex; tile[t] = items[t].x; barrier(); items[t].y = subgroupAdd(sum(t)); }";
    let folder = Folder::with(&[("k.comp", glsl)]);
    let mut glslang = std::process::Command::new("glslangValidator");
    assert_eq!(finish(glslang.current_dir(folder.path("")).args(["--target-env", "vulkan1.2", "k.comp"])).status, 0);
    std::fs::read(folder.path("comp.spv")).unwrap()
}

#[test]
fn a_cut_or_corrupt_or_newer_trace() {
    let folder = double();
    let whole = saved(&folder);
    let changed = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let middle = whole.len() / 2;
    let promising = zstd::encode_all(&(2u64 << 30).to_le_bytes()[..], 1).unwrap();
    for (bytes, cause) in [
        (Vec::new(), "not a Lanescope trace"),
        (changed(0, b'{'), "not a Lanescope trace"),
        (whole[..middle].to_vec(), "cut short or corrupt"),
        (whole[..whole.len() - 1].to_vec(), "cut short or corrupt"),
        (changed(middle, !whole[middle]), "corrupt"),
        (changed(whole.len() - 1, !whole[whole.len() - 1]), "corrupt"),
        ([&whole[..12], &promising].concat(), "cut short or corrupt"),
        (changed(8, 2), "version 2, and this Lanescope reads up to version 1"),
    ] {
        folder.write("t.lanes", bytes);
        says(&folder.run("run t.lanes"), &["t.lanes", cause]);
    }
}

#[test]
fn cut_or_corrupt_spirv() {
    let (folder, whole) = (double(), spirv());
    folder.write("k.spv", &whole);
    // The items are 1 to 8, so the running sums of x are 1, 4, 9 and 16.
    assert_eq!(folder.run("run k.spv --engine sim --json").json()["buffers"]["items"][1], 30);
    for bytes in [&whole[..0], &whole[..20], &whole[..101], &whole[..whole.len() - 4], &whole[4..], b"#version 450"] {
        folder.write("k.spv", bytes);
        says(&folder.run("run k.spv --engine sim"), &["k.spv"]);
    }
    // The first OpTypeInt of 32 bits gets 33.
    let integer = whole.chunks(4).position(|word| word == [21, 0, 4, 0]).unwrap();
    folder.write("k.spv", [&whole[..integer * 4 + 8], &[33], &whole[integer * 4 + 9..]].concat());
    says(&folder.run("run k.spv --engine sim"), &["k.spv", "corrupt"]);
}

#[test]
fn without_a_vulkan_driver_the_simulator_runs() {
    let folder = double();
    let run = |arguments| {
        let variables = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, folder.path("none.json")));
        finish(folder.command(arguments).envs(variables))
    };
    let report = run("run s.json --json").json();
    assert!(report["engine"] == "sim" && report["expect"] == "pass");
    assert!(report["notes"][0].as_str().unwrap().contains("device was found"), "{}", report["notes"]);
    says(&run("run s.json --engine gpu"), &["no Vulkan", "lanescope doctor"]);
}

#[test]
fn a_closed_pipe() {
    let folder = double();
    for command in [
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
        let (_, writer) = std::io::pipe().unwrap();
        let output = finish(folder.command(command).stdout(writer));
        says(&output, &["cannot write the output"]);
        assert_eq!(output.stderr.lines().count(), 1, "{}", output.stderr);
    }
    let (_, writer) = std::io::pipe().unwrap();
    assert_eq!(finish(folder.command("run gone.json").stderr(writer)).status, 2);
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;
    use crate::input::after;

    #[test]
    fn a_full_disk_leaves_the_old_file_whole() {
        let folder = double();
        let old = saved(&folder);
        let full = "trap '' XFSZ; ulimit -f 0";
        says(&after(&folder, full, &format!("{RUN} --wave-size 4 --save t.lanes")), &["cannot write t.lanes"]);
        assert_eq!(std::fs::read(folder.path("t.lanes")).unwrap(), old);
        assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
        says(&after(&folder, full, &format!("{RUN} --dump out")), &["cannot write out/items.bin"]);
        says(&after(&folder, full, &format!("{RUN} > report.txt")), &["cannot write the output"]);
        says(&after(&folder, full, "new k.wgsl -o new.json"), &["cannot write new.json"]);
        assert!(!folder.path("new.json").exists());
        for picture in ["p.svg", "p.png", "p.gif"] {
            folder.write(picture, "old");
            says(&after(&folder, full, &format!("render s.json -o {picture}")), &["cannot write", picture]);
            assert_eq!(std::fs::read(folder.path(picture)).unwrap(), b"old");
        }
        folder.write("k.comp", "#version 450");
        says(&after(&folder, full, "run k.comp"), &["cannot write the compiler's files", "TMPDIR"]);
    }

    #[cfg(feature = "gui")]
    #[test]
    fn without_a_display_there_is_no_window() {
        let folder = double();
        let unserved = folder.path("none").into_os_string();
        for variable in [None, Some("DISPLAY"), Some("WAYLAND_DISPLAY")] {
            let mut window = folder.command("s.json");
            window.env_clear().env("HOME", folder.path("")).envs(variable.map(|name| (name, &unserved)));
            says(&finish(&mut window), &["cannot open the window", "`render` need neither"]);
        }
    }

    #[track_caller]
    fn soon<T>(mut look: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            if let Some(found) = look() {
                return found;
            }
            assert!(start.elapsed() < Duration::from_secs(30));
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The state and the parent of a process.
    fn status(process: &str) -> Option<(String, String)> {
        let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
        let mut fields = stat.rsplit_once(") ")?.1.split(' ').map(String::from);
        fields.next().zip(fields.next())
    }

    fn await_end(process: &str) {
        soon(|| status(process).is_none_or(|(state, _)| state == "Z").then_some(()));
    }

    /// The compiler starts a child that hangs, and then does `last`.
    fn with_compiler(last: &str, arguments: &str) -> (Folder, Command) {
        let script = format!("#!/bin/sh\nsleep 100 &\necho $PPID $$ $! > ids.txt\n{last}\n");
        let folder = Folder::with(&[("k.slang", ""), ("slangc", &script), ("tmp/other", "")]);
        std::fs::set_permissions(folder.path("slangc"), PermissionsExt::from_mode(0o755)).unwrap();
        let mut command = folder.command(arguments);
        command.env("LANESCOPE_SLANGC", folder.path("slangc")).env("TMPDIR", folder.path("tmp"));
        (folder, command)
    }

    /// The compiler's parent, the compiler, and its child.
    fn processes(folder: &Folder) -> String {
        soon(|| Some(std::fs::read_to_string(folder.path("ids.txt")).ok()?.strip_suffix('\n')?.into()))
    }

    fn nothing_is_left(folder: &Folder) {
        processes(folder).split(' ').for_each(await_end);
        assert_eq!(std::fs::read_dir(folder.path("tmp")).unwrap().count(), 1);
    }

    #[test]
    fn a_compiler_that_hangs_is_stopped() {
        let (folder, mut command) = with_compiler("wait", "run k.slang --timeout 2");
        says(&finish(&mut command), &["slangc did not finish k.slang in 2 s", "--timeout"]);
        nothing_is_left(&folder);
    }

    #[test]
    fn a_compiler_that_crashes_leaves_no_child() {
        let (folder, mut command) = with_compiler("kill -KILL $$", "run k.slang");
        says(&finish(&mut command), &["slangc failed on k.slang"]);
        nothing_is_left(&folder);
    }

    /// A terminal sends Ctrl-C to a whole process group.
    #[test]
    fn a_compiler_does_not_outlive_lanescope() {
        for kill in ["kill -INT -", "kill -TERM ", "kill -KILL ", "kill -KILL -"] {
            let (folder, mut command) = with_compiler("wait", "run k.slang");
            let mut lanescope = command.process_group(0).spawn().unwrap();
            processes(&folder);
            assert_eq!(finish(Command::new("sh").args(["-c", &format!("{kill}{}", lanescope.id())])).status, 0);
            lanescope.wait().unwrap();
            nothing_is_left(&folder);
        }
    }

    #[test]
    fn the_process_that_holds_the_device_does_not_outlive_lanescope() {
        let folder = double();
        // Its report is more than a pipe holds, so Lanescope waits with the device open.
        folder.write("s.json", r#"{ "shader": "k.wgsl", "buffers": { "items": { "count": 200000 } } }"#);
        let mut command = folder.command("run s.json --json --engine gpu --device lavapipe");
        let mut lanescope = command.stdout(Stdio::piped()).spawn().unwrap();
        let is_child =
            |process: &String| status(process).is_some_and(|(_, parent)| parent == lanescope.id().to_string());
        let all =
            || std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let worker = soon(|| all().find(is_child));
        lanescope.kill().and_then(|()| lanescope.wait()).unwrap();
        await_end(&worker);
    }
}
