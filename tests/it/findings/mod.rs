//! Findings: each kind with its mend, the correct idioms that must raise none, and how they are told.

mod check;
mod definedness;
mod gpu;
mod handover;
mod idioms;
mod iterations;
mod kinds;
mod memory_model;
mod views;
mod wording;

use serde_json::{Value, json};

use crate::support::Folder;

/// Ends each line that a finding must name.
const MARK: &str = "// !";

/// A shader of 16 threads with a buffer (`out`, `output` or `result`) that has an element for each thread of the dispatch. Its `body` knows
/// the thread as `t`, its `lane`, the wave's `size` and the workgroup as `group`.
#[derive(Clone)]
struct Shader {
    file: &'static str,
    text: String,
    workgroups: u32,
}

fn wgsl(globals: &str, body: &str) -> Shader {
    let text = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
{globals}
@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) id: vec3u,
        @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32) {{
    let group = id.x;
{body}
}}
"
    );
    Shader { file: "k.wgsl", text, workgroups: 1 }
}

fn slang(globals: &str, body: &str) -> Shader {
    let text = format!(
        "RWStructuredBuffer<uint> output;
{globals}
[numthreads(16, 1, 1)]
void main(uint t : SV_GroupIndex, uint3 id : SV_GroupID) {{
    uint group = id.x, lane = WaveGetLaneIndex(), size = WaveGetLaneCount();
{body}
}}
"
    );
    Shader { file: "k.slang", text, workgroups: 1 }
}

fn hlsl(globals: &str, body: &str) -> Shader {
    Shader { file: "k.hlsl", ..slang(globals, body) }
}

fn glsl(globals: &str, body: &str) -> Shader {
    let text = format!(
        "#version 450
#extension GL_KHR_shader_subgroup_basic : require
{globals}
layout(binding = 0) coherent buffer Out {{ uint result[]; }};
layout(local_size_x = 16) in;
void main() {{
    uint t = gl_LocalInvocationIndex, group = gl_WorkGroupID.x, lane = gl_SubgroupInvocationID;
{body}
}}
"
    );
    Shader { file: "k.comp", text, workgroups: 1 }
}

/// Kind, severity and lines.
type Gist = (String, String, Vec<u64>);

fn gists(report: &Value) -> Vec<Gist> {
    let gist = |found: &Value| {
        let lines = found["lines"].as_array().unwrap().iter().map(|line| line.as_u64().unwrap()).collect();
        (found["kind"].as_str().unwrap().into(), found["severity"].as_str().unwrap().into(), lines)
    };
    report["findings"].as_array().unwrap().iter().map(gist).collect()
}

impl Shader {
    fn workgroups(self, workgroups: u32) -> Self {
        Self { workgroups, ..self }
    }

    #[track_caller]
    fn replace(&self, old: &str, new: &str) -> Self {
        assert!(self.text.contains(old), "no `{old}` in\n{}", self.text);
        Self { text: self.text.replace(old, new), ..self.clone() }
    }

    /// With the scenario `s.json`.
    fn folder(&self) -> Folder {
        let scenario = json!({ "shader": self.file, "workgroups": self.workgroups });
        Folder::with(&[(self.file, &self.text), ("s.json", &scenario.to_string())])
    }

    fn marked(&self, kind: &str, severity: &str) -> Gist {
        let lines = self.text.lines().zip(1..).filter(|(line, _)| line.ends_with(MARK)).map(|(_, number)| number);
        (kind.into(), severity.into(), lines.collect())
    }

    fn runs(&self, options: &str) -> Vec<Value> {
        let report = self.folder().run(&format!("check s.json --json {options}")).json();
        let runs = report["runs"].as_array().unwrap().clone();
        assert!(runs.len() >= 4);
        runs
    }

    /// Under every schedule, the only finding is this one, on the marked lines.
    #[track_caller]
    fn finds(&self, options: &str, kind: &str, severity: &str) -> &Self {
        for run in self.runs(options) {
            assert_eq!(
                gists(&run),
                [self.marked(kind, severity)],
                "{}\n{}\n{}",
                self.text,
                run["schedule"],
                run["findings"]
            );
        }
        self
    }

    /// The same for an error at wave 8, where the workgroup has two waves.
    #[track_caller]
    fn fails(&self, kind: &str) -> &Self {
        self.finds("--wave-size 8", kind, "error")
    }

    /// No finding at any wave size, under any schedule.
    #[track_caller]
    fn is_clean(&self) -> &Self {
        for run in self.runs("") {
            assert_eq!(run["findings"], json!([]), "{}\nwave {}, {}", self.text, run["wave_size"], run["schedule"]);
        }
        self
    }
}
