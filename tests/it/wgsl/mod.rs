//! WGSL as projects ship it: with directives, in modules, and in the spellings of browsers.

mod directives;
pub mod from_wgpu;
mod missing;
mod modules;
mod spellings;

use serde_json::{Value, json};

use crate::support::Folder;

const OUTPUT: &str = "@group(0) @binding(0) var<storage, read_write> o: array<u32>;";
const MAIN: &str = "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32)";

/// A shader of four threads, which has `head` on its first lines and `body` after two more.
fn shader(head: &str, body: &str) -> String {
    format!("{head}\n{OUTPUT}\n{MAIN} {{\n{body}\n}}\n")
}

/// Simulates with these arguments. Each thread `t` must write `expected(t)`.
#[track_caller]
fn assert_writes(folder: &Folder, arguments: &str, expected: impl Fn(u32) -> u32) -> Value {
    let report = folder.run(&format!("run {arguments} --engine sim --json")).json();
    assert_eq!(report["buffers"]["o"], json!([0, 1, 2, 3].map(expected)), "{arguments}");
    report
}

/// Like [`assert_writes`], but the values come from wgpu's own run of the text.
#[track_caller]
fn assert_device_writes(folder: &Folder, arguments: &str, expected: impl Fn(u32) -> u32) {
    let report = folder.on_lavapipe(4, &format!("run {arguments} --json")).json();
    assert_eq!(report["reference"], "untouched", "{}", report["notes"]);
    assert_eq!(report["buffers"]["o"], json!([0, 1, 2, 3].map(expected)), "{arguments}");
}

/// Each assignment and store, as `NAME in FUNCTION at FILE:LINE`.
fn assignments(folder: &Folder, arguments: &str) -> Vec<String> {
    let mut found = Vec::new();
    for step in folder.run(&format!("steps {arguments} --engine sim --json")).json_lines() {
        if step["kind"] == "assign" || step["kind"] == "store" {
            let function = step["stack"].as_array().unwrap().last().unwrap();
            let text = format!("{} in {function} at {}:{}", step["name"], step["file"], step["line"]);
            found.push(text.replace('"', ""));
        }
    }
    found
}

#[track_caller]
fn assert_refused(folder: &Folder, arguments: &str, parts: &[&str]) {
    let output = folder.run(&format!("run {arguments} --engine sim"));
    for part in parts {
        assert!(output.refusal().contains(part), "no {part:?} in\n{}", output.stderr);
    }
    assert!(!output.stderr.contains("lanescope_"), "{}", output.stderr);
}

fn has_note(report: &Value, words: &str) -> bool {
    report["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(words))
}

#[test]
fn every_statement_of_a_long_kernel_keeps_its_line() {
    // The comments make about 25 KiB, so blocks start and end at many distances from a multiple of 4,096 bytes.
    let mut body = String::new();
    let mut expected = vec!["t in main at k.wgsl:3".to_owned(), "v in main at k.wgsl:4".to_owned()];
    for round in 0..40 {
        let comment = "é".repeat(round * 15);
        body += &format!("\nif t < 4 {{ // {comment}\nv += 1;\n}}\nv += 2;");
        expected.extend([6, 8].map(|line| format!("v in main at k.wgsl:{}", line + 4 * round)));
    }
    let folder = Folder::with(&[("k.wgsl", &shader("", &format!("var v = t;{body}\no[t] = v;")))]);
    assert_writes(&folder, "k.wgsl", |t| t + 120);
    assert_eq!(assignments(&folder, "k.wgsl")[..expected.len()], expected);
}
