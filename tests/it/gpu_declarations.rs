//! Every declaration of WGSL gets its name and its line, with no change to what the kernel computes.

use serde_json::{Value, json};

use crate::engines::{BOTH, Recorded};
use crate::support::Folder;

/// A folder with a kernel of one thread, in which `body` starts on line 3.
fn kernel(body: &str) -> Folder {
    let shader = format!(
        "@group(0) @binding(0) var<storage, read_write> o: array<u32, 1>;\n\
         @compute @workgroup_size(1) fn main() {{\n{body}\n}}"
    );
    Folder::with(&[("k.wgsl", &shader), ("s.json", r#"{ "shader": "k.wgsl", "buffers": { "o": [0] } }"#)])
}

/// Each assignment as `LINE: NAME = VALUE`.
fn assignments(steps: &[Value]) -> Vec<String> {
    let assigned = steps.iter().filter(|step| step["kind"] == "assign");
    assigned
        .map(|step| format!("{}: {} = {}", step["line"], step["name"].as_str().unwrap(), step["values"][0]))
        .collect()
}

/// Checks on both engines that `body` leaves `result` in its buffer, and makes exactly these assignments.
fn assert_assigns(body: &str, result: u32, expected: &[&str]) {
    for machine in BOTH {
        let Recorded { report, steps } = machine.record(&kernel(body), "s.json");
        assert_eq!(report["buffers"]["o"], json!([result]), "{body} on {machine:?}");
        assert_eq!(report["findings"], json!([]), "{body} on {machine:?}");
        assert_eq!(assignments(&steps), expected, "{body} on {machine:?}");
    }
}

#[test]
fn every_declaration_is_a_step_in_its_place() {
    assert_assigns("var x = 5u;\nx += 1u;\no[0] = x;", 6, &["3: x = 5", "4: x = 6"]);
    assert_assigns("let k = 5u;\nif k > 1u { o[0] = 1u; }", 1, &["3: k = 5"]);
    assert_assigns("var x: u32;\nx++;\nlet unused = x;\no[0] = x;", 1, &["3: x = 0", "4: x = 1", "5: unused = 1"]);
    assert_assigns("let a = 2u;\nlet b = a;\n{ let a = b + a; o[0] = a; }", 4, &["3: a = 2", "4: b = 2", "5: a = 4"]);
    assert_assigns(
        "var<function> x = 3u;\nlet p = &x;\nlet q = p;\n*q *= 2u;\no[0] = x;",
        6,
        &["3: x = 3", "6: x = 6"],
    );
}

#[test]
fn names_and_blanks_may_be_any_that_unicode_allows() {
    let combining_mark = "var x = 1u;\nx += 9u;\nvar x\u{304} = 5u;\no[0] = x + x\u{304};";
    assert_assigns(combining_mark, 15, &["3: x = 1", "4: x = 10", "5: x\u{304} = 5"]);
    let odd_blanks = "let\u{200e}संख्या = 3u; // ends here\u{2028}let b = संख्या; o[0] = b;";
    assert_assigns(odd_blanks, 3, &["3: संख्या = 3", "3: b = 3"]);
}

#[test]
fn declarations_in_loops_are_steps_in_their_places() {
    let reused_name = "for (var i = 1u; i < 3u; i++) { o[0] += i; } var i = 9u;";
    assert_assigns(reused_name, 3, &["3: i = 1", "3: i = 2", "3: i = 3", "3: i = 9"]);
    let nested = "for /* ; { */ (\nlet n = 2u; o[0] < n;) {\nfor (var j = 4u; j < 4u;) {}\no[0] += 2u; }";
    assert_assigns(nested, 2, &["4: n = 2", "5: j = 4"]);

    let continuing = "var lanescope_marker = 0u;\nloop { var t: u32; t += 2u; o[0] += t;\n\
                      continuing { let done = o[0] > 2u; break if done; } }";
    let expected = [
        "3: lanescope_marker = 0",
        "4: t = 0",
        "4: t = 2",
        "5: done = false",
        "4: t = 0",
        "4: t = 2",
        "5: done = true",
    ];
    assert_assigns(continuing, 4, &expected);
}

#[test]
fn a_mistake_after_a_declaration_keeps_its_column() {
    let output = kernel("let a = 1u; let b = a + missing;").run("run k.wgsl --engine sim");
    assert!(output.refusal().contains("k.wgsl:3:25"), "{}", output.stderr);
}

#[test]
fn the_last_value_of_an_override_holds() {
    let folder = kernel("o[0] = A; } @id(4) override A: u32; fn unused() {");
    folder.write("s.json", r#"{ "shader": "k.wgsl", "constants": { "A": 1, "4": 2 } }"#);
    let report = folder.run("run s.json --engine sim --json").json();
    assert_eq!(report["buffers"]["o"], json!([2]));
    assert!(report["notes"].to_string().contains("`A` and `4` are the same override (id 4), so 2 replaces 1"));
    folder.write("s.json", r#"{ "shader": "k.wgsl", "constants": { "4": 2 } }"#);
    for machine in BOTH {
        assert_eq!(machine.run(&folder, "run s.json --json -D A=7").json()["buffers"]["o"], json!([7]));
    }
}

#[test]
fn a_pointer_to_a_part_is_refused_with_its_line() {
    for part in ["&a[1]", "&a[o[0]]", "&s.x"] {
        let body = format!(
            "var a: array<u32, 2>; var s: S;\nif o[0] == 0u {{ set_one({part}); }} }}\n\
             struct S {{ x: u32 }} fn set_one(p: ptr<function, u32>) {{ *p = 1u;"
        );
        let output = kernel(&body).run("run k.wgsl --engine sim");
        assert!(output.refusal().contains("a pointer to an element or a field") && output.stderr.contains("k.wgsl:4"));
    }
}
