//! What pictures of the Lanes view say.

use serde_json::json;

use super::views::draw_scenario;

#[test]
fn the_lanes_view_has_a_row_for_each_wave_and_nothing_in_empty_lanes() {
    const THREADS: usize = 20;
    let kernel = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(20)
        fn main(@builtin(local_invocation_index) thread: u32) {
          let square = thread * thread;
          out[thread] = square;
        }";
    let scenario = json!({ "buffers": { "out": { "count": THREADS } }, "picture": { "line": "let square" } });
    let drawing = draw_scenario(kernel, scenario, "--view lanes --wave-size 8");

    for wave in 0..3 {
        let square = |thread: usize| if thread < THREADS { (thread * thread).to_string() } else { String::new() };
        let expected: Vec<String> = (wave * 8..wave * 8 + 8).map(square).collect();
        assert_eq!(drawing.cells(drawing.find(&format!("wave {wave}")), 0..8), expected);
    }
    assert!(!drawing.has("wave 3"));
}
