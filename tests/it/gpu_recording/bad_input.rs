//! Mistakes on the command line of `record`, awkward paths, and folders that are not empty.

use super::programs::{case, script};
use super::results::printed;
use super::workspace::{Ended, SCENARIO, Workspace, record};

#[track_caller]
fn assert_refused(ended: &Ended, parts: &[&str]) {
    assert_eq!(ended.status.code(), Some(2), "{ended:?}");
    assert_eq!(ended.stdout, "", "the program must not have run");
    ended.assert_says(parts);
}

#[test]
fn a_program_that_cannot_start_is_named_and_nothing_is_lost() {
    let workspace = Workspace::new();
    workspace.folder.write(SCENARIO, "mine");
    workspace.folder.write("notes.txt", "not a program");
    for program in ["no_such_program", "./notes.txt", "./out"] {
        assert_refused(&workspace.run(&record("-o out", &[program.into()])), &[program]);
    }
    assert_refused(&workspace.run(&record("-o out", &[])), &["program"]);
    assert_eq!(std::fs::read_to_string(workspace.folder.path(SCENARIO)).unwrap(), "mine");
    assert_eq!(std::fs::read_dir(workspace.folder.path("out")).unwrap().count(), 1);
}

#[test]
fn a_program_without_vulkan_runs_and_is_pointed_out() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &script("echo hello; exit 3", &[]));
    assert_eq!(recorded.status.code(), Some(3));
    recorded.assert_says(&["Vulkan"]);
    assert!(!workspace.folder.path(SCENARIO).exists());
}

/// Permissions do not stop root, so the folder lies under a file.
#[test]
fn a_folder_that_cannot_be_written_is_refused_before_the_program_runs() {
    let workspace = Workspace::new();
    workspace.folder.write("file", "mine");
    for folder in ["file", "file/out"] {
        assert_refused(&workspace.run(&record(&format!("-o {folder}"), &case("transfers"))), &[folder]);
    }
    assert_eq!(std::fs::read_to_string(workspace.folder.path("file")).unwrap(), "mine");
}

#[test]
fn bad_options_are_refused_before_the_program_runs() {
    let workspace = Workspace::new();
    for (options, named) in [
        ("", "--output"),
        ("-o out --dispatch first", "first"),
        ("-o out --dispatch 8..5", "8..5"),
        ("-o out --dispatch 3..3", "3..3"),
        ("-o out --dispatch 99999999999999999999999", "99999999999999999999999"),
        ("-o out --count 0", "--count"),
        ("-o out --max-recording-mib 0", "--max-recording-mib"),
        ("-o out --json", "--list"),
    ] {
        assert_refused(&workspace.run(&record(options, &case("transfers"))), &[named]);
    }
    assert!(!workspace.folder.path("out").exists());
}

#[test]
fn paths_can_have_spaces_colons_quotes_and_accents() {
    const AWKWARD: &str = "my bugs: \"é\"";
    let workspace = Workspace::new();
    let mut program = case("indirect");
    std::os::unix::fs::symlink(&program[0], workspace.folder.path("my app")).unwrap();
    program[0] = "./my app".into();
    let mut command = record("-o FOLDER", &program);
    command[3] = format!("{AWKWARD}/first try");
    workspace.folder.write("my cache/other", "");
    let cache = workspace.folder.path("my cache");
    let environment = [("XDG_CACHE_HOME", cache.to_str().unwrap()), ("TMPDIR", cache.to_str().unwrap())];
    let recorded = workspace.run_with(&command, &environment);
    assert!(recorded.status.success(), "{recorded:?}");
    std::fs::rename(workspace.folder.path(&command[3]), workspace.folder.path("out")).unwrap();
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
}

#[test]
fn the_program_gets_its_arguments_as_they_are() {
    let arguments = ["two words", "", "--list", "-o", "--", "$HOME"].map(String::from);
    let recorded = Workspace::new().record("", &script(r#"printf '[%s]' "$@""#, &arguments));
    assert_eq!(recorded.stdout, "[two words][][--list][-o][--][$HOME]");
}

#[test]
fn a_program_can_change_its_working_folder() {
    let workspace = Workspace::new();
    let recorded = workspace.record("", &script(r#"mkdir -p elsewhere && cd elsewhere && "$@""#, &case("indirect")));
    workspace.assert_replays(SCENARIO, &printed(&recorded.stdout));
}

#[test]
fn an_earlier_recording_in_the_folder_is_kept() {
    let workspace = Workspace::new();
    let first = workspace.record("", &case("indirect"));
    let second = workspace.record("", &case("constants"));
    workspace.assert_replays("out/scenario.1.json", &printed(&first.stdout));
    workspace.assert_replays(SCENARIO, &printed(&second.stdout));
}
