//! The same file, saved or typed in another way, gives the same result.

use serde_json::json;

use super::common::{DOUBLE, DOUBLE_SCENARIO, RUN, assert_contains, assert_refused, double_folder, spirv_module};
use super::one_buffer::OneBuffer;
use crate::support::{Folder, finish};

/// The ways in which editors save text, other than as plain UTF-8.
#[derive(Clone, Copy)]
enum Encoding {
    Utf16LittleEndian,
    Utf16BigEndian,
    Utf8WithByteOrderMark,
    Utf8WithCrLfAndTabs,
}

impl Encoding {
    const ALL: [Self; 4] =
        [Self::Utf16LittleEndian, Self::Utf16BigEndian, Self::Utf8WithByteOrderMark, Self::Utf8WithCrLfAndTabs];

    /// UTF-16 comes from Windows, so it too gets CR LF and tabs.
    fn encode(self, text: &str) -> Vec<u8> {
        let windows_text = text.replace('\n', "\r\n").replace("    ", "\t");
        let utf16 = "\u{feff}".encode_utf16().chain(windows_text.encode_utf16());
        match self {
            Self::Utf16LittleEndian => utf16.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16BigEndian => utf16.flat_map(u16::to_be_bytes).collect(),
            Self::Utf8WithByteOrderMark => format!("\u{feff}{text}").into(),
            Self::Utf8WithCrLfAndTabs => windows_text.into(),
        }
    }
}

#[test]
fn encodings_and_line_ends_change_no_step() {
    let shader = format!("// Größe, 波\n{DOUBLE}");
    let scenario = DOUBLE_SCENARIO.replace("Double", "Doublé 倍");
    let folder = Folder::with(&[("k.wgsl", &shader), ("s.json", &scenario)]);
    let plain = folder.run("steps s.json --engine sim");
    assert_eq!(plain.status, 0);
    assert!(plain.stdout.starts_with("Doublé 倍"));
    for encoding in Encoding::ALL {
        folder.write("k.wgsl", encoding.encode(&shader));
        folder.write("s.json", encoding.encode(&scenario));
        assert_eq!(folder.run("steps s.json --engine sim").stdout, plain.stdout);
    }
}

#[test]
fn odd_paths_and_encodings_work_in_every_language() {
    let slang = "// Größe
        #include \"zwölf.h\"
        RWStructuredBuffer<int> sums;
        [numthreads(1, 1, 1)] void main() { sums[0] = N; }";
    let glsl = "#version 450
        // Größe
        #include \"zwölf.h\"
        buffer B { int n[]; } sums;
        void main() { sums.n[0] = N; }";
    let wgsl = "// Größe
        @group(0) @binding(0) var<storage, read_write> sums: i32;
        @compute @workgroup_size(1) fn main() { sums = 12; }";
    let folder = Folder::with(&[("-my façade 波/zwölf.h", "#define N 12\n")]);
    for (name, text) in [("-a b.SLANG", slang), ("é.HLSL", slang), ("é.Comp", glsl), ("K 1.WGSL", wgsl)] {
        let scenario = json!({ "shader": name, "expect": { "sums": [12] } }).to_string();
        folder.write(&format!("-my façade 波/{name}"), Encoding::Utf16LittleEndian.encode(text));
        folder.write("-my façade 波/S.JSON", scenario);
        let output = finish(folder.command("run --engine sim --json --save T.LANES --").args(["-my façade 波/S.JSON"]));
        assert_eq!(output.json()["expect"], "pass", "{name}");
    }
    assert_eq!(folder.run("run T.LANES --json").json()["buffers"]["sums"], json!([12]));
}

#[test]
fn included_files_may_have_any_encoding() {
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
    for encoding in Encoding::ALL {
        for (name, text) in headers {
            folder.write(name, encoding.encode(text));
        }
        for shader in ["k.slang", "k.comp"] {
            let report = folder.run(&format!("run {shader} -I far --engine sim --json")).json();
            assert_eq!(report["buffers"]["b"], json!([12]));
        }
    }
}

