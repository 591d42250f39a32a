//! Several declarations of one binding, which are one memory to the checks.

use serde_json::Value;

use super::memory_model::{first_finding, on_many_cores, races_because, run_forward};
use super::{Shader, gists, glsl};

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
    for (element, others, own) in [
        ("uvec4", "view[3 - t / 4].y", "view[t / 4][t % 4]"),
        ("uint16_t", "view[31 - 2 * t]", "view[2 * t + 1]"),
        ("uint8_t", "view[63 - 4 * t]", "view[4 * t + 2]"),
    ] {
        let racing = two_views(element, others);
        racing.fails("data-race").replace("/* wait */", "memoryBarrierBuffer(); barrier();").is_clean();
        two_views(element, own).is_clean();
    }
    let wide = two_views("uint64_t", "view[7 - t / 2]");
    let message = first_finding(wide.fails("data-race"))["message"].to_string();
    assert!(message.contains("`words[") && message.contains("`view["), "{message}");
}

#[test]
fn atomics_of_two_sizes_on_one_binding_race() {
    let globals = "#extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_EXT_shader_atomic_int64 : require
        layout(binding = 1) buffer Words { uint words[4]; };
        layout(binding = 1) buffer Pairs { uint64_t pairs[2]; };";
    let shader = glsl(globals, "if (t == 0) atomicAdd(words[1], 1u); // !\nif (t == 8) atomicAdd(pairs[0], 1ul); // !");
    races_because(&shader, "different sizes");
    shader.replace("pairs[0], 1ul", "pairs[1], 1ul").is_clean();
}

#[test]
fn a_loop_that_waits_on_a_read_only_view_gives_way() {
    let body = "if (t == 0) { while (view[0] == 0) {} result[0] = 7; }\nif (t == 15) words[0] = 1;";
    let globals = "layout(binding = 1) volatile buffer Words { uint words[4]; };
        layout(binding = 1) volatile readonly buffer View { uint view[4]; };";
    let kinds: Vec<String> = gists(&run_forward(&glsl(globals, body))).into_iter().map(|gist| gist.0).collect();
    assert_eq!(kinds, ["data-race"]);
}

#[test]
fn workgroups_on_many_cores_meet_through_two_views() {
    let globals = "layout(binding = 1) buffer Words { uint words[]; };
        layout(binding = 1) readonly buffer View { uvec4 view[]; };";
    let body = "uint i = group * 16 + t;\nwords[i] = i + 1; // !\nresult[i] = view[i / 4][i % 4]; // !";
    let own = glsl(globals, body);
    let report = on_many_cores(&own);
    assert_eq!(gists(&report), []);
    assert_eq!(report["buffers"]["result"], (1..=16 * 1024).collect::<Value>());
    let others = own.replace("view[i / 4]", "view[(group == 900 ? t + 1600 : i) / 4]");
    assert_eq!(gists(&on_many_cores(&others)), [others.marked("data-race", "error")]);
}
