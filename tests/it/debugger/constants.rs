//! Constants and the members of blocks, by the names that the source has for them.

use super::*;

/// Checks each expression in lane 0 at the end of the run, in a trace that was saved and read back.
fn check(files: &[(&str, &str)], known: &[(&str, &str)], unknown: &[&str]) {
    let mut saved = Vec::new();
    trace_of(files, &at_wave(4)).write(&mut saved).unwrap();
    let mut session = Session::new(Arc::new(Trace::read(&saved[..], "saved", u64::MAX).unwrap()), Follow::Wave);
    go(&mut session, Forward, Stop::End);
    for (expression, expected) in known {
        assert_eq!(values(&session, expression)[0], *expected, "{expression}");
    }
    for name in unknown {
        assert!(session.evaluate(name).is_err(), "{name} has a value that may be wrong");
    }
}

#[test]
fn wgsl_has_its_constants_and_overrides() {
    let source = "const N = 4 * 4; const HALF: u32 = N / 2; const STEP = 1e-1; const TABLE = array(3u, 5u, 8u);
        override BLOCK: u32 = 2u; override TWICE = BLOCK * 2u;
        @group(0) @binding(0) var<storage, read_write> o: array<f32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            o[t] = f32(N + HALF + TWICE + TABLE[t % 3u]) * STEP;
        }";
    let scenario = r#"{ "shader": "k.wgsl", "constants": { "BLOCK": 7 } }"#;
    let known = [("N", "16"), ("HALF", "8"), ("STEP", "0.1"), ("BLOCK", "7"), ("TWICE", "14"), ("TABLE[t + 2]", "8")];
    check(&[("k.json", scenario), ("k.wgsl", source)], &known, &[]);
}

#[test]
fn glsl_has_its_constants_and_the_members_of_its_blocks() {
    let source = "#version 450
        layout(local_size_x = 4) in;
        layout(constant_id = 0) const int BLOCK = 2;
        const int NEXT = BLOCK + 1;
        const uint N = 1u << 4;
        const uint OCTAL = 010u;
        const uint WRAPPED = (0u - 2u) / 2u;
        layout(push_constant) uniform Push { uint first; float scale; };
        layout(binding = 0) uniform Sizes { uint n; } sizes;
        layout(binding = 1) buffer O { uint o[4]; };
        void main() { o[gl_LocalInvocationIndex] = N + NEXT + OCTAL + WRAPPED % 2u + first + sizes.n; }";
    let scenario = r#"{ "shader": "k.comp", "constants": { "BLOCK": 7 },
        "buffers": { "Push": { "first": 100, "scale": 1.5 }, "sizes": { "n": 30 } } }"#;
    let known = [
        ("BLOCK", "7"),
        ("NEXT", "8"),
        ("N", "16"),
        ("first", "100"),
        ("scale", "1.5"),
        ("sizes.n", "30"),
        ("o[1]", "163"),
    ];
    check(&[("k.json", scenario), ("k.comp", source)], &known, &["OCTAL", "WRAPPED", "n"]);
}

#[test]
fn a_macro_has_a_value_only_if_that_is_certain() {
    let header = "#ifndef SIZES_H\n#define SIZES_H\n#define TILE 8\n#endif\n";
    let source = "#include \"sizes.h\"
        #ifndef ITEMS
        #define ITEMS 4
        #endif
        #ifndef ROUNDS
        #define ROUNDS 3
        #endif
        #define SUM 1 + 2
        #define PRODUCT SUM * 5
        #if TILE > 4
        #define WIDE 1
        #else
        #define WIDE 0
        #endif
        #define AGAIN 1
        #undef AGAIN
        #define AGAIN 2
        static const uint TOTAL = TILE * ITEMS;
        cbuffer Sizes { uint count; };
        RWStructuredBuffer<uint> o;
        [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) { o[t] = TOTAL + ROUNDS + PRODUCT + WIDE + AGAIN + count; }";
    let scenario = r#"{ "shader": "k.hlsl", "defines": { "ITEMS": 6 }, "buffers": { "Sizes": { "count": 9 } } }"#;
    let known = [
        ("TILE", "8"),
        ("ITEMS", "6"),
        ("ROUNDS", "3"),
        ("PRODUCT", "11"),
        ("TOTAL", "48"),
        ("count", "9"),
        ("o[0]", "74"),
    ];
    check(&[("k.json", scenario), ("k.hlsl", source), ("sizes.h", header)], &known, &["WIDE", "AGAIN"]);
}
