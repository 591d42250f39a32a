//! Modules without source, which are shown as listings.

use lanescope_core::analysis::{Input, origins};
use lanescope_core::trace::StepLane;
use lanescope_core::values::lanes::Lane;
use serde_json::json;

use super::*;
use crate::engines::{BOTH, GPU, SIMULATOR, assert_simulator_agrees, shown_source, tool};
use crate::wave_model::line_of;

const SHADER: &str = "#version 450
#extension GL_KHR_shader_subgroup_arithmetic : enable
layout(local_size_x = 4) in;
layout(constant_id = 3) const uint BIAS = 1;
struct Pair { uint key; uint value; };
layout(binding = 1) readonly buffer Pairs { Pair pairs[]; };
layout(set = 1, binding = 0) buffer Sums { uint sums[]; };
layout(push_constant) uniform Params { uint unused; uint rounds; };
shared uint tile[4];
void main() {
    uint t = gl_LocalInvocationIndex;
    tile[t] = pairs[t].value + BIAS;
    barrier();
    uint a = tile[3 - t];
    uint b = 1;
    for (uint i = 0; i < rounds; i++) { uint old = a; a = b; b = old; }
    sums[t] = subgroupInclusiveAdd(a) * b;
}";

/// A folder in which `k.spv` is a shader, optimized and without names, and `s.json` runs it.
fn stripped(shader: &str, mut scenario: serde_json::Value) -> Folder {
    scenario["shader"] = "k.spv".into();
    let folder = Folder::with(&[("k.comp", shader), ("s.json", &scenario.to_string())]);
    tool(&folder, "glslangValidator -V --target-env vulkan1.1 k.comp -o k.spv");
    tool(&folder, "spirv-opt -O --strip-debug k.spv -o k.spv");
    folder
}

/// After two swaps `a` is 45, 35, 25 and 15 again, and `b` is 1.
fn scenario_with(pairs: &str, sums: &str, bias: &str) -> serde_json::Value {
    let items = [10, 20, 30, 40].map(|value| json!({ "field0": 0, "field1": value }));
    json!({
        "constants": { bias: 5, "9": 1 },
        "buffers": { pairs: items, "push_constants": { "field1": 2 }, sums: { "count": 4 } },
        "expect": { sums: [45, 80, 105, 120] },
    })
}

fn old_scenario() -> serde_json::Value {
    scenario_with("0:1", "1:0", "3")
}

#[test]
fn each_value_of_a_stripped_module_is_a_step_on_its_line() {
    let folder = stripped(SHADER, old_scenario());
    for machine in BOTH {
        let steps = machine.passes(&folder, "s.json");
        assert_simulator_agrees(&folder, "s.json");
        let listing = shown_source(&folder);
        for (text, name, values) in [
            ("var<builtin> local_invocation_index: u32;", "local_invocation_index", [0, 1, 2, 3]),
            ("let n1 = buffer1[local_invocation_index].field1;", "n1", [10, 20, 30, 40]),
            ("let n2 = n1 + constant3;", "n2", [15, 25, 35, 45]),
            ("shared0[local_invocation_index] = n2;", "shared0", [15, 25, 35, 45]),
            ("let i3 = 3u - local_invocation_index;", "i3", [3, 2, 1, 0]),
            ("let n4 = shared0[i3];", "n4", [45, 35, 25, 15]),
            ("buffer1_0[local_invocation_index] =", "buffer1_0", [45, 80, 105, 120]),
        ] {
            let line = line_of(&listing, text);
            let step = steps.iter().find(|step| step["line"] == line && step["name"] == name).expect(text);
            assert_eq!(step["values"].as_array().unwrap()[..4], values, "{text}");
        }
        for text in ["@id(3) override constant3: u32 = 1u;", "@group(1) @binding(0) var<storage, read_write> buffer1_0"]
        {
            assert!(listing.contains(text), "{listing}");
        }
    }
}

#[test]
fn scenarios_may_use_the_names_of_the_module_or_those_of_the_listing() {
    SIMULATOR.passes(&stripped(SHADER, scenario_with("buffer1", "buffer1_0", "constant3")), "s.json");

    let bare = SIMULATOR.run(&stripped(SHADER, json!({})), "run k.spv --json").json();
    assert!(bare["buffers"]["1:0"].is_array(), "{bare}");

    // Here `buffer1` is the scenario's own name for the sums, so the pairs are made up.
    let scenario = json!({ "buffers": { "buffer1": { "count": 4 } }, "passes": [{ "bind": { "1:0": "buffer1" } }] });
    let report = SIMULATOR.run(&stripped(SHADER, scenario), "run s.json --json").json();
    assert!(report["notes"].to_string().contains("`0:1` was not given"), "{report}");
}

