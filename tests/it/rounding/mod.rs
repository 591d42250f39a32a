//! Floats are rounded once, and packed as each language says. The expected values come from [`exact`].

mod arithmetic;
mod data;
mod exact;
mod packing;

use fastrand::Rng;
use serde_json::json;

use crate::support::Folder;

/// Runs `s.json`, and returns the unsigned integers in one of its buffers.
fn simulated_buffer(folder: &Folder, name: &str) -> Vec<u64> {
    let report = folder.run("run s.json --engine sim --json").json();
    report["buffers"][name].as_array().unwrap().iter().map(|word| word.as_u64().unwrap()).collect()
}

/// Simulates an expression of GLSL for each case, and compares the integer that it gives with the `expected` one.
///
/// The expression sees the one to three 64-bit inputs of a case as `a`, `b` and `c`. The macros `H`, `F` and `D` read
/// an input as the bits of a half, a float and a double.
#[track_caller]
fn assert_computes<const INPUTS: usize>(
    expression: &str,
    cases: &[[u64; INPUTS]],
    expected: impl Fn([u64; INPUTS]) -> u64,
) {
    let shader = format!(
        "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Inputs {{ uint64_t inputs[]; }};
        layout(binding = 1) buffer Results {{ uint64_t results[]; }};
        #define H(bits) uint16BitsToFloat16(uint16_t(bits))
        #define F(bits) uintBitsToFloat(uint(bits))
        #define D(bits) uint64BitsToDouble(bits)
        #define a inputs[{INPUTS} * i]
        #define b inputs[{INPUTS} * i + 1]
        #define c inputs[{INPUTS} * i + 2]
        void main() {{
            uint i = gl_GlobalInvocationID.x;
            results[i] = uint64_t({expression});
        }}"
    );
    let buffers = json!({ "inputs": cases.concat(), "results": { "count": cases.len() } });
    let scenario = json!({ "shader": "k.comp", "workgroups": cases.len(), "buffers": buffers });
    let folder = Folder::with(&[("k.comp", &shader), ("s.json", &scenario.to_string())]);

    let results = simulated_buffer(&folder, "results");
    assert_eq!(results.len(), cases.len());
    for (case, result) in cases.iter().zip(results) {
        assert_eq!(result, expected(*case), "{expression} of {case:x?}");
    }
}

/// Ties between two f32 values above 2⁵⁴, and their neighbours, which an f64 cannot tell from them.
fn integers_around_ties() -> Vec<u64> {
    let mut random = Rng::with_seed(2);
    let mut integers = Vec::new();
    for _ in 0..100 {
        // An f32 has 24 significant bits, so an odd number of 25 bits is a tie.
        let odd = random.u64(1 << 24..1 << 25) | 1;
        let tie = odd << random.u32(31..=38);
        integers.extend([tie - 1, tie, tie + 1]);
    }
    integers
}
