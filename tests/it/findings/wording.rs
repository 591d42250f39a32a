//! Tests how findings are ordered, folded and printed.

use serde_json::json;

use super::kinds::exchange;
use super::shader::{Shader, WGSL_TILE, wgsl};
use crate::support::{Folder, finish};

const RUN: &str = "run s.json --engine sim --wave-size 8";

/// The findings of a run, without the notes above them and the outputs below.
fn printed_findings(shader: &Shader, options: &str) -> String {
    let text = shader.folder().run(&format!("{RUN} {options}")).stdout;
    assert!(text.lines().all(|line| line.chars().count() <= 110), "{text}");
    let (_heading, rest) = text.split_once("\n\n").unwrap();
    let (findings, _outputs) = rest.rsplit_once("\n\n").unwrap();
    findings.into()
}

#[test]
fn a_race_names_both_lines_and_lanes() {
    assert_eq!(
        printed_findings(&exchange(wgsl, WGSL_TILE, "out", 8), ""),
        "\
error[data-race]: one wave reads `tile[8]` and another writes it, in no set order
 --> k.wgsl:9:10
  |
9 | out[t] = tile[t ^ 8u]; // !
  |          ^^^^^^^^^^^^ lane 0 of wave 0 reads `tile[8]`
  |
 --> k.wgsl:7:1
  |
7 | tile[t] = t; // !
  | ^^^^^^^ lane 0 of wave 1 writes `tile[8]`
  |
  = note: seen 2 times
  = why: Waves run at their own pace, so either access may come first.
  = fix: Put a workgroup barrier between the accesses, or make both atomic."
    );
}

#[test]
fn an_undefined_value_names_where_it_was_made_and_where_it_was_used() {
    assert_eq!(
        printed_findings(&wgsl("", "let left = subgroupShuffleUp(t, 1u);\nif t < 8u { out[t] = left; }"), ""),
        "\
error[undefined-lane-read]: a value that shuffle_up read from a lane outside the wave is stored to `out`
 --> k.wgsl:7:12
  |
7 | let left = subgroupShuffleUp(t, 1u);
  |            ^^^^^^^^^^^^^^^^^^^^^^^^ lane 0 of wave 0 finds no active lane to read from
  |
 --> k.wgsl:8:1
  |
8 | if t < 8u { out[t] = left; }
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ it is stored to `out` by lane 0 of wave 0
  |
  = why: A lane that is off or missing has no value to give: each device returns something else.
  = fix: Use the result only where its source is active, or keep idle lanes active with a neutral value."
    );
}

#[test]
fn a_workgroup_is_named_only_where_it_matters() {
    let text = |body| printed_findings(&wgsl(WGSL_TILE, body).workgroups(3), "");
    assert!(text("tile[t + 1u] = t;").contains("^ lane 7 of wave 1 writes `tile[16]`\n"));
    assert!(text("tile[t + group / 2u] = t;").contains("^ lane 7 of wave 1 in workgroup 2 writes `tile[16]`\n"));
    let between = text("if t == 0u { out[0] = 1u; }");
    assert!(between.contains("in workgroup 0 writes") && between.contains("in workgroup 1 writes"), "{between}");
}

#[test]
fn a_long_line_with_tabs_keeps_its_label_and_the_width_of_the_report() {
    let body = format!("\ttile[t + 1u] =\t{}t;", "t + ".repeat(100));
    let text = printed_findings(&wgsl(WGSL_TILE, &body), "");
    assert!(text.contains("--> k.wgsl:7:") && text.contains("lane 7 of wave 1 writes `tile[16]`\n"), "{text}");
    assert!(!text.contains('\t'), "{text}");
}