#[test]
fn watches_and_origins_use_the_names_of_the_listing() {
    let folder = stripped(SHADER, old_scenario());
    let trace = Arc::new(simulate_file(&FilePath::Disk(folder.path("s.json")), &Files::default(), &at_wave(4)));
    let line = line_of(&trace.main_file().text, "subgroupInclusiveAdd(");
    let session = at_line(&trace, line);
    assert_eq!(values(&session, "n4 + shared0[i3] - buffer1[i3].field1"), ["50", "40", "30", "20"]);
    assert_eq!(
        values(&session, "constant3 * push_constants.field1 + local_invocation_index"),
        ["10", "11", "12", "13"]
    );

    let store = trace.all_steps().rfind(|step| step.name() == "buffer1_0").unwrap();
    let given = origins(&trace, StepLane { step: store.index, lane: Lane(1) }).given;
    let mut offsets: Vec<u32> = given.iter().map(|at| at.offset).collect();
    offsets.sort_unstable();
    assert_eq!(offsets, [20, 28], "lane 1 sums the values of the last two pairs");

    let sum = trace.all_steps().find(|step| step.name() == "n2").unwrap();
    let inputs = origins(&trace, StepLane { step: sum.index, lane: Lane(1) }).direct;
    let [Input::Value { spot, .. }] = inputs[..] else { panic!("{inputs:?}") };
    assert_eq!(trace.step(spot.step).name(), "n1");
}

#[test]
fn a_finding_names_the_lines_of_the_listing() {
    let folder = stripped(&SHADER.replace("barrier();", ""), old_scenario());
    for machine in BOTH {
        let finding = &machine.record(&folder, "s.json").report["findings"][0];
        let listing = shown_source(&folder);
        assert_eq!(finding["lines"], json!([line_of(&listing, "] = n2;"), line_of(&listing, "= shared0[i3];")]));
        assert!(finding["headline"].as_str().unwrap().contains("`shared0["), "{finding}");
    }
}

#[test]
fn a_name_for_a_phi_does_not_turn_a_choice_into_a_finding() {
    let shader = "#version 450
        #extension GL_KHR_shader_subgroup_shuffle_relative : enable
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Heads { uint heads[]; };
        void main() {
            uint t = gl_LocalInvocationIndex;
            uint own = heads[t];
            heads[t] = uint(subgroupShuffleUp(own, 1) != own || gl_SubgroupInvocationID % 4 == 0);
        }";
    let folder = stripped(shader, json!({ "buffers": { "0:0": [7, 7, 8, 8] }, "expect": { "0:0": [1, 0, 1, 0] } }));
    tool(&folder, "glslangValidator -V --target-env vulkan1.1 -g0 k.comp -o k.spv");
    SIMULATOR.passes(&folder, "s.json");
    assert!(shown_source(&folder).contains("    if "), "the compiler must have made a branch");
}

const STATEMENTS: &str = "
fn main() {
    var total = 0;
    var i = 0;
    while i < 9 {
        if i == 2 { continue; }
        switch i {
            case 0, 1: {
                var param = total;
                var param_2 = 1;
                bump(&param, param_2);
                total = param;
                fallthrough;
            }
            case 3: {
                total = total * 2;
            }
            default: {
                if total > 20 {
                    return;
                } else {
                    total = total + 1;
                }
            }
        }
        if total == 13 { break; }
        continuing {
            i = i + 1;
        }
    }
    loop {
        total = total - 4;
        break unless total > 0;
    }
    items[local_invocation_index] = total;
}

fn bump(total: ptr<function, i32>, by: i32) {
    *total = *total + by;
}
";

#[test]
fn control_flow_is_written_as_statements() {
    let shader = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Items { int items[]; };
        void bump(inout int total, int by) { total += by; }
        void main() {
            int total = 0;
            for (int i = 0; i < 9; i++) {
                if (i == 2) continue;
                switch (i) {
                    case 0: case 1: bump(total, 1);
                    case 3: total *= 2; break;
                    default: if (total > 20) return; else total++;
                }
                if (total == 13) break;
            }
            do { total -= 4; } while (total > 0);
            items[gl_LocalInvocationIndex] = total;
        }";
    let folder = stripped(shader, json!({ "expect": { "items": [-3, -3, -3, -3] } }));
    tool(&folder, "glslangValidator -V k.comp -o k.spv");
    SIMULATOR.passes(&folder, "s.json");
    let listing = shown_source(&folder);
    assert!(listing.ends_with(STATEMENTS), "{listing}");
}

#[test]
fn a_capture_of_too_many_values_says_that_it_leaves_them_out() {
    let folder = stripped(SHADER, old_scenario());
    for (machine, has_values) in [(SIMULATOR, true), (GPU, false)] {
        let recorded = machine.record(&folder, "s.json --max-value-steps 3");
        assert_eq!(recorded.report["expect"], "pass");
        assert_eq!(recorded.report["notes"].to_string().contains("--max-value-steps"), !has_values);
        assert_eq!(recorded.steps.iter().any(|step| step["name"] == "n2"), has_values);
        assert!(recorded.steps.iter().any(|step| step["name"] == "shared0"));
    }
}
