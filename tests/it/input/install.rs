//! What comes with the program: help, completions and a desktop entry. The tests drive Unix shells.

use std::process::Command;

use super::{DOUBLE, says};
use crate::support::{Folder, Output, finish, project};

const BINARY: &str = env!("CARGO_BIN_EXE_lanescope");

/// Runs a script with `lanescope` on the path, and the folder for a home.
fn shell(folder: &Folder, shell: &str, script: &str) -> Output {
    let (own, others) = (std::path::Path::new(BINARY).parent().unwrap(), std::env::var("PATH").unwrap());
    let mut command = Command::new(shell);
    command.env("PATH", format!("{}:{others}", own.display())).env("XDG_DATA_HOME", folder.path("data"));
    finish(command.current_dir(folder.path("")).args(["-c", script]))
}

fn commands(folder: &Folder) -> Vec<String> {
    let help = folder.run("--help").stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(String::from).collect()
}

#[test]
fn every_command_has_examples_that_run() {
    let folder = Folder::with(&[("scan.wgsl", DOUBLE)]);
    folder.write("scan.json", folder.run("new scan.wgsl").stdout);
    assert_eq!(commands(&folder).len(), 11);
    for command in commands(&folder) {
        let help = folder.run(&format!("{command} --help")).stdout;
        let (_, examples) = help.split_once("Examples:\n").expect(&command);
        for example in examples.lines() {
            let output = shell(&folder, "sh", example);
            assert!(example.contains(&command) && output.status == 0, "{example}\n{}{}", output.stdout, output.stderr);
        }
    }
}

#[test]
fn bash_completes_commands_options_and_values() {
    let folder = Folder::with(&[]);
    let complete = |words: &str| {
        let script = format!(
            r#"source <(lanescope completions bash); COMP_WORDS=(lanescope {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _lanescope lanescope "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        shell(&folder, "bash", &script).stdout.trim().to_owned()
    };
    assert_eq!(
        ["ren", "run --wave-s", "check --engine s", "--max-p"].map(complete),
        ["render", "--wave-size", "sim", "--max-passes"]
    );
    assert_eq!(["gpu", "kee"].map(complete), ["", ""], "hidden commands are not offered");
    for other in ["zsh", "fish", "elvish", "powershell"] {
        assert!(folder.run(&format!("completions {other}")).stdout.contains("wave-size"), "{other}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_entry_is_valid_and_claims_traces() {
    let folder = Folder::with(&[]);
    let (odd, entry) = ("my $ 100% \"tools\"", "data/applications/lanescope.desktop");
    std::fs::create_dir(folder.path(odd)).unwrap();
    let script = format!(
        "cp '{BINARY}' '{odd}' && './{odd}/lanescope' install-desktop && desktop-file-validate {entry} '{}'",
        project("assets/lanescope.desktop").display()
    );
    let output = shell(&folder, "sh", &script);
    assert!(
        output.status == 0 && output.stdout.lines().all(|line| line.starts_with("wrote ")),
        "{}{}",
        output.stdout,
        output.stderr
    );
    let read = |name: &str| std::fs::read_to_string(folder.path(name)).unwrap();
    assert!(read(entry).contains(r#"/my \\$ 100%% \\"tools\\"/lanescope" %f"#), "{}", read(entry));
    assert!(read("data/mime/globs2").contains("application/x-lanescope-trace:*.lanes"));
    assert!(read("data/applications/mimeinfo.cache").contains("application/x-lanescope-trace=lanescope.desktop"));
    assert!(read("data/icons/hicolor/scalable/apps/lanescope.svg").starts_with("<svg"));
    folder.write("file", "");
    says(&finish(folder.command("install-desktop").env("XDG_DATA_HOME", folder.path("file"))), &["cannot create"]);
}
