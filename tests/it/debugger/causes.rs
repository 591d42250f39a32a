//! Findings are put under the findings that they follow from, and under no others.

use lanescope_core::analysis::group_by_cause;

use super::*;

/// Each group as the kinds and lines of its findings, and then the offsets of its wrong outputs in words.
fn groups(file: &str, source: &str, scenario: &str) -> Vec<String> {
    let scenario = format!(r#"{{ "shader": "{file}", {scenario} }}"#);
    let trace = trace_of(&[("k.json", &scenario), (file, source)], &at_wave(4));
    let mut texts = Vec::new();
    for group in group_by_cause(&trace) {
        let findings = group.findings().map(|index| &trace.findings[index]);
        let mut parts: Vec<String> = findings.map(|found| format!("{} {}", found.kind, found.lines[0].line)).collect();
        for output in &group.wrong_outputs {
            parts.push(format!("o[{}]", trace.verdict.mismatches[output.mismatch].offset / 4));
        }
        texts.push(parts.join(", "));
    }
    texts
}

#[test]
fn an_index_that_a_race_gave_is_its_consequence() {
    // Wave 0 runs first, and reads zeros where wave 1 will write 1. Line 7 is out of bounds whatever the order.
    let source = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 8>;
        var<workgroup> counts: array<u32, 8>; var<workgroup> table: array<u32, 2>; var<workgroup> small: array<u32, 7>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) t: u32) {
            counts[t] = 1u;
            let count = counts[(t + 4u) % 8u];
            let entry = table[count - 1u];
            small[t] = count;
            o[t] = select(count, 5u, t >= 2u);
        }";
    let expected = r#""expect": { "o": [1, 1, 5, 5, 5, 5, 5, 6] }"#;
    assert_eq!(groups("k.wgsl", source, expected), ["data-race 4, out-of-bounds 6, o[0], o[1]", "out-of-bounds 7"]);
}

#[test]
fn a_read_that_wins_a_race_finds_nothing_written() {
    let source = "RWStructuredBuffer<uint> o; groupshared uint tile[8]; groupshared uint never[8];
        [numthreads(8, 1, 1)] void main(uint t : SV_GroupIndex) {
            tile[t] = t;
            uint other = tile[(t + 4) % 8];
            o[t] = other;
            o[t + 8] = never[t];
        }";
    let mut found = groups("k.hlsl", source, r#""buffers": { "o": { "count": 16 } }"#);
    found.sort();
    assert_eq!(found, ["data-race 3, uninitialized-read 4", "uninitialized-read 6"]);
}

#[test]
fn a_race_across_a_barrier_that_threads_miss_follows_from_it() {
    let source = "#version 450
        layout(local_size_x = 8) in; layout(binding = 0) buffer O { uint o[8]; }; shared uint tile[8];
        void main() {
            uint t = gl_LocalInvocationIndex;
            tile[t] = t;
            if (t < 4u) barrier();
            o[t] = tile[(t + 4u) % 8u];
        }";
    assert_eq!(groups("k.comp", source, r#""workgroups": 1"#), ["divergent-barrier 6, data-race 5"]);
}
