//! The same file, saved or typed in another way, gives the same result.

use serde_json::json;

use super::{DOUBLE, DOUBLE_SCENARIO, RUN, double, holder};
use crate::support::{Folder, finish};

fn encodings(text: &str) -> [Vec<u8>; 4] {
    let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n").replace("    ", "\t"));
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect();
    [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.into(), windows.into()]
}

#[test]
fn encodings_and_line_ends() {
    let (shader, scenario) = (format!("// Größe, 波\n{DOUBLE}"), DOUBLE_SCENARIO.replace("Double", "Doublé 倍"));
    let folder = Folder::with(&[("k.wgsl", &shader), ("s.json", &scenario)]);
    let clean = folder.run("steps s.json --engine sim");
    assert!(clean.status == 0 && clean.stdout.starts_with("Doublé 倍"));
    for (shader, scenario) in encodings(&shader).into_iter().zip(encodings(&scenario)) {
        folder.write("k.wgsl", shader);
        folder.write("s.json", scenario);
        assert_eq!(folder.run("steps s.json --engine sim").stdout, clean.stdout);
    }
}

#[test]
fn odd_paths_and_encodings_in_every_language() {
    let slang = "// Größe\n#include \"zwölf.h\"\nRWStructuredBuffer<int> sums;\n[numthreads(1, 1, 1)] void main() { sums[0] = N; }";
    let glsl =
        "#version 450\n// Größe\n#include \"zwölf.h\"\nbuffer B { int n[]; } sums;\nvoid main() { sums.n[0] = N; }";
    let wgsl = "// Größe\n@group(0) @binding(0) var<storage, read_write> sums: i32;\n@compute @workgroup_size(1) fn main() { sums = 12; }";
    let folder = Folder::with(&[("-my façade 波/zwölf.h", "#define N 12\n")]);
    for (name, text) in [("-a b.SLANG", slang), ("é.HLSL", slang), ("é.Comp", glsl), ("K 1.WGSL", wgsl)] {
        let scenario = json!({ "shader": name, "expect": { "sums": [12] } }).to_string();
        folder.write(&format!("-my façade 波/{name}"), &encodings(text)[0]);
        folder.write("-my façade 波/S.JSON", scenario);
        let output = finish(folder.command("run --engine sim --json --save T.LANES --").args(["-my façade 波/S.JSON"]));
        assert_eq!(output.json()["expect"], "pass", "{name}");
    }
    assert_eq!(folder.run("run T.LANES --json").json()["buffers"]["sums"], json!([12]));
}

#[test]
fn included_files_in_every_encoding() {
    let slang = "#include \"sub/a.h\"\nRWStructuredBuffer<int> b;\n[numthreads(1, 1, 1)] void main() { b[0] = N; }";
    let glsl = "#version 450\n#include \"sub/a.h\"\nbuffer B { int b[]; };\nvoid main() { b[0] = N; }";
    let folder = Folder::with(&[("k.slang", slang), ("k.comp", glsl)]);
    // One is found beside its includer, one through -I, and one names itself.
    let headers = [
        (
            "sub/a.h",
            "// Größe\n#ifndef N\n#define N A \\\n    + C\n#include \"b.h\"\n#if 0\n#include \"a.h\"\n#endif\n#endif",
        ),
        ("sub/b.h", "#define A 10\n#include \"c.h\"\n"),
        ("far/c.h", "#define C 2 // 波\n"),
    ];
    for encoding in 0..4 {
        headers.iter().for_each(|(name, text)| folder.write(name, &encodings(text)[encoding]));
        for shader in ["k.slang", "k.comp"] {
            assert_eq!(
                folder.run(&format!("run {shader} -I far --engine sim --json")).json()["buffers"]["b"],
                json!([12])
            );
        }
    }
}

