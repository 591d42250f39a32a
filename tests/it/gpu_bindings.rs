//! One binding is one buffer, however many declarations it has.

use serde_json::{Value, json};

use crate::engines::{BOTH, GPU};
use crate::support::Folder;

/// It reads one buffer as words and as vectors, and has a third view that is never used. ggml reads its weights so.
const VIEWS: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Floats { float floats[]; };
layout(binding = 0) readonly buffer Words { uint words[]; };
layout(binding = 0) readonly buffer Pairs { uvec2 pairs[]; };
layout(binding = 1) buffer O { uint o[]; };
void main() { uint t = gl_LocalInvocationIndex; o[t] = pairs[t / 2].y * 100 + words[t]; }";

/// A folder with a shader, and with a scenario `s.json` that gives it these buffers.
fn with_buffers(file: &str, shader: &str, buffers: Value) -> Folder {
    Folder::with(&[(file, shader), ("s.json", &json!({ "shader": file, "buffers": buffers }).to_string())])
}

#[test]
fn any_name_gives_the_buffer_in_its_own_type() {
    let as_floats = [1, 2, 3, 4].map(f32::from_bits);
    let ways = [
        json!({ "words": [1, 2, 3, 4] }),
        json!({ "pairs": [[1, 2], [3, 4]] }),
        json!({ "Pairs": [[1, 2], [3, 4]] }),
        json!({ "0:0": [1, 2, 3, 4] }),
        json!({ "floats": as_floats }),
        json!({ "words": [1, 2, 3, 4], "pairs": [[1, 2], [3, 4]] }),
        json!({ "words": { "count": 4 }, "pairs": [[1, 2], [3, 4]] }),
    ];
    for buffers in ways {
        for machine in BOTH {
            let report = machine.run(&with_buffers("k.comp", VIEWS, buffers.clone()), "run s.json --json").json();
            assert_eq!(report["buffers"]["o"], json!([201, 202, 403, 404]), "{buffers} on {machine:?}");
            assert_eq!(report["buffers"]["words"], json!([1, 2, 3, 4]), "{buffers} on {machine:?}");
            assert_eq!(report["buffers"]["pairs"], json!([1, 2, 3, 4]), "{buffers} on {machine:?}");
        }
    }
}

#[test]
fn two_different_contents_are_refused() {
    let folder = with_buffers("k.comp", VIEWS, json!({ "words": [1, 2, 3, 4], "pairs": [[5, 6], [7, 8]] }));
    let output = folder.run("run s.json --engine sim");
    assert!(output.refusal().contains("`words` and `pairs` are declared at one binding"), "{}", output.stderr);
}

#[test]
fn a_write_through_one_view_is_read_and_expected_through_another() {
    let shader = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 3) buffer Words { uint words[]; };
        layout(binding = 3) buffer Floats { float floats[]; };
        void main() { words[0] = 1u; floats[0] = 1.0; words[1] = words[0] + 0x800000u; }";
    let scenario =
        json!({ "shader": "k.comp", "buffers": { "words": { "count": 2 } }, "expect": { "floats": [1, 2] } });
    let folder = Folder::with(&[("k.comp", shader), ("s.json", &scenario.to_string())]);
    for machine in BOTH {
        machine.passes(&folder, "s.json");
    }
}

#[test]
fn registers_of_two_classes_stay_two_buffers_and_vulkan_bindings_do_not() {
    let main = "[numthreads(1, 1, 1)] void main() { written[1] = next(read[0]); }";
    let next = "uint next(uint read) { return read + 1; }";
    let registers = format!(
        "{next} StructuredBuffer<uint> read : register(t0); RWStructuredBuffer<uint> written : register(u0); {main}"
    );
    let bindings = format!(
        "{next} [[vk::binding(0)]] StructuredBuffer<uint> read : register(t0); [[vk::binding(0)]] RWStructuredBuffer<uint> written; {main}"
    );
    for (shader, written) in [(registers, [0, 8]), (bindings, [7, 8])] {
        let folder = with_buffers("k.hlsl", &shader, json!({ "read": [7, 0], "written": { "count": 2 } }));
        for machine in BOTH {
            assert_eq!(machine.run(&folder, "run s.json --json").json()["buffers"]["written"], json!(written));
        }
    }
}

