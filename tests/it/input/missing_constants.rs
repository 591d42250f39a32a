//! Specialization constants whose defaults no kernel can run with.

use serde_json::json;

use super::common::{RUN, assert_contains, assert_refused};
use crate::support::Folder;

fn folder_with(declarations: &str, value: &str) -> Folder {
    let glsl = format!(
        "#version 450
        layout(constant_id = 0) const uint ROWS = 0;
        layout(constant_id = 1) const uint TILE = 8;
        layout(binding = 0) buffer Results {{ uint results[]; }};
        {declarations}
        void main() {{ results[0] = {value}; }}"
    );
    Folder::with(&[("k.comp", &glsl)])
}

fn give_rows(folder: &Folder, rows: u32) {
    folder.write("s.json", json!({ "shader": "k.comp", "constants": { "ROWS": rows } }).to_string());
}

#[test]
fn an_array_with_no_length_asks_for_its_constant() {
    for (len, problem) in [("ROWS * TILE", "length 0"), ("TILE / ROWS", "length -1")] {
        let folder = folder_with(&format!("shared uint tile[{len}];"), "tile[1] = 5");
        let cause = "the specialization constant `ROWS` was given no value";
        assert_refused(&folder.run("run k.comp --engine sim"), &[problem, cause, "k.comp:", "--constant ROWS=VALUE"]);
        give_rows(&folder, 2);
        assert_eq!(folder.run(&format!("{RUN} --json")).json()["buffers"]["results"], json!([5]));
    }
}

#[test]
fn a_given_value_that_leaves_no_length_is_named() {
    let folder = folder_with("shared uint tile[ROWS * TILE];", "tile[0] = 5");
    give_rows(&folder, 0);
    assert_refused(&folder.run(RUN), &["length 0, with what was given to `ROWS`"]);
}

#[test]
fn a_workgroup_with_no_threads_names_its_constant() {
    let folder = folder_with("layout(local_size_x_id = 0) in;", "ROWS");
    give_rows(&folder, 0);
    assert_refused(&folder.run(RUN), &["a workgroup has 0×1×1 threads", "`ROWS`", "k.comp:"]);
}

#[test]
fn a_division_by_a_constant_with_no_value_gets_a_note() {
    let folder = folder_with("const uint PER_ROW = TILE / ROWS;", "PER_ROW");
    let notes = folder.run("run k.comp --engine sim --json").json()["notes"].to_string();
    assert_contains(&notes, &["divided by zero", "`ROWS` was given no value"]);
    give_rows(&folder, 2);
    let report = folder.run(&format!("{RUN} --json")).json();
    assert_eq!(report["buffers"]["results"], json!([4]));
    assert!(!report["notes"].to_string().contains("divided"));
}

#[test]
fn the_command_line_gives_constants_to_a_bare_shader_and_overrides_a_scenario() {
    let folder = folder_with("shared uint tile[ROWS * TILE];", "tile[0] = ROWS");
    let results = |arguments: &str| folder.run(&format!("{arguments} --json")).json()["buffers"]["results"].take();
    assert_eq!(results("run k.comp --engine sim --constant ROWS=3"), json!([3]));
    folder.write("s.json", folder.run("new k.comp --constant ROWS=3").stdout);
    assert_eq!(results(RUN), json!([3]));
    assert_eq!(results(&format!("{RUN} --constant ROWS=5")), json!([5]));

    assert_refused(&folder.run(&format!("{RUN} --constant TIEL=2")), &["`TIEL`", "did you mean `TILE`?"]);
    assert_refused(&folder.run(&format!("{RUN} --constant ROWS")), &["NAME=VALUE"]);
}
