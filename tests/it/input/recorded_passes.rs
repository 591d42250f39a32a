//! Passes as a recording has them: with labels, bound by place, and by the thousand.

use serde_json::{Map, Value, json};

use super::common::{DOUBLE, RUN, assert_contains, assert_refused};
use crate::engines::BOTH;
use crate::support::Folder;

#[test]
fn reports_have_the_labels_of_passes_and_the_remarks() {
    let scenario = json!({
        "remarks": ["recorded on a toaster"],
        "buffers": { "items": { "count": 4 }, "sums": { "count": 4 } },
        "passes": [{ "label": "dispatch 3: fits" }, { "label": "dispatch 12: blur", "workgroups": 2 }],
    });
    let folder = Folder::with_scenario("k.wgsl", DOUBLE, scenario);
    for command in [&format!("{RUN} --save t.lanes"), "run t.lanes", "check s.json"] {
        let words = folder.run(command).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_contains(&words, &["note: recorded on a toaster", "(dispatch 12: blur)"]);
    }
    let report = folder.run("run t.lanes --json").json();
    assert_eq!(report["findings"][0]["witnesses"][0]["pass_label"], "dispatch 12: blur");

    let nested = Folder::with_scenario("k.wgsl", DOUBLE, json!({ "passes": { "label": "all", "passes": [{}] } }));
    assert_refused(&nested.run(RUN), &["--> s.json:1:", "do not inherit a `label`"]);
}

const ADD: &str = "#version 450
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Sums { uint sum; } sums[3];
    layout(binding = 1) buffer Idle { uint idle; };
    layout(push_constant) uniform Params { uint amount; } params;
    void main() { sums[2].sum += params.amount; }";

#[test]
fn thousands_of_passes_bind_thousands_of_buffers_by_place() {
    let buffer_count = 2000;
    let pass_count = 10_000;
    let name = |index: u32| format!("b{}", index % buffer_count);
    let mut buffers: Map<String, Value> = (0..buffer_count).map(|index| (name(index), json!({ "bytes": 4 }))).collect();
    buffers.insert("constants".into(), json!({ "amount": 0 }));
    let mut passes = Vec::new();
    for index in 0..pass_count {
        let bind = json!({ "0:0[2]": name(index), "0:1": name(index + 1), "push_constants": "constants" });
        passes.push(json!({ "bind": bind, "set": { "constants.amount": index } }));
    }
    let sum_of = |index: u32| (index..pass_count).step_by(buffer_count as usize).sum::<u32>();
    let expect: Map<String, Value> = (0..buffer_count).map(|index| (name(index), json!([sum_of(index)]))).collect();

    let folder =
        Folder::with_scenario("k.comp", ADD, json!({ "buffers": buffers, "passes": passes, "expect": expect }));
    assert_contains(&folder.run(RUN).stdout, &["expect: pass, in all 2000 values"]);
}

#[test]
fn a_place_binds_a_read_only_and_a_writable_declaration_to_one_buffer() {
    let shader = "StructuredBuffer<uint> before : register(t0); RWStructuredBuffer<uint> after : register(u0);
        [numthreads(2, 1, 1)] void main(uint t : SV_GroupIndex) { after[t + 2] = 10 * before[t]; }";
    let scenario = json!({
        "buffers": { "both": [1, 2, 0, 0] },
        "passes": [{ "bind": { "0:0": "both" } }],
        "expect": { "both": [1, 2, 10, 20] },
    });
    let folder = Folder::with_scenario("k.hlsl", shader, scenario);
    for machine in BOTH {
        assert_eq!(machine.record(&folder, "s.json").report["expect"], "pass");
    }
}
