//! Holds the schema that `lanescope schema` prints to the reader, with Python's `jsonschema` as an independent judge.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::common::{RUN, assert_refused, double_folder};
use crate::support::{Folder, finish, project};

/// Debian's `python3-jsonschema`, which `scripts/test` installs, is for this interpreter.
const PYTHON: &str = "/usr/bin/python3";

/// These are JSON but not scenarios. The folder has the window's settings and drafts.
const OTHER_JSON: [&str; 2] = ["tests/fixtures/version_1/store", "tests/lesson_outputs.json"];

/// For each of the files, what the validator finds wrong with it.
fn schema_errors(files: &[PathBuf]) -> Vec<Vec<String>> {
    let folder = Folder::with(&[]);
    folder.write("schema.json", folder.run("schema").stdout);
    let mut validator = Command::new(PYTHON);
    validator.arg(project("tests/validate_json.py")).arg(folder.path("schema.json")).args(files);
    let output = finish(&mut validator);
    assert_eq!(output.status, 0, "the validator, which needs python3-jsonschema, failed:\n{}", output.stderr);

    let errors: Vec<Vec<String>> = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(errors.len(), files.len());
    errors
}

#[track_caller]
fn assert_valid(files: &[PathBuf]) {
    for (file, errors) in files.iter().zip(schema_errors(files)) {
        assert!(errors.is_empty(), "{}: {errors:#?}", file.display());
    }
}

fn scenarios_under(folder: &Path) -> Vec<PathBuf> {
    let mut scenarios = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if OTHER_JSON.iter().any(|other| path.ends_with(other)) {
            continue;
        }
        if path.is_dir() {
            scenarios.extend(scenarios_under(&path));
        } else if path.extension().is_some_and(|extension| extension == "json" || extension == "jsonc") {
            scenarios.push(path);
        }
    }
    scenarios
}

/// Writes a scenario that has `keys` and names the folder's shader. Returns the file's name.
fn write_case(folder: &Folder, index: usize, keys: &Value) -> String {
    let mut scenario = keys.clone();
    scenario["shader"] = "k.wgsl".into();
    let name = format!("case_{index}.json");
    folder.write(&name, scenario.to_string());
    name
}

/// Asserts that both the schema and the reader refuse each case, and that the reader's message has the given text.
#[track_caller]
fn assert_both_refuse(cases: &[(Value, &str)]) {
    let folder = double_folder();
    let mut files = Vec::new();
    for (index, (keys, cause)) in cases.iter().enumerate() {
        let name = write_case(&folder, index, keys);
        assert_refused(&folder.run(&format!("run {name} --engine sim")), &[&format!("--> {name}:1:"), "^", cause]);
        files.push(folder.path(&name));
    }
    for ((keys, _), errors) in cases.iter().zip(schema_errors(&files)) {
        assert!(!errors.is_empty(), "the schema allows {keys}");
    }
}

#[test]
fn every_scenario_in_the_repository_is_valid() {
    let mut files = Vec::new();
    for folder in ["scenarios", "exercises", "tests", "benches"] {
        let found = scenarios_under(&project(folder));
        assert!(!found.is_empty(), "{folder} has no scenarios");
        files.extend(found);
    }
    assert_valid(&files);
}

#[test]
fn what_new_prints_is_valid() {
    let folder = double_folder();
    folder.write("s.json", folder.run("new k.wgsl -D N=1 -D FLAG -I .").stdout);
    assert_valid(&[folder.path("s.json")]);
}

#[test]
fn the_schema_and_the_reader_both_take_the_short_forms() {
    let cases = [
        json!({ "$schema": "lanescope.schema.json" }),
        json!({ "version": 1.0, "wave_size": "0x20", "workgroups": "1", "tolerance": "1e-3" }),
        json!({ "passes": { "passes": { "entry": "main" } }, "include": "." }),
        json!({ "passes": { "for": { "items[0]": 1 }, "set": { "items": [1, 2] } } }),
        json!({ "defines": "A=1" }),
        json!({ "defines": { "A": null, "B": true, "C": "x", "D": 1.5 } }),
        json!({ "notes": { "line": "sums", "text": "" }, "radix": { "keys": "items", "shift": "items[0]" } }),
        json!({ "buffers": { "items": { "iota": true, "count": 4 }, "sums": { "random": 7, "count": "4" } } }),
        json!({ "buffers": { "items": { "mask": [0, "2-3"] }, "sums": { "partition": ["0,2", [1, 3]] } } }),
        json!({ "expect": { "sums": 2, "tolerance": 0.5 } }),
        json!({ "remarks": "one", "passes": { "label": "first", "transfers": { "to": "items", "fill": "0x1" } } }),
        json!({ "buffers": { "sums": { "fill": 0, "bytes": 18, "device_address": "0x7F0000", "pointers": true } } }),
        json!({ "expect": { "sums": { "fill": 2, "bytes": 4, "tolerance": 0, "floats": "f16" } } }),
    ];
    let folder = double_folder();
    let mut files = Vec::new();
    for (index, keys) in cases.iter().enumerate() {
        let name = write_case(&folder, index, keys);
        let output = folder.run(&format!("run {name} --engine sim"));
        assert_eq!(output.status, 0, "{keys}\n{}", output.stderr);
        files.push(folder.path(&name));
    }
    assert_valid(&files);
}

