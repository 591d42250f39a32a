//! The command lines of the programs that are recorded.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{finish, project};

/// A program and its arguments.
pub type Program = Vec<String>;

fn succeed(command: &mut Command) {
    let output = finish(command);
    assert_eq!(output.status, 0, "{command:?}: {}{}", output.stdout, output.stderr);
}

static VULKAN: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("recorded_vulkan");
    succeed(Command::new(project("tests/recorded/vulkan/build")).arg(&program));
    program
});

/// Cargo builds examples for `cargo test`, but not for `cargo test --test it`.
static WGPU: LazyLock<PathBuf> = LazyLock::new(|| {
    let program = Path::new(env!("CARGO_BIN_EXE_lanescope")).with_file_name("examples/highlights");
    if !program.exists() {
        let profile = if cfg!(debug_assertions) { "dev" } else { "release" };
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--locked", "--workspace", "--example", "highlights", "--profile", profile]);
        succeed(cargo.current_dir(project("")));
    }
    program
});

fn text(path: &Path) -> String {
    path.to_str().unwrap().into()
}

/// A case of the Vulkan program.
pub fn case(name: &str) -> Program {
    vec![text(&VULKAN), name.into()]
}

pub fn wgpu() -> Program {
    vec![text(&WGPU)]
}

pub fn python(file: &str) -> Program {
    let python = std::env::home_dir().unwrap().join(".local/share/lanescope/test-python/bin/python");
    assert!(python.exists(), "run tests/recorded/python/install first");
    vec![text(&python), text(&project("tests/recorded/python").join(file))]
}

/// A shell script, in which `"$@"` is `program`.
pub fn script(text: &str, program: &[String]) -> Program {
    let mut words = Vec::from(["sh", "-c", text, "sh"].map(String::from));
    words.extend_from_slice(program);
    words
}