#[test]
fn an_unused_buffer_without_a_binding_is_no_view_of_another() {
    let shader = "#version 450
        layout(local_size_x = 1) in;
        buffer Spare { uint spare[]; };
        buffer O { uint o[1]; };
        void main() { o[0] += 1u; }";
    let report = with_buffers("k.comp", shader, json!({ "spare": [50] })).run("run s.json --engine sim --json").json();
    assert!(report["notes"].to_string().contains("`spare` is given, but no pass uses it"), "{report}");
}

#[test]
fn passes_that_use_different_views_share_the_buffer() {
    let shader = "#version 450
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Words { uint words[]; };
        layout(binding = 0) buffer Pairs { uvec2 pairs[]; };
        void main() {
        #if SECOND
            pairs[0].y += pairs[0].x;
        #else
            words[0] += 10u;
        #endif
        }";
    let passes = json!([{ "defines": { "SECOND": 0 } }, { "defines": { "SECOND": 1 } }]);
    let scenarios = [
        json!({ "buffers": { "words": [1, 2] }, "expect": { "words": [11, 13] } }),
        json!({ "buffers": { "words": [1, 2] }, "expect": { "pairs": [[11, 13]] } }),
        json!({ "buffers": { "pairs": [[1, 2]] }, "expect": { "words": [11, 13] } }),
    ];
    for mut scenario in scenarios {
        scenario["shader"] = "k.comp".into();
        scenario["passes"] = passes.clone();
        let folder = Folder::with(&[("k.comp", shader), ("s.json", &scenario.to_string())]);
        for machine in BOTH {
            machine.passes(&folder, "s.json");
        }
        let report = folder.run("run last.lanes --json").json();
        assert_eq!(report["buffers"], json!({ "words": [11, 13], "pairs": [11, 13] }));
    }
}

#[test]
fn a_shared_binding_is_as_long_as_any_of_its_views_needs() {
    let report = with_buffers("k.comp", VIEWS, json!({})).run("run s.json --engine sim --json").json();
    assert_eq!(report["buffers"]["words"], json!([1, 2, 3, 4, 5, 6, 7, 8]));
    let folder = with_buffers("k.comp", VIEWS, json!({ "words": [5, 6], "pairs": { "count": 2 } }));
    assert_eq!(folder.run("run s.json --engine sim --json").json()["buffers"]["words"], json!([5, 6, 0, 0]));
}

#[test]
fn blocks_without_a_binding_stay_apart() {
    let shader = "struct Pushed { uint base; }; [[vk::push_constant]] Pushed pushed; RWStructuredBuffer<uint> o;
        [numthreads(1, 1, 1)] void main(uniform uint added) { o[0] = pushed.base + added; }";
    let folder = with_buffers("k.slang", shader, json!({ "pushed": [300] }));
    for machine in BOTH {
        // A uniform that is not given holds the number of threads, so `added` is 1.
        assert_eq!(machine.run(&folder, "run s.json --json").json()["buffers"]["o"], json!([301]));
    }
}

#[test]
fn registers_in_a_header_stay_apart() {
    let header = "StructuredBuffer<uint> read : register(t0); RWStructuredBuffer<uint> written : register(u0);";
    let shader = "#include \"buffers.h\"\n[numthreads(1, 1, 1)] void main() { written[1] = read[0] + 1; }";
    let buffers = json!({ "read": [7, 0], "written": { "count": 2 } });
    let folder = with_buffers("k.hlsl", shader, buffers);
    folder.write("buffers.h", header);
    assert_eq!(GPU.record(&folder, "s.json").report["buffers"]["written"], json!([0, 8]));
}
