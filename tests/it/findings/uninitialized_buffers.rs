//! Buffers that a scenario marks as uninitialized.

use serde_json::{Value, json};

use super::shader::{MANY_WORKGROUPS, Shader, THREADS, finding_kinds, wgsl};

const KIND: &str = "uninitialized-read";

fn keys() -> Value {
    json!({ "buffers": { "out": { "count": THREADS, "uninitialized": true } } })
}

fn unset(body: &str) -> Shader {
    wgsl("", body).with_keys(keys())
}

#[test]
fn an_element_must_be_written_before_it_is_used() {
    unset("out[t] += t; // !").fails(KIND).replace("+=", "=").is_clean();
    unset("out[t] = 0u;\nout[t] += t;").is_clean();
    unset("if t < 15u { out[t] = 0u; }\nout[t] += t; // !").fails(KIND);
    unset("let old = out[t];\nout[t] = select(old, t, group == 0u);").is_clean();
}

#[test]
fn an_atomic_that_keeps_the_old_value_uses_it() {
    let atomics = |body| unset(body).replace("array<u32>", "array<atomic<u32>>");
    atomics("atomicAdd(&out[t], 1u); // !").fails(KIND).replace("atomicAdd", "atomicExchange").is_clean();
    atomics("atomicStore(&out[t], 0u);\natomicMax(&out[t], t);").is_clean();
}

#[test]
fn an_earlier_pass_or_the_host_may_write_it() {
    let shader = unset("if CLEARS == 1 { out[t] = 0u; }\nelse if t == 3u { out[t] += 1u; } // !");
    let with_passes = |passes: Value| {
        let mut keys = keys();
        keys["passes"] = passes;
        shader.with_keys(keys)
    };
    with_passes(json!([{ "defines": { "CLEARS": 1 } }, { "defines": { "CLEARS": 0 } }])).is_clean();
    with_passes(json!([{ "defines": { "CLEARS": 0 }, "set": { "out[3]": 5 } }])).is_clean();
    with_passes(json!([{ "defines": { "CLEARS": 0 }, "set": { "out[2]": 5 } }])).fails(KIND);
}

#[test]
fn the_last_of_many_workgroups_is_checked_too() {
    let body = "let at = group * 16u + t;\nif group == 1023u { out[at] += 1u; } else { out[at] = 1u; }";
    let keys = json!({ "buffers": { "out": { "count": THREADS * MANY_WORKGROUPS, "uninitialized": true } } });
    assert_eq!(finding_kinds(&wgsl("", body).workgroups(MANY_WORKGROUPS).with_keys(keys).simulate("")), [KIND]);
}

#[test]
fn it_cannot_have_contents_too_or_be_expected() {
    let refusal = |keys| wgsl("", "out[t] = t;").with_keys(keys).folder().run("run s.json").refusal().to_owned();
    let with_data = refusal(json!({ "buffers": { "out": { "data": [1], "uninitialized": true } } }));
    assert!(with_data.contains("a buffer cannot have both `uninitialized` and `data`"), "{with_data}");
    let expected = refusal(json!({ "expect": { "out": { "count": 1, "uninitialized": true } } }));
    assert!(expected.contains("`uninitialized` goes under `buffers`"), "{expected}");
}
