//! HLSL under DXC and under `slangc`.

use serde_json::json;

use super::{COMPILERS, has_note, kernel, output, simulate, steps, with_kernel};
use crate::support::{Folder, finish};

#[test]
fn dxc_is_the_compiler_and_the_report_says_so() {
    let folder = with_kernel("template <typename T> T twice(T x) { return x + x; }", "o[t] = twice(t);");
    let report = simulate(&folder, "k.hlsl");
    assert_eq!(report["compiler"], "dxc");
    assert_eq!(report["buffers"]["o"], json!([0, 2, 4, 6]));
    assert!(folder.run("run k.hlsl --engine sim --save k.lanes").stdout.starts_with("k.hlsl · dxc · "));
    assert_eq!(folder.run("run k.lanes --json").json()["compiler"], "dxc");
}

#[test]
fn slangc_takes_what_dxc_cannot_unless_dxc_is_asked_for() {
    let folder = with_kernel("", "let doubled = 2 * t; o[t] = doubled;");
    let report = simulate(&folder, "k.hlsl");
    assert_eq!(report["compiler"], "slangc");
    assert!(has_note(&report, "since DXC could not: unknown type name 'let' (k.hlsl:4)"), "{report}");
    assert!(folder.run("run k.hlsl --compiler dxc").refusal().contains("k.hlsl:4:1"));
}

#[test]
fn a_dxc_that_is_named_but_missing_is_an_error_and_doctor_says_how_to_get_it() {
    let folder = with_kernel("", "o[t] = t;");
    let run = |arguments| finish(folder.command(arguments).env("LANESCOPE_DXC", "nowhere"));
    assert!(run("run k.hlsl").refusal().contains("LANESCOPE_DXC is set to nowhere"));
    assert!(run("doctor").stdout.contains("Vulkan SDK"));
}

#[test]
fn dxc_keeps_the_names_lines_and_calls_of_the_source() {
    let globals = "static const uint STEP = 3; \
        void put(RWStructuredBuffer<uint> to, uint at, inout uint value) { value += STEP; to[at] = value; }";
    let folder = with_kernel(globals, "uint own = t;\nuint unused = own * 2;\nput(o, t, own);");
    let expected = [
        "3 assign t",
        "4 assign own",
        "5 assign unused",
        "6 call put",
        "2 assign at",
        "2 assign value",
        "2 assign value",
        "2 store o",
        "2 return put",
        "6 assign own",
    ];
    assert_eq!(steps(&folder, "k.hlsl --compiler dxc"), expected);

    let captured = folder.on_lavapipe(8, "run k.hlsl --json").json();
    assert_eq!(captured["reference"], "untouched");
    assert_eq!(captured["buffers"]["o"], json!([3, 4, 5, 6]));
}

#[test]
fn a_resource_in_a_struct_costs_some_steps_and_a_note() {
    let globals = "RWBuffer<uint> typed; struct Writer { RWBuffer<uint> to; void put(uint at) { to[at] = at + 1; } };";
    let report = simulate(
        &with_kernel(globals, "Writer writer; writer.to = typed; writer.put(t); o[t] = typed[t];"),
        "k.hlsl --compiler dxc",
    );
    assert_eq!(report["buffers"]["o"], json!([1, 2, 3, 4]));
    assert!(has_note(&report, "some locals and calls have no steps"));
}

#[test]
fn operands_that_are_not_needed_are_not_evaluated() {
    let globals = "groupshared uint items[2]; static uint calls = 0; uint counted(uint x) { calls++; return x; }";
    let body = "if (t < 2) items[t] = 10 + t;
        GroupMemoryBarrierWithGroupSync();
        uint2 pair = t < 2 ? items[t].xx : t == 2 ? counted(20).xx : items[t - 3].xx;
        uint length = 0;
        while (length < 2 && items[length] <= 10 + t) length++;
        bool is_late = t >= 2 || items[t] == 11;
        o[t] = pair.y + 100 * calls + 1000 * length + 10000 * is_late;";
    let folder = with_kernel(globals, body);
    let expected = json!([1010, 12011, 12120, 12010]);
    for report in [simulate(&folder, "k.hlsl --compiler dxc"), folder.on_lavapipe(8, "run k.hlsl --json").json()] {
        assert_eq!(report["buffers"]["o"], expected);
        assert_eq!(report["findings"], json!([]));
    }
}

#[test]
fn dxc_finds_the_dialect_that_a_shader_needs() {
    let old = simulate(&with_kernel("", "uint2 picked = uint2(t, 1) > 0 ? 7 : 9; o[t] = picked.x;"), "k.hlsl");
    assert_eq!(old["buffers"]["o"], json!([9, 7, 7, 7]));
    assert!(has_note(&old, "is read as HLSL 2018"));

    let narrow = with_kernel("", "uint16_t sum = 65535; sum += uint16_t(t); o[t] = sum;");
    assert_eq!(output(&narrow, "k.hlsl --compiler dxc"), json!([65535, 0, 1, 2]));
}

