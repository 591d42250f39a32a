//! Files as people bring them: the scenario format, Slang's tests, mistakes, limits and faults.

mod commands;
mod contents;
mod data_files;
mod distrust;
mod exported_data;
mod faults;
#[cfg(unix)]
mod install;
mod limits;
mod mistakes;
mod passes;
#[cfg(unix)]
mod saving;
mod slang_tests;
mod spellings;

use serde_json::Value;

pub use self::data_files::npy;
use crate::support::{Folder, Output};

const RUN: &str = "run s.json --engine sim";

/// Doubles `items` into `sums`.
const DOUBLE: &str = "\
@group(0) @binding(0) var<storage> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    sums[id.x] = 2 * items[id.x];
}
";

const DOUBLE_SCENARIO: &str = r#"{
  "version": 1,
  "title": "Double",
  "shader": "k.wgsl",
  "buffers": { "items": { "data": [3, -10, 2], "count": 4 }, "sums": { "count": 4 } },
  "expect": { "sums": [6, -20, 4, 0] }
}
"#;

fn double() -> Folder {
    Folder::with(&[("k.wgsl", DOUBLE), ("s.json", DOUBLE_SCENARIO)])
}

/// A kernel that leaves its one buffer, `b`, as it finds it.
struct Holder(Folder);

fn holder(ty: &str) -> Holder {
    let shader = format!(
        "enable f16;
        struct Pair {{ key: u32, weight: f32 }}
        struct Padded {{ flag: u32, at: vec3f, pair: Pair }}
        struct Counted {{ count: u32, data: array<i32> }}
        struct Count {{ count: u32 }}
        struct Sizes {{ höhe: u32, größe: u32 }}
        @group(1) @binding(2) var<storage, read_write> b: {ty};
        @compute @workgroup_size(1) fn main() {{ let kept = {}; }}",
        match ty {
            "Counted" => "b.count",
            _ if ty.starts_with("array") => "b[0]",
            _ => "b",
        }
    );
    Holder(Folder::with(&[("k.wgsl", &shader)]))
}

impl Holder {
    /// `keys` join the scenario's `shader`.
    fn run(&self, keys: &str, options: &str) -> Output {
        self.0.write("s.json", format!("{{ \"shader\": \"k.wgsl\",\n{keys} }}"));
        self.0.run(&format!("{RUN} {options}"))
    }

    fn given(&self, entry: &str) -> Output {
        self.run(&format!(r#""buffers": {{ "b": {entry} }}"#), "--json")
    }

    #[track_caller]
    fn holds(&self, entry: &str, expected: Value) {
        assert_eq!(self.given(entry).json()["buffers"]["b"], expected, "{entry}");
    }

    #[track_caller]
    fn refuses(&self, entry: &str, parts: &[&str]) {
        says(&self.given(entry), parts);
    }
}

/// The command could not run, and its message has all of `parts`.
#[track_caller]
fn says(output: &Output, parts: &[&str]) {
    let message = output.refusal();
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} should be in\n{message}");
}

/// Runs the binary after some commands of the shell, such as `ulimit`.
#[cfg(unix)]
fn after(folder: &Folder, prelude: &str, arguments: &str) -> Output {
    let mut shell = std::process::Command::new("sh");
    let script = format!("{prelude}; exec \"$0\" {arguments}");
    crate::support::finish(shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_lanescope")]))
}
