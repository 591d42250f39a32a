//! The preprocessor.

use super::{OUTPUT, assert_device_writes, assert_refused, assert_writes, assignments, has_note, shader};
use crate::support::Folder;

fn folder_with(head: &str, body: &str) -> Folder {
    Folder::with(&[("k.wgsl", &shader(head, body))])
}

#[test]
fn macros_expand_as_in_c() {
    let head = "#define TWICE(x) ((x) + (x))
        #define APPLY TWICE
        #define JOIN(a, b) a ## b
        #define UNSIGNED(n) JOIN(n, u)
        #define SIZE 3
        #define LARGEST(...) max(__VA_ARGS__)
        #define MINUS -1
        #define NEGATE(x) -x
        #define SHIFTED(x) \\
            (x << 4u) // a comment
        #define GONE 1u
        #undef GONE
        const GONE = 0u;";
    let body = "#define t (t + 1u)
        o[t - 1u] = APPLY(TWICE(t)) + UNSIGNED(SIZE) + LARGEST(min(7u, 9u),
            5u) + u32(-MINUS + NEGATE(MINUS)) + SHIFTED(1u) + GONE;";
    assert_writes(&folder_with(head, body), "k.wgsl", |t| 4 * (t + 1) + 3 + 7 + 2 + 16);
}

#[test]
fn conditions_follow_the_rules_of_c() {
    let conditions = [
        ("1 + 2 * 3 == 7 && (1 + 2) * 3 == 9", true),
        ("1 << 4 >= 0x10 && 7 % 4 != 3", false),
        ("defined(N) && defined EMPTY && !defined(OTHER)", true),
        ("N == 4u && EMPTY && OTHER == 0", true),
        ("OTHER != 0 && 8 / OTHER > 1", false),
        ("N > 2 ? (6 & 3 | 8 ^ 1) == 11 : 0", true),
        ("-N < ~0 || 1 / 0", true),
        ("FLAG == false", true),
        ("10 - 4 - 3 != 3", false),
    ];
    let mut body = String::from("o[t] = 0;\n");
    let mut expected = 0;
    for (bit, (condition, holds)) in conditions.into_iter().enumerate() {
        body += &format!("#if {condition}\no[t] |= 1u << {bit};\n#endif\n");
        expected |= u32::from(holds) << bit;
    }
    assert_writes(&folder_with("#define EMPTY", &body), "k.wgsl -DN=4 -DFLAG=false", |_| expected);
}

#[test]
fn only_the_first_branch_that_holds_is_compiled() {
    let body = "#ifdef A
          #ifndef B
            o[t] = 1;
          #else
            o[t] = 2;
          #endif
        #elif defined(B)
          o[t] = 3;
        #else ifdef C
          o[t] = 4;
        #else
          /*
          #error not a directive
          */
          o[t] = 5;
        #endif";
    let folder = folder_with("", body);
    for (defines, value) in [("-DA -DC", 1), ("-DA -DB", 2), ("-DB -DC", 3), ("-DC", 4), ("", 5)] {
        assert_writes(&folder, &format!("k.wgsl {defines}"), |_| value);
    }
}

#[test]
fn a_given_define_replaces_the_default_of_the_file() {
    let folder = folder_with("#define STEP 2u", "o[t] = SCALE(t, STEP);");
    assert_writes(&folder, "k.wgsl -DSCALE(a,b)=a*b", |t| 2 * t);
    assert_writes(&folder, "k.wgsl -DSCALE(a,b)=a*b -DSTEP=5u", |t| 5 * t);
}

#[test]
fn a_define_leaves_declared_names_alone() {
    let head = "override BASE: u32 = 1; const FIXED = 100u; const STEP = #{STEP}u;";
    let folder = folder_with(head, "o[t] = BASE + FIXED + STEP * t + EXTRA;");
    let report = assert_writes(&folder, "k.wgsl -DBASE=7 -DFIXED=0 -DSTEP=3 -DEXTRA=1000u", |t| 1107 + 3 * t);
    assert!(has_note(&report, "`FIXED` has no effect"));
    assert!(!has_note(&report, "STEP") && !has_note(&report, "EXTRA") && !has_note(&report, "BASE"));
}

#[test]
fn placeholders_take_the_values_of_defines() {
    let body = "#define CLEAR o[t] = 0;
        if true {CLEAR}
        o[t] = vec#{N}<{TYPE}>(1).x + #N + ##N## + ${N} + {{N}};";
    assert_writes(&folder_with("", body), "k.wgsl -DN=2 -DTYPE=u32", |_| 9);
}

/// The shader includes a header, which imports a file from an include folder. The shader imports that too.
fn project() -> Folder {
    let main = shader("#include \"parts/sum.tmpl\"\n#import twice\nenable subgroups;", "LET(y, sum(t));\no[t] = y;");
    Folder::with(&[
        ("k.wgsl", &main),
        (
            "parts/sum.tmpl",
            "#pragma once\n#include \"sum.tmpl\"\n#import twice\nfn sum(a: u32) -> u32 { return twice(a) + 1; }",
        ),
        (
            "shared/twice.wgsl",
            "\u{feff}#define LET(name, value) \\\r\n let name = value\r\nfn twice(b: u32) -> u32 {\r\n let c = 2 * b;\r\n return c; } // end",
        ),
    ])
}

