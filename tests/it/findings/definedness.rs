//! Results that are defined although an operand is not, each beside one that really depends on the operand.

use serde_json::{Value, json};

use super::shader::{Shader, THREADS, WGSL_TILE, finding_kinds, glsl, hlsl, slang, wgsl};

/// In each language, a kernel that stores an expression: WGSL, Slang and GLSL.
/// `next` is undefined in the last lane of a wave of 8, and only there.
fn in_each_language(expression: &str) -> [Shader; 3] {
    let in_wgsl = format!(
        "let last = lane == 7u;
        let next = subgroupShuffleDown(t, 1u); // !
        out[t] = u32({expression}); // !"
    );
    let in_slang = format!(
        "bool last = lane == 7;
        uint next = WaveReadLaneAt(t, lane + 1); // !
        output[t] = uint({expression}); // !"
    );
    let in_glsl = format!(
        "bool last = lane == 7;
        uint next = subgroupShuffleDown(t, 1); // !
        result[t] = uint({expression}); // !"
    );
    [
        wgsl("fn twice(x: u32) -> u32 { var y = x; if x > 99u { return 0u; } y += x; return y; }", &in_wgsl),
        slang("uint twice(uint x) { uint y = x; if (x > 99) return 0; y += x; return y; }", &in_slang),
        glsl(
            "#extension GL_KHR_shader_subgroup_shuffle_relative : require
            uint twice(uint x) { uint y = x; if (x > 99) return 0; y += x; return y; }",
            &in_glsl,
        ),
    ]
}

/// At wave 8 there is no finding, and each thread stores what `expected` gives for it.
#[track_caller]
fn gives(shader: &Shader, expected: impl Fn(u32) -> u32) {
    let report = shader.simulate("");
    assert_eq!(report["findings"], json!([]), "{}", shader.text);
    let stored = ["out", "output", "result"].into_iter().find_map(|name| report["buffers"].get(name));
    assert_eq!(stored, Some(&(0..THREADS).map(expected).collect::<Value>()), "{}", shader.text);
}

#[test]
fn a_later_operand_settles_a_short_circuit() {
    let settles = |expression: &str, expected: fn(u32) -> bool| {
        for shader in in_each_language(expression) {
            gives(&shader, |t| expected(t).into());
        }
    };
    settles("next == t + 1u || lane == 7u", |_| true);
    settles("next > 3u && lane + 1u < 8u", |t| t >= 3 && t % 8 != 7);
    settles("next == 2u || t + 1u == 5u || last", |t| t == 1 || t == 4 || t % 8 == 7);
    settles("(next > 3u && t + 1u > 2u) || last", |t| t >= 3);
    settles("next == 2u || (next == 3u || lane + 1u == 8u)", |t| t == 1 || t == 2 || t % 8 == 7);
    settles("next == 2u || twice(lane) == 14u", |t| t == 1 || t % 8 == 7);
}

#[test]
fn a_short_circuit_that_depends_on_the_undefined_operand_is_reported() {
    // The last lane really holds its own `t`, so these take each side of the branch.
    for expression in
        ["next == t || lane + 1u == 3u", "next == 99u || lane + 1u == 3u", "next == t && twice(lane) > 2u"]
    {
        for shader in in_each_language(expression) {
            shader.fails("undefined-lane-read");
        }
    }
}

#[test]
fn a_settled_short_circuit_may_read_memory_and_decide_a_branch() {
    let body = "tile[t] = u32(lane == 7u);
        let next = subgroupShuffleDown(t, 1u); // !
        if next == 2u || tile[t] == 1u { out[t] = 5u; } // !";
    let shader = wgsl(WGSL_TILE, body);
    gives(&shader, |t| if t == 1 || t % 8 == 7 { 5 } else { 0 });
    shader.replace("lane == 7u", "lane == 6u").fails("undefined-lane-read");
    // Whether the read is out of bounds depends on the undefined value.
    let guarded = shader.replace("next == 2u || tile[t] == 1u", "next < 99u || tile[t + 99u] == 0u");
    guarded.fails("undefined-lane-read");
}

#[test]
fn a_short_circuit_with_an_effect_is_still_a_branch() {
    let globals = "@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;";
    let body = "let next = subgroupShuffleDown(t, 1u); // !
        let either = next == 2u || atomicAdd(&count, 1u) < 99u; // !";
    wgsl(globals, body).fails("undefined-lane-read");
}

#[test]
fn trying_the_other_side_leaves_no_steps() {
    let [settled, ..] = in_each_language("next == t || twice(lane) == 14u");
    let defined = settled.replace("subgroupShuffleDown(t, 1u)", "subgroupShuffle(t, min(lane + 1u, 7u))");
    let steps = |shader: &Shader| shader.simulate("")["step_count"].as_u64().unwrap();
    gives(&settled, |t| (t % 8 == 7).into());
    assert!(steps(&settled) > 0);
    assert_eq!(steps(&settled), steps(&defined));
}