#[test]
fn slang_tests_and_tables_in_every_encoding() {
    let test =
        "//TEST:COMPARE_COMPUTE:-vk    -entry go\n//TEST_INPUT:ubuffer(data=[1    2], stride=4):out,name b // Größe
    RWStructuredBuffer<int> b;\n[numthreads(2, 1, 1)] void go(uint t : SV_GroupIndex) { b[t] *= 8; }\n";
    let (folder, words) = (double(), holder("array<u32>"));
    for encoding in 0..4 {
        folder.write("T é.SLANG", &encodings(test)[encoding]);
        folder.write("T é.SLANG.EXPECTED.TXT", &encodings("8\n10\n")[encoding]);
        assert_eq!(finish(folder.command("run --engine sim --json").arg("T é.SLANG")).json()["expect"], "pass");
        words.0.write("my é/T.CSV", &encodings("größe\n3\n4\n")[encoding]);
        words.holds(r#"{ "file": "my é/T.CSV", "column": "größe" }"#, json!([3, 4]));
    }
}

#[test]
fn spirv_in_either_byte_order() {
    let (folder, module) = (double(), super::faults::spirv());
    folder.write("É 1.SPV", module.chunks(4).flat_map(|word| word.iter().rev().copied()).collect::<Vec<_>>());
    assert_eq!(finish(folder.command("run --engine sim --json").arg("É 1.SPV")).json()["buffers"]["items"][1], 30);
}

#[test]
fn a_finding_in_an_included_file_with_accents_quotes_it() {
    let glsl = "#version 450\n#include \"größe.h\"\nvoid main() { overrun(); }";
    let included = "// Größe\nbuffer B { int n[]; };\nvoid overrun() { n[5] = 1; }\n";
    let text = Folder::with(&[("é/k.comp", glsl), ("é/größe.h", included)]).run("run é/k.comp --engine sim").stdout;
    assert!(text.contains("größe.h:3\n    3 | void overrun()"), "{text}");
}

#[test]
fn comments_and_trailing_commas() {
    let folder = double();
    folder.write("s.json", format!("// A note\n{}", DOUBLE_SCENARIO.replace("4, 0] }", "4, /* padding */ 0,], },")));
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["expect"], "pass");
}

#[test]
fn numbers_as_people_type_them() {
    let integers = r#"{ "data": [1.0, 1e3, "0xFF", 0xF, "0b101", " 7 ", true], "count": 7.0 }"#;
    holder("array<u32>").holds(integers, json!([1, 1000, 255, 15, 5, 7, 1]));
    holder("array<f32>").holds(r#"["NaN", "-inf", "Infinity", 1, 0.1]"#, json!(["nan", "-inf", "inf", 1.0, 0.1]));
    holder("array<f16>").holds("[1.5, 65504]", json!([1.5, 65504.0]));
    holder("array<u64>").holds("[18446744073709551615, 9007199254740993]", json!([u64::MAX, (1u64 << 53) + 1]));
    let rising = r#"{ "iota": { "start": 1, "step": 9007199254740993 }, "count": 3 }"#;
    holder("array<u64>").holds(rising, json!([1, (1u64 << 53) + 2, (1u64 << 54) + 3]));
    holder("array<i64>").holds("[-9223372036854775808]", json!([i64::MIN]));
}

#[test]
fn a_zero_byte_is_named() {
    let unmarked = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (name, bytes, place) in [
        ("k.wgsl", format!("{DOUBLE}// a\0b").into_bytes(), "k.wgsl:7:5"),
        ("k.comp", unmarked("#version 450"), "k.comp:1:2"),
        ("s.json", unmarked(DOUBLE_SCENARIO), "s.json:1:2"),
        ("t.csv", unmarked("1,2,3,4"), "t.csv:1:2"),
    ] {
        let folder = double();
        folder.write("s.json", r#"{ "shader": "k.wgsl", "buffers": { "items": { "file": "t.csv" } } }"#);
        folder.write(name, bytes);
        let file = if name == "t.csv" { "s.json" } else { name };
        super::says(&folder.run(&format!("run {file} --engine sim")), &["zero byte", place, "UTF-8"]);
    }
}
