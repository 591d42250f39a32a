//! Runs the binary on files in a folder of their own.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// A `.lanes` file starts with a magic number of eight bytes and a version of four.
const TRACE_HEADER_BYTES: usize = 12;
/// The exit status of a command that could not run.
const COULD_NOT_RUN: i32 = 2;

/// What a command printed, and how it ended.
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Parses each line of the output as JSON. Fails if the command could not run.
    pub fn json_lines(&self) -> Vec<Value> {
        assert!(self.status < COULD_NOT_RUN, "exit {}: {}", self.status, self.stderr);
        self.stdout.lines().map(|line| serde_json::from_str(line).expect("a line of JSON")).collect()
    }

    pub fn json(&self) -> Value {
        let [report] = self.json_lines().try_into().expect("one line of JSON");
        report
    }

    /// The message of a command that must not be able to run.
    pub fn refusal(&self) -> &str {
        assert_eq!(self.status, COULD_NOT_RUN, "{}{}", self.stdout, self.stderr);
        &self.stderr
    }
}

/// A temporary folder, which is the working directory of the commands that are run in it.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    /// A folder with a shader, and with a scenario `s.json` that runs it.
    pub fn with_scenario(file: &str, shader: &str, mut scenario: Value) -> Self {
        scenario["shader"] = file.into();
        Self::with(&[(file, shader), ("s.json", &scenario.to_string())])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// The `lanescope` command, with `arguments` split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanescope"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command.env("LANESCOPE_DXC", project("tests/dxc/dxc"));
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        finish(&mut self.command(arguments))
    }

    /// Captures on lavapipe, with waves of 4, 8 or 16 lanes.
    pub fn on_lavapipe(&self, wave_size: u32, arguments: &str) -> Output {
        let mut command = self.command(&format!("{arguments} --engine gpu --device lavapipe"));
        finish(command.env("LP_NATIVE_VECTOR_WIDTH", (wave_size * u32::BITS).to_string()))
    }
}

/// Runs a command to its end. Fails if it panicked.
pub fn finish(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(!stderr.contains("panicked"), "{stderr}");
    Output { status: output.status.code().expect("an exit status"), stdout, stderr }
}

/// A path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The sections of a `.lanes` file, each of which follows its length in the unpacked bytes.
pub fn sections(file: &Path) -> Vec<Vec<u8>> {
    let unpacked = zstd::decode_all(&std::fs::read(file).unwrap()[TRACE_HEADER_BYTES..]).unwrap();
    let mut rest = &unpacked[..];
    let mut sections = Vec::new();
    while let Some((length, after_length)) = rest.split_first_chunk() {
        let (section, after_section) = after_length.split_at(u64::from_le_bytes(*length) as usize);
        sections.push(section.into());
        rest = after_section;
    }
    sections
}