#[test]
fn steps_show_a_value_as_undefined_unless_all_of_it_is_settled() {
    let body = "let next = subgroupShuffleDown(t, 1u);
        var settled = next == 99u || lane + 1u > 0u;
        var open = next == 99u || lane + 1u == 0u;
        var partly = (next << 8u) | t;
        var low = partly & 255u;";
    let table = wgsl("", body).folder().run("steps s.json --engine sim --wave-size 8").stdout;
    let undefined_lanes = |name: &str| {
        let row = table.lines().find(|row| row.split_whitespace().any(|word| word == name)).expect(&table);
        row.matches('?').count()
    };
    assert_eq!(undefined_lanes("settled"), 0, "{table}");
    assert_eq!(undefined_lanes("open"), 1, "{table}");
    assert_eq!(undefined_lanes("partly"), 1, "{table}");
    assert_eq!(undefined_lanes("low"), 0, "{table}");
}

#[test]
fn a_select_whose_sides_agree_is_defined() {
    let [in_wgsl, in_slang, in_glsl] = in_each_language("CHOICE");
    for (shader, choice) in [
        (&in_wgsl, "select(lane, 7u, next > 3u)"),
        (&in_slang, "select(next > 3, 7u, lane)"),
        (&in_slang, "next > 3 ? 7 : lane"),
        (&in_glsl, "next > 3 ? 7 : lane"),
        (&in_glsl, "next > 3 ? t - t + 7 : lane + 0"),
    ] {
        gives(&shader.replace("CHOICE", choice), |t| if t >= 3 { 7 } else { t });
        shader.replace("CHOICE", &choice.replace('7', "6")).fails("undefined-lane-read");
    }
}

#[test]
fn bits_that_do_not_depend_on_an_undefined_operand_are_defined() {
    // `settled` gives what is expected, and `dependent` is like it, but lets some of `next` through.
    let check = |settled: &str, dependent: &str, expected: fn(u32) -> u32| {
        let [in_wgsl, _, in_glsl] = in_each_language("BITS");
        for shader in [in_wgsl, in_glsl] {
            gives(&shader.replace("BITS", settled), expected);
            shader.replace("BITS", dependent).fails("undefined-lane-read");
        }
    };
    check("((next << 8u) | t) & 255u", "((next << 7u) | t) & 255u", |t| t);
    check("((next & 15u) | (t << 4u)) >> 4u", "((next & 31u) | (t << 5u)) >> 4u", |t| t);
    check("((next << 4u) + t * 3u) & 15u", "((next & 15u) + 1u) >> 4u", |t| t * 3 % 16);
    check("(~(next | 255u) ^ t) & 255u", "(~(next | 127u) ^ t) & 255u", |t| t);
    check("(next | 1u) != 0u", "(next | 1u) != 1u", |_| 1);
    check("(next << 16u) << 16u", "(next << 16u) << 15u", |_| 0);
}

#[test]
fn an_undefined_vote_is_one_bit_of_a_ballot() {
    let [shader, ..] = in_each_language("subgroupBallot(next > 3u).x & 127u");
    gives(&shader, |t| if t < 8 { 0b111_1000 } else { 127 });
    shader.replace("127u", "128u").fails("undefined-lane-read");
}

#[test]
fn a_bit_field_that_was_written_is_defined() {
    for base in ["uint", "int", "uint16_t", "uint64_t"] {
        let first_bits = if base == "uint64_t" { 30 } else { 3 };
        let globals = format!(
            "struct Bits {{ {base} before : {first_bits}; {base} written : 6; {base} after : 4; }};
            groupshared Bits tile[16];"
        );
        for body in [
            "Bits own; own.written = TYPE(t); output[t] = uint(own.written);",
            "tile[15 - t].written = TYPE(15 - t); GroupMemoryBarrierWithGroupSync(); output[t] = uint(tile[t].written);",
        ] {
            let shader = hlsl(&globals, &body.replace("TYPE", base));
            gives(&shader, |t| t);
            for unwritten in [".before)", ".after)"] {
                let report = shader.replace(".written)", unwritten).simulate("");
                assert_eq!(finding_kinds(&report), ["uninitialized-read"], "{}", shader.text);
            }
        }
    }
}

#[test]
fn inserted_bits_are_defined_also_after_a_shuffle() {
    let body = "uint word;
        word = subgroupShuffleXor(bitfieldInsert(word, t, 8, 4), 1); // !
        result[t] = bitfieldExtract(word, 8, 4); // !";
    let shader = glsl("#extension GL_KHR_shader_subgroup_shuffle : require", body);
    gives(&shader, |t| t ^ 1);
    shader.replace("(word, 8, 4)", "(word, 8, 5)").fails("uninitialized-read");
    shader.replace("subgroupShuffleXor(", "max(").fails("uninitialized-read");
}

#[test]
fn a_compare_exchange_that_fails_stores_nothing_undefined() {
    let body = "uint unset;\natomicCompSwap(result[t], 5u, unset); // !";
    glsl("", body).is_clean().replace("5u", "0u").fails("uninitialized-read");
    let body = "uint unset; tile[t] = 0;\natomicCompSwap(tile[t], 5u, unset); // !\nresult[t] = tile[t]; // !";
    glsl("shared uint tile[16];", body).is_clean().replace("5u", "0u").fails("uninitialized-read");
}
