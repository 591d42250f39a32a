//! How findings are ordered, folded and told.

use super::kinds::{WGSL_TILE, exchange};
use super::{Shader, gists, wgsl};

const RUN: &str = "run s.json --engine sim --wave-size 8";

/// The findings of a run, without the notes above them and the outputs below.
fn told(shader: &Shader, options: &str) -> String {
    let text = shader.folder().run(&format!("{RUN} {options}")).stdout;
    assert!(text.lines().all(|line| line.chars().count() <= 110), "{text}");
    text.split_once("\n\n").unwrap().1.rsplit_once("\n\n").unwrap().0.into()
}

#[test]
fn a_race_names_both_lines_and_lanes() {
    assert_eq!(
        told(&exchange(wgsl, WGSL_TILE, "out", 8), ""),
        "\
error[data-race]: one wave reads `tile[8]` and another writes it, in no set order
    --> k.wgsl:9
    9 | out[t] = tile[t ^ 8u]; // !
      | ^ lane 0 of wave 0 reads `tile[8]`
    7 | tile[t] = t; // !
      | ^ lane 0 of wave 1 writes `tile[8]`
      = seen 2 times
      = why: Waves run at their own pace, so either access may come first.
      = mend: Put a workgroup barrier between the accesses, or make both atomic."
    );
}

#[test]
fn an_undefined_value_names_where_it_arose_and_where_it_mattered() {
    assert_eq!(
        told(&wgsl("", "let left = subgroupShuffleUp(t, 1u);\nif t < 8u { out[t] = left; }"), ""),
        "\
error[undefined-lane-read]: a value that shuffle_up read from a lane outside the wave is stored to `out`
    --> k.wgsl:7
    7 | let left = subgroupShuffleUp(t, 1u);
      | ^ lane 0 of wave 0 finds no active lane to read from
    8 | if t < 8u { out[t] = left; }
      | ^ it is stored to `out` by lane 0 of wave 0
      = why: A lane that is off or missing has no value to give: each device returns something else.
      = mend: Use the result only where its source is active, or keep idle lanes active with a neutral value."
    );
}

#[test]
fn a_workgroup_is_named_only_where_it_matters() {
    let text = |body| told(&wgsl(WGSL_TILE, body).workgroups(3), "");
    assert!(text("tile[t + 1u] = t;").contains("^ lane 7 of wave 1 writes `tile[16]`\n"));
    assert!(text("tile[t + group / 2u] = t;").contains("^ lane 7 of wave 1 in workgroup 2 writes `tile[16]`\n"));
    let between = text("if t == 0u { out[0] = 1u; }");
    assert!(between.contains("in workgroup 0 writes") && between.contains("in workgroup 1 writes"), "{between}");
}

fn many_faults() -> Shader {
    let body = "if t == 0u { out[t + 99u] = 1u; }
        a[t + 1u] = 1u;
        b[t / 2u] = 1u;
        out[t] = subgroupShuffleUp(t, 1u);
        c[t % 8u] = 1u;
        if t == 0u { a[t + 20u] = 1u; }";
    wgsl(&["a", "b", "c"].map(|name| WGSL_TILE.replace("tile", name)).concat(), body)
}

#[test]
fn errors_come_first_in_the_order_in_which_they_happened() {
    let found = gists(&many_faults().folder().run(&format!("{RUN} --json")).json());
    let found: Vec<_> = found.iter().map(|(kind, severity, lines)| (&**kind, &**severity, &**lines)).collect();
    let expected: [(_, _, &[u64]); 5] = [
        ("lockstep-race", "error", &[9]),
        ("undefined-lane-read", "error", &[10]),
        ("out-of-bounds", "error", &[8, 12]),
        ("data-race", "error", &[11]),
        ("out-of-bounds", "warning", &[7]),
    ];
    assert_eq!(found, expected);
}

#[test]
fn later_findings_take_a_line_each_unless_all_are_asked_for() {
    let short = told(&many_faults(), "");
    assert_eq!(
        short.rsplit_once("\n\n").unwrap().1,
        "\
2 more findings, which may follow from those above (--all-findings prints all in full):
error[data-race] line 11: two waves write `c[0]`, in no set order
warning[out-of-bounds] line 7: `out[99]` is out of bounds: the array has 16 elements"
    );
    assert_eq!(short.matches("= mend:").count(), 3);
    assert_eq!(told(&many_faults(), "--all-findings").matches("= mend:").count(), 5);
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
    assert_eq!(shown.matches("1000").count() + rest.split_once(' ').unwrap().0.parse::<usize>().unwrap(), 1600);
    assert!(shown.lines().count() <= 4 && output.lines().all(|line| line.chars().count() <= 110), "{output}");
}
