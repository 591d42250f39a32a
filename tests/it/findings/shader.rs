//! Wraps a few lines of a kernel in a whole shader, runs it, and compares its findings with the lines that are marked.

use serde_json::{Value, json};

use crate::support::{Folder, finish};

/// Ends each line that a finding must name.
const MARK: &str = "// !";
/// `check` tries each wave size under this many schedules.
const SCHEDULES: usize = 4;

pub const THREADS: u32 = 16;
/// Enough workgroups for the simulator to run them on several cores.
pub const MANY_WORKGROUPS: u32 = 1024;
pub const WGSL_TILE: &str = "var<workgroup> tile: array<u32, 16>;";
pub const HLSL_TILE: &str = "groupshared uint tile[16];";

/// A shader whose workgroups have [`THREADS`] threads, which is two waves at wave 8.
///
/// It has a buffer with an element for each thread of the dispatch: `out` in WGSL, `output` in Slang and HLSL, and
/// `result` in GLSL. Its body knows the thread as `t`, the workgroup as `group`, its `lane`, and except in GLSL the
/// wave's `size`.
#[derive(Clone)]
pub struct Shader {
    file: &'static str,
    pub text: String,
    workgroups: u32,
    /// Further keys of its scenario.
    keys: Value,
}

pub fn wgsl(globals: &str, body: &str) -> Shader {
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
    Shader { file: "k.wgsl", text, workgroups: 1, keys: json!({}) }
}

pub fn slang(globals: &str, body: &str) -> Shader {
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
    Shader { file: "k.slang", text, workgroups: 1, keys: json!({}) }
}

pub fn hlsl(globals: &str, body: &str) -> Shader {
    Shader { file: "k.hlsl", ..slang(globals, body) }
}

pub fn glsl(globals: &str, body: &str) -> Shader {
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
    Shader { file: "k.comp", text, workgroups: 1, keys: json!({}) }
}

/// What the tests compare of a finding.
#[derive(Debug, PartialEq)]
pub struct Finding {
    pub kind: String,
    pub severity: String,
    pub lines: Vec<u64>,
}

/// The findings in the JSON report of one run.
pub fn findings(report: &Value) -> Vec<Finding> {
    let read = |finding: &Value| Finding {
        kind: finding["kind"].as_str().unwrap().into(),
        severity: finding["severity"].as_str().unwrap().into(),
        lines: serde_json::from_value(finding["lines"].clone()).unwrap(),
    };
    report["findings"].as_array().unwrap().iter().map(read).collect()
}

/// The kinds of those findings.
pub fn finding_kinds(report: &Value) -> Vec<String> {
    findings(report).into_iter().map(|finding| finding.kind).collect()
}

/// Changing a shader.
impl Shader {
    pub fn workgroups(self, workgroups: u32) -> Self {
        Self { workgroups, ..self }
    }

    /// A copy whose scenario has these keys too, such as `buffers` and `expect`.
    pub fn with_keys(&self, keys: Value) -> Self {
        Self { keys, ..self.clone() }
    }

    /// A copy for a test of order between workgroups, which cannot do without a wait.
    pub fn allowing_waits(&self) -> Self {
        self.with_keys(json!({ "allow": ["cross-workgroup-wait"] }))
    }

    /// A copy with every `old` replaced. There must be at least one.
    #[track_caller]
    pub fn replace(&self, old: &str, new: &str) -> Self {
        assert!(self.text.contains(old), "no `{old}` in\n{}", self.text);
        Self { text: self.text.replace(old, new), ..self.clone() }
    }
}

/// Running a shader.
impl Shader {
    /// A folder with the shader and its scenario, `s.json`.
    pub fn folder(&self) -> Folder {
        let mut scenario = self.keys.clone();
        scenario["shader"] = self.file.into();
        scenario["workgroups"] = self.workgroups.into();
        Folder::with(&[(self.file, &self.text), ("s.json", &scenario.to_string())])
    }

