//! Shaders as real builds have them: HLSL under both of its compilers, and the files and options of game engines.

mod builds;
mod hlsl;

use serde_json::Value;

use crate::support::Folder;

const COMPILERS: [&str; 2] = ["dxc", "slangc"];

/// HLSL for four threads, whose number is `t`, with the output `o`. `globals` is on line 2, and `body` on line 4.
fn kernel(globals: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<uint> o;\n{globals}\n[numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {{\n{body}\n}}\n"
    )
}

fn with_kernel(globals: &str, body: &str) -> Folder {
    Folder::with(&[("k.hlsl", &kernel(globals, body))])
}

fn simulate(folder: &Folder, arguments: &str) -> Value {
    folder.run(&format!("run {arguments} --engine sim --json")).json()
}

/// What the buffer `o` holds after a simulation.
fn output(folder: &Folder, arguments: &str) -> Value {
    simulate(folder, arguments)["buffers"]["o"].clone()
}

fn has_note(report: &Value, text: &str) -> bool {
    report["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(text))
}

/// Each step of a simulation, as "LINE KIND NAME".
fn steps(folder: &Folder, arguments: &str) -> Vec<String> {
    let mut steps = Vec::new();
    for step in folder.run(&format!("steps {arguments} --engine sim --json")).json_lines() {
        steps.push(format!("{} {} {}", step["line"], step["kind"].as_str().unwrap(), step["name"].as_str().unwrap()));
    }
    steps
}
