//! Several declarations of one binding, which are one memory to the checks.

use serde_json::Value;

use super::shader::{MANY_WORKGROUPS, Shader, THREADS, findings, glsl};

/// `words` is written, and `view`, which is the same binding, is only read.
fn two_views(element: &str, read: &str) -> Shader {
    let globals = format!(
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 1) coherent buffer Words {{ uint words[16]; }};
        layout(binding = 1) coherent readonly buffer View {{ {element} view[]; }};"
    );
    glsl(&globals, &format!("words[t] = t; // !\n/* wait */\nresult[t] = uint({read}); // !"))
}

#[test]
fn two_declarations_of_one_binding_are_one_memory() {
    // Each case has the type of the view, a read of what another thread wrote, and a read of what this one wrote.
    for [element, others, own] in [
        ["uvec4", "view[3 - t / 4].y", "view[t / 4][t % 4]"],
        ["uint16_t", "view[31 - 2 * t]", "view[2 * t + 1]"],
        ["uint8_t", "view[63 - 4 * t]", "view[4 * t + 2]"],
    ] {
        let racing = two_views(element, others);
        racing.fails("data-race").replace("/* wait */", "memoryBarrierBuffer(); barrier();").is_clean();
        two_views(element, own).is_clean();
    }
    let wide = two_views("uint64_t", "view[7 - t / 2]");
    let message = wide.fails("data-race").first_finding()["message"].to_string();
    assert!(message.contains("`words[") && message.contains("`view["), "{message}");
}

#[test]
fn atomics_of_two_sizes_on_one_binding_race() {
    let globals = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_atomic_int64 : require
        layout(binding = 1) buffer Words { uint words[4]; };
        layout(binding = 1) buffer Pairs { uint64_t pairs[2]; };";
    let shader = glsl(globals, "if (t == 0) atomicAdd(words[1], 1u); // !\nif (t == 8) atomicAdd(pairs[0], 1ul); // !");
    shader.races_because("different sizes");
    shader.replace("pairs[0], 1ul", "pairs[1], 1ul").is_clean();
}

#[test]
fn a_loop_that_waits_on_a_read_only_view_gives_way() {
    let body = "if (t == 0) { while (view[0] == 0) {} result[0] = 7; }\nif (t == 15) words[0] = 1;";
    let globals = "layout(binding = 1) volatile buffer Words { uint words[4]; };
        layout(binding = 1) volatile readonly buffer View { uint view[4]; };";
    let found = glsl(globals, body).findings_when_7_arrives();
    assert!(matches!(&found[..], [only] if only.kind == "data-race"), "{found:?}");
}

#[test]
fn workgroups_on_many_cores_meet_through_two_views() {
    let globals = "layout(binding = 1) buffer Words { uint words[]; };
        layout(binding = 1) readonly buffer View { uvec4 view[]; };";
    let body = "uint i = group * 16 + t;\nwords[i] = i + 1; // !\nresult[i] = view[i / 4][i % 4]; // !";
    let own = glsl(globals, body);
    let report = own.simulate_on_many_cores();
    assert_eq!(findings(&report), []);
    assert_eq!(report["buffers"]["result"], (1..=THREADS * MANY_WORKGROUPS).collect::<Value>());
    let others = own.replace("view[i / 4]", "view[(group == 900 ? t + 1600 : i) / 4]");
    assert_eq!(findings(&others.simulate_on_many_cores()), [others.marked("data-race", "error")]);
}
