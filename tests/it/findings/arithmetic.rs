//! Arithmetic outside its domain, by the rules of each language.

use serde_json::json;

use super::shader::{Shader, glsl, hlsl, slang, wgsl};

const KIND: &str = "undefined-arithmetic";

fn glsl_stores(expression: &str) -> Shader {
    glsl("", &format!("int s = int(t) - 3; float x = float(s);\nresult[t] = uint({expression}); // !"))
}

fn hlsl_stores(expression: &str) -> Shader {
    hlsl("", &format!("int s = int(t) - 3; float x = float(s);\noutput[t] = uint({expression}); // !"))
}

fn wgsl_stores(expression: &str) -> Shader {
    wgsl("", &format!("let s = i32(t) - 3; let x = f32(s);\nout[t] = u32({expression}); // !"))
}

#[test]
fn glsl_leaves_all_these_undefined() {
    for (faulty, fixed) in [
        ("7u / t", "7u / max(t, 1u)"),
        ("7u % t", "7u % (t + 1u)"),
        ("7 / s", "7 / (s + 4)"),
        ("(-2147483647 - 1) / (int(t) - 16)", "(-2147483647 - 1) / (int(t) - 17)"),
        ("s % 4", "(s + 4) % 4"),
        ("pow(x - 0.5, 2.0)", "pow(abs(x - 0.5), 2.0)"),
        ("pow(float(t), float(t) / 8.0)", "pow(float(t) + 1.0, float(t) / 8.0)"),
        ("x", "max(x, 0.0)"),
        ("int(x * 1e9)", "int(x * 1e8)"),
        ("bitfieldExtract(t, int(t) + 16, 4)", "bitfieldExtract(t, int(t) + 13, 4)"),
        ("bitfieldInsert(t, 1u, 20, int(t))", "bitfieldInsert(t, 1u, 17, int(t))"),
        ("(uvec4(1, 2, 3, 4) * t)[t]", "(uvec4(1, 2, 3, 4) * t)[t & 3u]"),
        ("clamp(t, 4u, t)", "clamp(t, 0u, t)"),
        ("clamp(x, 9.0, 1.0)", "clamp(x, 1.0, 9.0)"),
        ("9.0 * smoothstep(9.0, 1.0, x)", "9.0 * smoothstep(1.0, 9.0, x)"),
    ] {
        glsl_stores(faulty).fails(KIND);
        glsl_stores(fixed).is_clean();
    }
}

#[test]
fn wgsl_defines_division_conversions_and_bit_fields() {
    for defined in [
        "7u / t",
        "7 / s + s % 4",
        "x",
        "i32(x * 1e9)",
        "extractBits(t, t + 16u, 4u)",
        "clamp(t, 4u, t)",
        "9.0 * smoothstep(x + 1.0, x, 2.0)",
    ] {
        wgsl_stores(defined).is_clean();
    }
    wgsl_stores("pow(x - 0.5, 2.0)").fails(KIND);
    wgsl_stores("9.0 * smoothstep(x, 2.0, 1.0)").fails(KIND);
    wgsl_stores("clamp(5.0, x, 1.0)").warns(KIND);
}

#[test]
fn what_direct3d_defines_is_at_most_a_warning_in_hlsl() {
    hlsl_stores("7u / t").warns(KIND);
    hlsl_stores("x").warns(KIND);
    hlsl_stores("pow(x - 0.5, float(t & 2))").warns(KIND);
    for compiler in ["dxc", "slangc"] {
        let shift = hlsl_stores("1u << (t + 20)").with_keys(json!({ "compiler": compiler }));
        shift.warns("oversized-shift").replace("(t + 20)", "((t + 20) & 31)").is_clean();
    }
    hlsl_stores("s % 4 + 9.0 * smoothstep(9.0, 1.0, x) + 4").is_clean();
    hlsl_stores("7 / s").fails(KIND);
}

#[test]
fn a_result_that_is_not_used_is_no_finding() {
    slang("", "uint ratio = 7 / t;\noutput[t] = t > 0 ? ratio : 0;").is_clean();
    slang("", "uint ratio = 7 / t; // !\noutput[t] = t < 9 ? ratio : 0; // !").fails(KIND);
    hlsl("", "uint bit = 1u << (t + 20);\noutput[t] = t < 12 ? bit : 0;").is_clean();
}

#[test]
fn a_branch_counts_only_if_it_changes_the_result() {
    let limited = glsl(
        "",
        "uint ratio = 70u / t; // !\nif (ratio > 9u) { ratio = 9u; }\nif (t > 0u) { result[t] = ratio; } // !",
    );
    limited.is_clean().replace("t > 0u", "t < 9u").fails(KIND);
    glsl("", "uint ratio = 70u / t; // !\nif (ratio > 9u) { result[t] = 1u; } // !").fails(KIND);
}

#[test]
fn the_finding_shows_the_operands() {
    let finding = glsl_stores("pow(x - 0.5, 2.0)").first_finding();
    assert_eq!(finding["witnesses"][0]["label"], "lane 0 of wave 0 computes `pow(-3.5, 2.0)`");
}
