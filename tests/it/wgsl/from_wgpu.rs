//! Modules as wgpu hands them to a driver when it is asked for debug information, with their WGSL inside.

use serde_json::{Value, json};
use wgpu::naga::back::spv;
use wgpu::naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use wgpu::naga::{front, valid};

use crate::engines::{BOTH, SIMULATOR};
use crate::support::Folder;
use crate::wave_model::line_of;

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    /// It zeroes shared memory, and keeps accesses inside buffers.
    Current,
    /// naga adds code for both.
    Old,
}

pub fn compile_as_wgpu(text: &str, device: Device) -> Vec<u8> {
    let module = front::wgsl::parse_str(text).unwrap();
    let mut validator = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all());
    validator.subgroup_stages(valid::ShaderStages::all()).subgroup_operations(valid::SubgroupOperationSet::all());
    let info = validator.validate(&module).unwrap();

    let mut options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        bounds_check_policies: BoundsCheckPolicies { index: BoundsCheckPolicy::Restrict, ..Default::default() },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
        force_loop_bounding: true,
        debug_info: Some(spv::DebugInfo {
            source_code: text,
            file_name: "shader",
            language: spv::SourceLanguage::WGSL,
        }),
        ..spv::Options::default()
    };
    if device == Device::Old {
        options.bounds_check_policies.buffer = BoundsCheckPolicy::Restrict;
        options.zero_initialize_workgroup_memory = spv::ZeroInitializeWorkgroupMemoryMode::Polyfill;
    }
    bytemuck::cast_slice(&spv::write_vec(&module, &info, &options, None).unwrap()).into()
}

fn folder_with(text: &str, device: Device, mut scenario: Value) -> Folder {
    scenario["shader"] = "k.spv".into();
    let folder = Folder::with(&[("s.json", &scenario.to_string())]);
    folder.write("k.spv", compile_as_wgpu(text, device));
    folder
}

const SUM: &str = "// Line 1 has no code.
@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
var<workgroup> tile: array<u32, 4>;
fn halved(x: u32) -> u32 {
    if x == 0u {
        return x;
    }
    return x / (x - x + 2u);
}
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
    let own = sums[t] << (t + 32u);
    let spread = vec2(t, 1u) + own;
    var sum = 5u;
    for (var i = 0u; i < 2u; i++) {
        sum += halved(own);
    }
    let copy = sum;
    sums[t] = copy + spread.y + tile[t];
}";

#[test]
fn each_name_has_its_step_and_nagas_own_code_has_none() {
    let scenario = json!({ "buffers": { "sums": [0, 1, 1, 1] }, "expect": { "sums": [6, 10, 14, 22] } });
    for device in [Device::Current, Device::Old] {
        let folder = folder_with(SUM, device, scenario.clone());
        for machine in BOTH {
            let steps = machine.passes(&folder, "s.json");
            let mut assigned = Vec::new();
            for step in &steps {
                assert_eq!(step["file"], "k.spv.wgsl");
                assert_ne!(step["line"], 1);
                if matches!(step["kind"].as_str(), Some("assign" | "return")) {
                    assigned.push(format!("{} {} {}", step["line"], step["name"].as_str().unwrap(), step["values"][3]));
                }
            }
            let iteration =
                |sum: u32, next: u32| format!("4 x 8, 6 halved null, 8 halved 4, 16 sum {sum}, 15 i {next}");
            let before = "11 t 3, 12 own 8, 13 spread [11,9], 14 sum 5, 15 i 0";
            assert_eq!(assigned.join(", "), format!("{before}, {}, {}, 18 copy 13", iteration(9, 1), iteration(13, 2)));
        }
    }
}

#[test]
fn a_race_is_named_at_its_lines() {
    for reading in ["let seen = flag;", "let seen = vec2(flag, 1u) + early;", "let seen = *pointer;"] {
        let text = format!(
            "@group(0) @binding(0) var<storage, read_write> results: array<vec2u>;
            var<workgroup> flag: u32;
            var<workgroup> tile: array<u32, 16>;
            @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) t: u32) {{
                let pointer = &tile[15u - t];
                if t == 0u {{ flag = 1u; tile[0] = 1u; }}
                let early = t * t;
                {reading}
                workgroupBarrier();
                results[t] = vec2u(seen);
            }}"
        );
        for machine in BOTH {
            let report = machine.record(&folder_with(&text, Device::Old, json!({})), "s.json").report;
            let findings = report["findings"].as_array().unwrap();
            let race = findings.iter().find(|finding| finding["kind"] == "data-race").expect(reading);
            assert_eq!(race["lines"], json!([line_of(&text, "flag = 1u"), line_of(&text, "let seen")]), "{reading}");
        }
    }
}

#[test]
fn a_wait_for_another_workgroup_is_judged_as_in_the_source() {
    let text = "@group(0) @binding(0) var<storage, read_write> arrived: atomic<u32>;
        @compute @workgroup_size(1) fn main() {
            atomicAdd(&arrived, 1u);
            while atomicLoad(&arrived) < 4u {}
        }";
    let folder = folder_with(text, Device::Current, json!({ "workgroups": 4 }));
    folder.write("k.wgsl", text);
    folder.write("source.json", json!({ "shader": "k.wgsl", "workgroups": 4 }).to_string());
    let findings = |file: &str| -> Vec<Value> {
        let report = SIMULATOR.run(&folder, &format!("run {file} --json")).json();
        report["findings"].as_array().unwrap().iter().map(|found| json!([found["kind"], found["lines"]])).collect()
    };
    assert_eq!(findings("s.json").len(), 1);
    assert_eq!(findings("s.json"), findings("source.json"));
}
