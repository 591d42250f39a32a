//! The findings that a capture can show.

use super::kinds::{WGSL_TILE, exchange, overlapping_parts};
use super::{Gist, Shader, gists, wgsl};

fn captured(shader: &Shader) -> Vec<Gist> {
    gists(&shader.folder().on_lavapipe(8, "run s.json --json --workgroup all").json())
}

/// A racing kernel may also give another result with probes.
#[track_caller]
fn shows(faulty: &Shader, kind: &str, severity: &str, [old, new]: [&str; 2]) {
    let mut found = captured(faulty);
    found.retain(|(kind, ..)| kind != "capture-changed-result");
    assert_eq!(found, [faulty.marked(kind, severity)]);
    assert_eq!(captured(&faulty.replace(old, new)), []);
}

#[test]
fn races() {
    shows(&exchange(wgsl, WGSL_TILE, "out", 8), "data-race", "error", ["/* wait */", "workgroupBarrier();"]);
    shows(&exchange(wgsl, WGSL_TILE, "out", 1), "lockstep-race", "error", ["/* wait */", "subgroupBarrier();"]);
    let shader = wgsl("", "if t == 0u { out[0] = 1u; } // !").workgroups(2);
    shows(&shader, "data-race", "error", ["out[0]", "out[group]"]);
}

#[test]
fn bounds() {
    shows(&wgsl(WGSL_TILE, "tile[t + 1u] = t; // !"), "out-of-bounds", "error", ["t + 1u", "t"]);
    shows(&wgsl("", "out[t + 1u] = t; // !"), "out-of-bounds", "warning", ["t + 1u", "t"]);
}

#[test]
fn barriers() {
    let shader = wgsl("", "if t >= 12u { return; }\nworkgroupBarrier(); // !\nout[t] = t;");
    shows(&shader, "divergent-barrier", "error", ["12u", "16u"]);
}

#[test]
fn partitions() {
    shows(&overlapping_parts(), "bad-partition", "error", ["lane % 16", "lane & 14"]);
}

#[test]
fn a_handover_between_workgroups_is_no_race() {
    let body = "out[group * 16u + t] = t;
        storageBarrier();
        if t == 0u { ticket = atomicAdd(&done, 1u); }
        let last = workgroupUniformLoad(&ticket) == 1u;
        storageBarrier();
        if last && t == 0u { atomicAdd(&done, out[3] + out[19]); }";
    let globals = "@group(0) @binding(1) var<storage, read_write> done: atomic<u32>;\nvar<workgroup> ticket: u32;";
    assert_eq!(captured(&wgsl(globals, body).workgroups(2)), []);
}
