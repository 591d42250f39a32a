//! `--max-iterations` counts the runs of loop bodies in each thread.

use super::shader::{Shader, finding_kinds, findings, glsl, slang, wgsl};

/// The kernel ends with a limit of `iterations`, and thread 0 then stores `final_n`. With one less, it is stopped.
#[track_caller]
fn needs_exactly(shader: &Shader, iterations: u32, final_n: u32) {
    let report = shader.simulate(&format!("--max-iterations {iterations}"));
    assert_eq!(findings(&report), [], "{}", shader.text);
    let stored = report["buffers"].as_object().unwrap().values().next().unwrap();
    assert_eq!(stored[0], final_n, "{}", shader.text);

    let stopped = shader.simulate(&format!("--max-iterations {}", iterations - 1));
    assert_eq!(finding_kinds(&stopped), ["step-limit"], "{}", shader.text);
}

/// A kernel that runs some loops, which count in `n`, and then stores `n`.
fn in_wgsl(loops: &str) -> Shader {
    wgsl("", &format!("var n = 0u;\n{loops}\nout[t] = n;"))
}

fn in_slang_and_glsl(loops: &str) -> [Shader; 2] {
    [
        slang("", &format!("uint n = 0;\n{loops}\noutput[t] = n;")),
        glsl("", &format!("uint n = 0;\n{loops}\nresult[t] = n;")),
    ]
}

#[test]
fn every_form_of_loop_may_run_exactly_to_the_limit() {
    for form in [
        "for (var i = 0u; i < 10u; i++) { n++; }",
        "while n < 10u { n++; }",
        "while n < 10u && t < 99u { n++; if n > 2u { continue; } }",
        "loop { if n == 10u { break; } n++; }",
        "loop { n++; if n == 10u { break; } }",
        "loop { n++; continuing { break if n == 10u; } }",
        "for (var i = 0u; i < 99u; i++) { n++; if n == 10u { break; } }",
    ] {
        needs_exactly(&in_wgsl(form), 10, 10);
    }
    for form in [
        "for (uint i = 0; i < 10; i++) n++;",
        "while (n < 10) n++;",
        "uint i = 0; while (i++ < 10) n++;",
        "do { n++; } while (n < 10);",
        "do { n++; if (n > 2) continue; } while (n < 10);",
        "while (true) { if (n == 10) break; n++; }",
        "while (true) { n++; if (n == 10) break; }",
        "for (uint i = 0; i < 99; i++) { n++; if (n == 10) break; }",
    ] {
        for shader in in_slang_and_glsl(form) {
            needs_exactly(&shader, 10, 10);
        }
    }
}

#[test]
fn nested_and_successive_loops_count_together() {
    let nested = "for (var i = 0u; i < 3u; i++) { for (var j = 0u; j < 4u; j++) { n++; } }";
    needs_exactly(&in_wgsl(nested), 3 + 3 * 4, 12);
    needs_exactly(&in_wgsl(&format!("{nested} while n < 14u {{ n++; }}")), 3 + 3 * 4 + 2, 14);
    for shader in in_slang_and_glsl("do { for (uint j = 0; j < 4; j++) n++; } while (n < 12);") {
        needs_exactly(&shader, 3 + 3 * 4, 12);
    }
}

#[test]
fn lanes_that_take_turns_each_have_the_whole_limit() {
    let apart = "if t % 2u == 0u { while n < 9u { n++; } } else { while n < 10u { n++; } }";
    needs_exactly(&in_wgsl(&format!("while n < 2u {{ n++; }} {apart}")), 10, 9);
}