#[test]
fn slang_tests_and_tables_may_have_any_encoding() {
    let test =
        "//TEST:COMPARE_COMPUTE:-vk    -entry go\n//TEST_INPUT:ubuffer(data=[1    2], stride=4):out,name b // Größe
    RWStructuredBuffer<int> b;\n[numthreads(2, 1, 1)] void go(uint t : SV_GroupIndex) { b[t] *= 8; }\n";
    let folder = Folder::with(&[]);
    let words = OneBuffer::of("array<u32>");
    for encoding in Encoding::ALL {
        folder.write("T é.SLANG", encoding.encode(test));
        folder.write("T é.SLANG.EXPECTED.TXT", encoding.encode("8\n10\n"));
        assert_eq!(finish(folder.command("run --engine sim --json").arg("T é.SLANG")).json()["expect"], "pass");
        words.folder.write("my é/T.CSV", encoding.encode("größe\n3\n4\n"));
        words.assert_reads(r#"{ "file": "my é/T.CSV", "column": "größe" }"#, json!([3, 4]));
    }
}

#[test]
fn spirv_may_be_big_endian() {
    let mut module = spirv_module();
    for word in module.chunks_mut(4) {
        word.reverse();
    }
    let folder = Folder::with(&[]);
    folder.write("É 1.SPV", module);
    assert_eq!(finish(folder.command("run --engine sim --json").arg("É 1.SPV")).json()["buffers"]["items"][1], 30);
}

#[test]
fn a_finding_in_an_included_file_with_accents_quotes_it() {
    let glsl = "#version 450\n#include \"größe.h\"\nvoid main() { overrun(); }";
    let included = "// Größe\nbuffer B { int n[]; };\nvoid overrun() { n[n.length()] = 1; }\n";
    let text = Folder::with(&[("é/k.comp", glsl), ("é/größe.h", included)]).run("run é/k.comp --engine sim").stdout;
    assert_contains(&text, &["größe.h:3:18\n  |\n3 | void overrun()"]);
}

#[test]
fn a_scenario_may_have_comments_and_trailing_commas() {
    let folder = double_folder();
    folder.write("s.json", format!("// A note\n{}", DOUBLE_SCENARIO.replace("4, 0] }", "4, /* padding */ 0,], },")));
    assert_eq!(folder.run(&format!("{RUN} --json")).json()["expect"], "pass");
}

#[test]
fn numbers_are_read_as_people_type_them() {
    let integers = r#"{ "data": [1.0, 1e3, "0xFF", 0xF, "0b101", " 7 ", true], "count": 7.0 }"#;
    OneBuffer::of("array<u32>").assert_reads(integers, json!([1, 1000, 255, 15, 5, 7, 1]));
    OneBuffer::of("array<f32>")
        .assert_reads(r#"["NaN", "-inf", "Infinity", 1, 0.1]"#, json!(["nan", "-inf", "inf", 1.0, 0.1]));
    OneBuffer::of("array<f16>").assert_reads("[1.5, 65504]", json!([1.5, 65504.0]));
    OneBuffer::of("array<u64>")
        .assert_reads("[18446744073709551615, 9007199254740993]", json!([u64::MAX, (1u64 << 53) + 1]));
    let rising = r#"{ "iota": { "start": 1, "step": 9007199254740993 }, "count": 3 }"#;
    OneBuffer::of("array<u64>").assert_reads(rising, json!([1, (1u64 << 53) + 2, (1u64 << 54) + 3]));
    OneBuffer::of("array<i64>").assert_reads("[-9223372036854775808]", json!([i64::MIN]));
}

#[test]
fn a_zero_byte_is_refused_with_its_place() {
    let unmarked_utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (name, bytes, place) in [
        ("k.wgsl", format!("{DOUBLE}// a\0b").into_bytes(), "k.wgsl:7:5"),
        ("k.comp", unmarked_utf16("#version 450"), "k.comp:1:2"),
        ("s.json", unmarked_utf16(DOUBLE_SCENARIO), "s.json:1:2"),
        ("t.csv", unmarked_utf16("1,2,3,4"), "t.csv:1:2"),
    ] {
        let folder = double_folder();
        folder.write("s.json", r#"{ "shader": "k.wgsl", "buffers": { "items": { "file": "t.csv" } } }"#);
        folder.write(name, bytes);
        let file = if name == "t.csv" { "s.json" } else { name };
        assert_refused(&folder.run(&format!("run {file} --engine sim")), &["zero byte", place, "UTF-8"]);
    }
}
