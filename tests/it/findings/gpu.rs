//! The findings that a GPU capture can show.

use super::kinds::{exchange, overlapping_parts};
use super::shader::{Shader, WGSL_TILE, wgsl};

impl Shader {
    /// A capture has just this finding, on the marked lines. It may also warn that probes changed the result, since a
    /// faulty kernel need not give the same result twice.
    #[track_caller]
    fn capture_finds(&self, kind: &str, severity: &str) -> &Self {
        let mut found = self.captured_findings();
        found.retain(|finding| finding.kind != "capture-changed-result");
        assert_eq!(found, [self.marked(kind, severity)]);
        self
    }

    #[track_caller]
    fn capture_is_clean(&self) {
        assert_eq!(self.captured_findings(), []);
    }
}

#[test]
fn a_capture_shows_races_between_waves_lanes_and_workgroups() {
    let waves = exchange(wgsl, WGSL_TILE, "out", 8);
    waves.capture_finds("data-race", "error").replace("/* wait */", "workgroupBarrier();").capture_is_clean();
    let lanes = exchange(wgsl, WGSL_TILE, "out", 1);
    lanes.capture_finds("lockstep-race", "error").replace("/* wait */", "subgroupBarrier();").capture_is_clean();
    let workgroups = wgsl("", "if t == 0u { out[0] = group; } // !").workgroups(2);
    workgroups.capture_finds("data-race", "error").replace("out[0]", "out[group]").capture_is_clean();
}

#[test]
fn a_capture_shows_an_index_out_of_bounds() {
    let shared = wgsl(WGSL_TILE, "tile[t + 1u] = t; // !");
    shared.capture_finds("out-of-bounds", "error").replace("t + 1u", "t").capture_is_clean();
    let buffer = wgsl("", "out[t + 1u] = t; // !");
    buffer.capture_finds("out-of-bounds", "warning").replace("t + 1u", "t").capture_is_clean();
}

#[test]
fn a_capture_shows_a_divergent_barrier() {
    let shader = wgsl("", "if t >= 12u { return; }\nworkgroupBarrier(); // !\nout[t] = t;");
    shader.capture_finds("divergent-barrier", "error").replace("12u", "16u").capture_is_clean();
}

#[test]
fn a_capture_shows_a_bad_partition() {
    overlapping_parts().capture_finds("bad-partition", "error").replace("lane % 16", "lane & 14").capture_is_clean();
}

#[test]
fn a_release_and_acquire_between_workgroups_is_no_race_in_a_capture() {
    let body = "out[group * 16u + t] = t;
        storageBarrier();
        if t == 0u { ticket = atomicAdd(&done, 1u); }
        let last = workgroupUniformLoad(&ticket) == 1u;
        storageBarrier();
        if last && t == 0u { atomicAdd(&done, out[3] + out[19]); }";
    let globals = "@group(0) @binding(1) var<storage, read_write> done: atomic<u32>;\nvar<workgroup> ticket: u32;";
    wgsl(globals, body).workgroups(2).capture_is_clean();
}