#[test]
fn half_has_32_bits_under_dxc_and_a_note_under_slangc() {
    let folder = with_kernel("", "half sum = 2048 + 4 * t; sum += 1; o[t] = uint(sum);");
    assert_eq!(output(&folder, "k.hlsl"), json!([2049, 2053, 2057, 2061]));
    assert_eq!(output(&folder, "k.hlsl --hlsl 16bit-types"), json!([2048, 2052, 2056, 2060]));
    assert!(has_note(&simulate(&folder, "k.hlsl --compiler slangc"), "`half` 16 bits (k.hlsl:4)"));
}

#[test]
fn slangc_notes_its_other_differences() {
    let body = "bool2 same = WaveActiveAllEqual(uint2(t, 1));\n#if __HLSL_VERSION\n#endif\no[t] = same.y + (1u << 33);";
    let report = simulate(&with_kernel("", body), "k.hlsl --compiler slangc");
    for text in ["one bool for a whole vector (k.hlsl:4)", "`__HLSL_VERSION` (k.hlsl:5)", "shifted by 32 or more"] {
        assert!(has_note(&report, text), "{report}");
    }
}

#[test]
fn both_compilers_take_plain_hlsl_alike() {
    let body = "unsigned int sum = 0;
        for (uint j = 0; j < 3; ++j) sum += j;
        for (uint j = 0; j < 3; ++j) sum += j;
        min16uint2 small = 10;
        o[t] = sum + small.y + 100 * (uint)WaveActiveBallot(t < 2) + 1000 * (1u << (t + 32));";
    let folder = with_kernel("", body);
    for compiler in COMPILERS {
        assert_eq!(output(&folder, &format!("k.hlsl --compiler {compiler}")), json!([1316, 2316, 4316, 8316]));
    }
}

/// A folder whose `k.json` gives the buffer `data` the words 0, 1, 2 and so on.
fn with_words(shader: &str, count: u32) -> Folder {
    let scenario = r#"{ "shader": "k.hlsl", "buffers": { "data": { "file": "words.bin" }, "o": { "count": 4 } } }"#;
    let folder = Folder::with(&[("k.hlsl", shader), ("k.json", scenario)]);
    folder.write("words.bin", (0..count).flat_map(u32::to_le_bytes).collect::<Vec<u8>>());
    folder
}

#[test]
fn each_layout_packs_alike_under_both_compilers() {
    let shader =
        kernel("struct Item { uint a; uint3 b; uint c; }; StructuredBuffer<Item> data;", "o[t] = data[t].b.x;");
    let folder = with_words(&shader, 40);
    for compiler in COMPILERS {
        let with_layout = |layout: &str| output(&folder, &format!("k.json --compiler {compiler} {layout}"));
        assert_eq!(with_layout(""), json!([4, 12, 20, 28]));
        assert_eq!(with_layout("--layout d3d"), json!([1, 6, 11, 16]));
        assert_eq!(with_layout("--layout scalar"), json!([1, 6, 11, 16]));
    }
    assert_eq!(output(&folder, "k.json --layout relaxed"), json!([1, 9, 17, 25]));
    assert!(folder.run("run k.json --layout relaxed --compiler slangc").refusal().contains("only DXC has it"));
}

#[test]
fn matrices_follow_the_pragma_that_takes_effect() {
    let globals = "#ifdef ROWS\n#pragma pack_matrix(row_major)\n#endif\ncbuffer data { float4x4 m; };";
    let folder = with_words(&kernel(globals, "o[t] = asuint(m[0][t]);"), 16);
    for compiler in COMPILERS {
        let with = |options: &str| output(&folder, &format!("k.json --compiler {compiler} {options}"));
        assert_eq!(with(""), json!([0, 4, 8, 12]));
        assert_eq!(with("-D ROWS"), json!([0, 1, 2, 3]));
        assert_eq!(with("--hlsl row-major"), json!([0, 1, 2, 3]));
    }
}

#[test]
fn buffers_have_the_same_names_under_both_compilers() {
    let header = "struct Pair { uint a; uint b; };
        cbuffer Params : register(b0) { uint scale; uint bias; };
        ConstantBuffer<Pair> pair : register(b1);
        StructuredBuffer<uint> items : register(t0);
        RWStructuredBuffer<uint> sums : register(u0);
        Buffer<uint3> triples : register(t1);
        AppendStructuredBuffer<uint> kept : register(u1);
        uint loose;";
    let body = "sums[t] = items[t] * scale + bias + pair.b + loose + triples[1].x;\nif (t == 2) kept.Append(9);";
    let scenario = r#"{ "shader": "k.hlsl", "buffers": {
        "Params": [2, 10], "pair": { "b": 100 }, "$Globals": { "loose": 1000 }, "items": [1, 2, 3, 4],
        "triples": [0, 0, 0, 10000, 0, 0], "sums": { "count": 4 }, "kept": { "count": 2 }, "kept.counter": [1] } }"#;
    let folder = with_kernel("#include \"buffers.h\"", body);
    folder.write("buffers.h", header);
    folder.write("k.json", scenario);
    for compiler in COMPILERS {
        let report = simulate(&folder, &format!("k.json --compiler {compiler}"));
        assert_eq!(report["buffers"]["sums"], json!([11112, 11114, 11116, 11118]), "{compiler}");
        assert_eq!(report["buffers"]["kept"], json!([0, 9]), "{compiler}");
        assert_eq!(report["buffers"]["kept.counter"], json!([2]), "{compiler}");
    }
}
