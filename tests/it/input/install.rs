//! What comes with the program: help, completions and a desktop entry. The tests drive Unix shells.

use std::path::Path;
use std::process::Command;

use super::common::{BINARY, DOUBLE, assert_contains, assert_refused};
use crate::support::{Folder, Output, finish, project};

/// Runs a script with `lanescope` on the path. What it installs goes into the folder's `data`.
fn run_script(folder: &Folder, shell: &str, script: &str) -> Output {
    let binary_folder = Path::new(BINARY).parent().unwrap();
    let path = format!("{}:{}", binary_folder.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(shell);
    command.env("PATH", path).env("XDG_DATA_HOME", folder.path("data"));
    finish(command.current_dir(folder.path("")).args(["-c", script]))
}

/// The commands that `--help` lists, other than `help`.
fn listed_commands(folder: &Folder) -> Vec<String> {
    let help = folder.run("--help").stdout;
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let mut commands = Vec::new();
    for line in list.lines().take_while(|line| !line.is_empty()) {
        // A line that is indented further continues a description.
        let name = line.strip_prefix("  ").unwrap().split(' ').next().unwrap();
        if !name.is_empty() && name != "help" {
            commands.push(name.into());
        }
    }
    commands
}

#[test]
fn every_command_has_examples_that_run() {
    let folder = Folder::with(&[("scan.wgsl", DOUBLE)]);
    folder.write("scan.json", folder.run("new scan.wgsl").stdout);
    std::os::unix::fs::symlink("/bin/true", folder.path("my_app")).unwrap();
    let commands = listed_commands(&folder);
    assert_eq!(commands.len(), 17);
    for command in commands {
        let help = folder.run(&format!("{command} --help")).stdout;
        let (_, examples) = help.split_once("Examples:\n").expect(&command);
        for example in examples.lines() {
            let output = run_script(&folder, "sh", example);
            assert_contains(example, &[&command]);
            assert_eq!(output.status, 0, "{example}\n{}{}", output.stdout, output.stderr);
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
        run_script(&folder, "bash", &script).stdout.trim().to_owned()
    };
    assert_eq!(complete("ren"), "render");
    assert_eq!(complete("run --wave-s"), "--wave-size");
    assert_eq!(complete("check --engine s"), "sim");
    assert_eq!(complete("--max-p"), "--max-passes");
    for start_of_hidden_command in ["gpu", "kee"] {
        assert_eq!(complete(start_of_hidden_command), "");
    }
    for other in ["zsh", "fish", "elvish", "powershell"] {
        assert!(folder.run(&format!("completions {other}")).stdout.contains("wave-size"), "{other}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_entry_is_valid_and_claims_traces() {
    let folder = Folder::with(&[]);
    let entry = "data/applications/lanescope.desktop";
    // The entry must escape the dollar, the percent sign and the quotes in the program's path.
    let odd_folder = "my $ 100% \"tools\"";
    std::fs::create_dir(folder.path(odd_folder)).unwrap();
    let script = format!(
        "cp '{BINARY}' '{odd_folder}' && './{odd_folder}/lanescope' install-desktop && desktop-file-validate {entry} '{}'",
        project("assets/lanescope.desktop").display()
    );
    let output = run_script(&folder, "sh", &script);
    assert_eq!(output.status, 0, "{}{}", output.stdout, output.stderr);
    assert!(output.stdout.lines().all(|line| line.starts_with("wrote ")), "{}", output.stdout);

    let read = |name: &str| std::fs::read_to_string(folder.path(name)).unwrap();
    assert!(read(entry).contains(r#"/my \\$ 100%% \\"tools\\"/lanescope" %f"#), "{}", read(entry));
    assert!(read("data/mime/globs2").contains("application/x-lanescope-trace:*.lanes"));
    assert!(read("data/mime/globs2").contains("text/x-lanescope-shader:*.compute"));
    assert!(read("data/applications/mimeinfo.cache").contains("application/x-lanescope-trace=lanescope.desktop"));
    assert!(read("data/icons/hicolor/scalable/apps/lanescope.svg").starts_with("<svg"));

    folder.write("file", "");
    assert_refused(
        &finish(folder.command("install-desktop").env("XDG_DATA_HOME", folder.path("file"))),
        &["cannot create"],
    );
}