#[test]
fn findings_have_colour_only_where_it_is_wanted() {
    let folder = exchange(wgsl, WGSL_TILE, "out", 8).folder();
    let has_colour = |arguments: &str, variables: &[&str]| {
        let mut command = folder.command(arguments);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        for variable in variables {
            command.env(variable, "1");
        }
        finish(&mut command).stdout.contains('\u{1b}')
    };
    assert!(!has_colour(RUN, &[]));
    assert!(has_colour(RUN, &["CLICOLOR_FORCE"]));
    assert!(has_colour("check s.json --wave-size 8", &["CLICOLOR_FORCE"]));
    assert!(!has_colour(RUN, &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(!has_colour(&format!("{RUN} --json"), &["CLICOLOR_FORCE"]));
}

#[test]
fn text_from_a_file_cannot_steer_the_terminal() {
    const CLEAR_SCREEN: &str = "\u{1b}[2J";
    let shader = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
        @compute @workgroup_size(1) fn main() {{ var i = 9u; out[i] = VALUE; /* {CLEAR_SCREEN} */ }}"
    );
    let scenario = |shader: &str| json!({ "title": CLEAR_SCREEN, "shader": shader }).to_string();
    let folder = Folder::with(&[
        ("a.wgsl", &shader.replace("VALUE", "1u")),
        ("b.wgsl", &shader.replace("VALUE", "2u")),
        ("invalid.wgsl", &shader),
        ("a.json", &scenario("a.wgsl")),
        ("missing.json", &scenario(&format!("{CLEAR_SCREEN}.wgsl"))),
    ]);

    for arguments in
        ["run a.json", "check a.json", "steps a.json", "diff a.wgsl b.wgsl", "run invalid.wgsl", "run missing.json"]
    {
        let output = finish(folder.command(&format!("{arguments} --engine sim")).env("CLICOLOR_FORCE", "1"));
        let printed = output.stdout + &output.stderr;
        assert!(printed.contains("␛[2J") && !printed.contains(CLEAR_SCREEN), "{arguments}: {printed:?}");
    }
}

fn many_faults() -> Shader {
    let body = "if t == 0u { out[t + 99u] = 1u; }
        a[t + 1u] = 1u;
        b[t / 2u] = t;
        out[t] = subgroupShuffleUp(t, 1u);
        c[t % 8u] = t;
        if t == 0u { a[t + 20u] = 1u; }";
    wgsl(&["a", "b", "c"].map(|name| WGSL_TILE.replace("tile", name)).concat(), body)
}

#[test]
fn errors_come_first_in_the_order_in_which_they_happened() {
    let report = many_faults().folder().run(&format!("{RUN} --json")).json();
    let mut found = Vec::new();
    for finding in report["findings"].as_array().unwrap() {
        found.push(json!([finding["kind"], finding["severity"], finding["lines"]]));
    }
    let expected = json!([
        ["lockstep-race", "error", [9]],
        ["undefined-lane-read", "error", [10]],
        ["out-of-bounds", "error", [8, 12]],
        ["data-race", "error", [11]],
        ["out-of-bounds", "warning", [7]],
    ]);
    assert_eq!(json!(found), expected);
}

#[test]
fn later_findings_take_a_line_each_unless_all_are_asked_for() {
    let short = printed_findings(&many_faults(), "");
    let (_in_full, in_brief) = short.rsplit_once("\n\n").unwrap();
    assert_eq!(
        in_brief,
        "\
2 more findings, which may follow from those above (--all-findings prints all in full):
error[data-race] line 11: two waves write `c[0]`, in no set order
warning[out-of-bounds] line 7 (made-up inputs): `out[99]` is out of bounds: the array has 16 elements"
    );
    assert_eq!(short.matches("= fix:").count(), 3);
    assert_eq!(printed_findings(&many_faults(), "--all-findings").matches("= fix:").count(), 5);
}

#[test]
fn the_table_of_check_counts_kinds() {
    let table = many_faults().replace("c[t % 8u]", "c[t % 4u]").folder().run("check s.json --wave-size 16").stdout;
    assert!(table.contains("    16   out-of-bounds +2 "), "{table}");
}

#[test]
fn a_long_output_is_cut_and_counted() {
    let text = wgsl("", "out[group * 16u + t] = 1000u;").workgroups(100).folder().run(RUN).stdout;
    let output = &text[text.find("out =").unwrap()..];
    let (shown, rest) = output.split_once(" … and ").unwrap();
    let left_out: usize = rest.split(' ').next().unwrap().parse().unwrap();
    assert_eq!(shown.matches("1000").count() + left_out, 1600);
    assert!(shown.lines().count() <= 4 && output.lines().all(|line| line.chars().count() <= 110), "{output}");
}