#[test]
fn steps_have_the_lines_of_their_own_files() {
    let expected = [
        "t in main at k.wgsl:5",
        "a in sum at parts/sum.tmpl:4",
        "b in twice at shared/twice.wgsl:3",
        "c in twice at shared/twice.wgsl:4",
        "y in main at k.wgsl:6",
        "o in main at k.wgsl:7",
    ];
    assert_eq!(assignments(&project(), "k.wgsl -I shared"), expected);
}

#[test]
fn the_device_runs_the_expanded_text() {
    assert_device_writes(&project(), "k.wgsl -I shared", |t| 2 * t + 1);
}

#[test]
fn a_finding_is_placed_in_the_included_file() {
    let folder = folder_with("#include \"race.wgsl\"", "race(t);");
    folder.write("race.wgsl", "fn race(t: u32) {\n#if 0\n\n#endif\no[0] = t;\n}");
    let report = folder.run("run k.wgsl --engine sim --json").json();
    assert_eq!(report["findings"][0]["file"], "race.wgsl");
    assert_eq!(report["findings"][0]["lines"][0], 5);
}

#[test]
fn a_forced_include_comes_before_the_shader() {
    let folder = folder_with("enable f16;", "o[t] = STEP * u32(f16(t)) + one();");
    folder.write("set/up.wgsl", "#define STEP 6u\nfn one() -> u32 { return 1; }");
    assert_writes(&folder, "k.wgsl --force-include set/up.wgsl", |t| 6 * t + 1);
}

#[test]
fn a_file_beside_the_shader_supplies_what_it_lacks() {
    let folder = folder_with("", "o[t] = triple(t);");
    folder.write("common.wgsl", "fn triple(x: u32) -> u32 { return 3 * x; }");
    folder.write("other_kernel.wgsl", shader("fn triple(x: u32) -> u32 { return 0; }", ""));
    assert!(has_note(&assert_writes(&folder, "k.wgsl", |t| 3 * t), "compiled together with common.wgsl"));

    folder.write("rival.wgsl", "fn triple(x: u32) -> u32 { return x; }");
    assert_refused(&folder, "k.wgsl", &["`triple`", "k.wgsl:4"]);
}

#[test]
fn mistakes_are_shown_where_they_are_written() {
    let cases = [
        ("\n#error too wide", "#error too wide"),
        ("\n#if 1", "has no `#endif`"),
        ("\n#endif", "has no `#if`"),
        ("\n#elif 1", "has no `#if`"),
        ("\n#if 1 +\n#endif", "ends where a value should be"),
        ("\n#if 1 / 0\n#endif", "divides by zero"),
        ("\n#if 1.5\n#endif", "only integers"),
        ("\n#ifdef\n#endif", "lacks the name"),
        ("\n#inclde \"a\"", "did you mean `include`?"),
        ("\n#include \"none.wgsl\"", "cannot find none.wgsl"),
        ("\n#import none", "cannot find none.wgsl"),
        ("#define F(a, b) a\nconst c = F(1);", "takes 2 arguments, but is given 1"),
        ("#define F(a) a\nconst c = F(1;", "lack a `)`"),
        ("#define BAD wrong\nconst c = BAD;", "`wrong`"),
        ("#define N 1.5f\nfn f() -> f32 { return N * true; }", "cannot take `f32` and `bool`"),
    ];
    for (text, words) in cases {
        let folder = folder_with("#include \"b.wgsl\"", "");
        folder.write("b.wgsl", text);
        assert_refused(&folder, "k.wgsl", &[words, "b.wgsl:2"]);
    }
}

#[test]
fn runaway_expansion_is_refused() {
    let doubling = |line: fn(u32) -> String| (1..60).map(line).collect::<String>();
    let tokens = doubling(|n| format!("#define M{n} M{0} M{0}\n", n - 1)) + "M59";
    let pasted = doubling(|n| format!("#define P{n}(x) P{}(x ## x)\n", n - 1)) + "P59(a)";
    let arguments = format!("#define F(x) x\n{}1{}", "F(".repeat(200), ")".repeat(200));
    let condition = format!("#if {}1\n#endif", "(".repeat(100_000));
    let cases = [
        (tokens.as_str(), "1000000 tokens"),
        (&pasted, "16 MiB"),
        (&arguments, "limit of 128"),
        (&condition, "limit of 128"),
        ("#include \"k.wgsl\"", "limit of 128"),
        ("#include \"h20\"", "2000 includes"),
    ];
    let folder = Folder::with(&[("h0", "")]);
    for n in 1..=20 {
        folder.write(&format!("h{n}"), format!("#include \"h{}\"\n", n - 1).repeat(2));
    }
    for (text, limit) in cases {
        folder.write("k.wgsl", format!("{text}\n{OUTPUT}"));
        assert_refused(&folder, "k.wgsl", &[limit]);
    }
}