    /// The report of one simulation at wave 8. Waves and workgroups go in order, so each finds those before it done.
    pub fn simulate(&self, options: &str) -> Value {
        self.folder().run(&format!("run s.json --engine sim --wave-size 8 --json {options}")).json()
    }

    /// The findings of such a simulation, for a kernel that passes a 7 from one thread to another, which stores it in
    /// `result[0]`. The 7 shows that the threads really met.
    #[track_caller]
    pub fn findings_when_7_arrives(&self) -> Vec<Finding> {
        let report = self.simulate("");
        assert_eq!(report["buffers"]["result"][0], 7);
        findings(&report)
    }

    /// The report of a simulation of [`MANY_WORKGROUPS`] on several cores. It must be the same as on one
    /// core. The shader must have a buffer `words`, which gets an element for each thread.
    pub fn simulate_on_many_cores(&self) -> Value {
        let buffers = json!({ "words": { "count": THREADS * MANY_WORKGROUPS } });
        let scenario = json!({ "shader": self.file, "workgroups": MANY_WORKGROUPS, "buffers": buffers });
        let folder = Folder::with(&[(self.file, &self.text), ("s.json", &scenario.to_string())]);
        let run_on = |cores: &str| {
            let mut command = folder.command("run s.json --engine sim --wave-size 8 --json");
            finish(command.env("RAYON_NUM_THREADS", cores)).json()
        };
        let report = run_on("4");
        assert_eq!(report, run_on("1"));
        report
    }

    /// The findings of a capture of all workgroups at wave 8.
    pub fn captured_findings(&self) -> Vec<Finding> {
        findings(&self.folder().on_lavapipe(8, "run s.json --json --workgroup all").json())
    }

    /// The report of each run that `check` makes.
    pub fn checked_runs(&self, options: &str) -> Vec<Value> {
        let report = self.folder().run(&format!("check s.json --json {options}")).json();
        let runs = report["runs"].as_array().unwrap().clone();
        assert!(runs.len() >= SCHEDULES);
        runs
    }

    /// The first finding at wave 8, with all its words.
    pub fn first_finding(&self) -> Value {
        self.simulate("")["findings"][0].clone()
    }
}

/// Assertions. Each returns the shader, so that a test can go on to change it.
impl Shader {
    /// A finding on the marked lines.
    pub fn marked(&self, kind: &str, severity: &str) -> Finding {
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(self.text.lines()) {
            if line.ends_with(MARK) {
                lines.push(number);
            }
        }
        Finding { kind: kind.into(), severity: severity.into(), lines }
    }

    /// Under every schedule, the only finding is this one, on the marked lines.
    #[track_caller]
    pub fn finds(&self, options: &str, kind: &str, severity: &str) -> &Self {
        for run in self.checked_runs(options) {
            let expected = [self.marked(kind, severity)];
            assert_eq!(findings(&run), expected, "{}\n{}\n{}", self.text, run["schedule"], run["findings"]);
        }
        self
    }

    /// The same for an error at wave 8.
    #[track_caller]
    pub fn fails(&self, kind: &str) -> &Self {
        self.finds("--wave-size 8", kind, "error")
    }

    /// The same for a warning at wave 8.
    #[track_caller]
    pub fn warns(&self, kind: &str) -> &Self {
        self.finds("--wave-size 8", kind, "warning")
    }

    /// The same for a data race, whose explanation must contain `reason`.
    #[track_caller]
    pub fn races_because(&self, reason: &str) -> &Self {
        let finding = self.fails("data-race").first_finding();
        assert!(finding["why"].as_str().unwrap().contains(reason), "{finding}");
        self
    }

    /// There is no finding at any wave size, under any schedule.
    #[track_caller]
    pub fn is_clean(&self) -> &Self {
        for run in self.checked_runs("") {
            assert_eq!(run["findings"], json!([]), "{}\nwave {}, {}", self.text, run["wave_size"], run["schedule"]);
        }
        self
    }
}