#[test]
fn the_schema_and_the_reader_both_refuse_an_unknown_key() {
    assert_both_refuse(&[
        (json!({ "expcet": {} }), "unknown key `expcet`"),
        (json!({ "bind": {} }), "unknown key `bind`"),
        (json!({ "passes": [{ "title": "" }] }), "unknown key `title`"),
        (json!({ "passes": { "passes": [{ "entyr": "main" }] } }), "unknown key `entyr`"),
        (json!({ "constants": { "N": { "vaule": 1 } } }), "unknown key `vaule`"),
        (json!({ "buffers": { "items": { "iota": { "begin": 1 }, "count": 4 } } }), "unknown key `begin`"),
        (json!({ "expect": { "sums": { "random": { "sead": 1 } } } }), "unknown key `sead`"),
        (json!({ "radix": { "keys": "items", "bit": 4 } }), "unknown key `bit`"),
        (json!({ "notes": [{ "line": 1, "text": "", "colour": "red" }] }), "unknown key `colour`"),
        (json!({ "picture": { "stpe": 1 } }), "unknown key `stpe`"),
    ]);
}

#[test]
fn the_schema_and_the_reader_both_refuse_a_wrong_type() {
    assert_both_refuse(&[
        (json!({ "title": 1 }), "expected text in quotes"),
        (json!({ "entry": ["main"] }), "expected text in quotes"),
        (json!({ "buffers": [] }), "expected an object"),
        (json!({ "passes": ["main"] }), "expected an object"),
        (json!({ "passes": { "bind": { "items": 0 } } }), "expected text in quotes"),
        (json!({ "workgroups": true }), "expected a number"),
        (json!({ "workgroups": 1.5 }), "not a whole number"),
        (json!({ "tolerance": "small" }), "not a number"),
        (json!({ "defines": { "A": [1] } }), "expected a single value"),
        (json!({ "buffers": { "items": { "count": "many" } } }), "not a number"),
        (json!({ "buffers": { "items": { "file": 1 } } }), "expected text in quotes"),
        (json!({ "buffers": { "items": { "mask": null } } }), "found null"),
        (json!({ "radix": { "keys": "items", "shift": null } }), "found null"),
        (json!({ "notes": { "line": null, "text": "" } }), "found null"),
    ]);
}

#[test]
fn the_schema_and_the_reader_both_refuse_a_value_that_is_missing_or_out_of_range() {
    assert_both_refuse(&[
        (json!({ "version": 2 }), "update Lanescope"),
        (json!({ "wave_size": [32, 24] }), "not 24"),
        (json!({ "workgroups": 0 }), "outside the limit"),
        (json!({ "workgroups": [1, 1, 1, 1] }), "at most 3"),
        (json!({ "passes": [] }), "`passes` is empty"),
        (json!({ "passes": { "for": { "items[0]": [] } } }), "`items[0]` is empty"),
        (json!({ "radix": { "bits": 4 } }), "`keys` is missing"),
        (json!({ "notes": { "line": 1 } }), "`text` is missing"),
        (json!({ "picture": { "view": "flwo" } }), "there is no view"),
    ]);
}

#[test]
fn the_schema_and_the_reader_both_refuse_a_scenario_without_a_shader() {
    let folder = Folder::with(&[("s.json", r#"{ "title": "Nothing" }"#)]);
    assert_refused(&folder.run(RUN), &["no shader is named"]);
    assert!(!schema_errors(&[folder.path("s.json")])[0].is_empty());
}

#[test]
fn the_schema_describes_its_keys_for_editors() {
    let schema: Value = serde_json::from_str(&Folder::with(&[]).run("schema").stdout).unwrap();
    for (object, keys) in [
        (&schema, "version title shader wave_size buffers passes expect tolerance radix defines include"),
        (&schema["definitions"]["pass"], "shader entry workgroups defines constants bind set for passes"),
        (&schema["definitions"]["buffer"], "count data fill iota random file mask partition"),
    ] {
        assert_eq!(object["additionalProperties"], false);
        for key in keys.split(' ') {
            assert!(object["properties"][key]["description"].is_string(), "`{key}` has no description");
        }
    }
}
