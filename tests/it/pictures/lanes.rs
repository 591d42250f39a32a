//! What pictures of the Lanes view say.

use serde_json::json;

use super::drawing::{Drawing, Point, is_near};
use super::views::{WAVE_SIZES, draw_scenario, draw_wave, strings};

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

/// Draws `code = 100 z + 20 y + x` in a workgroup of a size.
fn draw_codes([x, y, z]: [usize; 3], options: &str) -> Drawing {
    let kernel = format!(
        "@compute @workgroup_size({x}, {y}, {z})
        fn main(@builtin(local_invocation_id) id: vec3u) {{
          let code = 1000u + 100u * id.z + 20u * id.y + id.x;
        }}"
    );
    draw_scenario(&kernel, json!({ "picture": { "line": "let code" } }), &format!("--view lanes {options}"))
}

/// Checks that the codes of one z stand in columns by x, and in rows by y.
fn assert_slice(drawing: &Drawing, [columns, rows]: [usize; 2], z: usize) {
    let place = |x: usize, y: usize| drawing.find(&(1000 + 100 * z + 20 * y + x).to_string());
    for y in 0..rows {
        for x in 0..columns {
            assert!(is_near(place(x, y).x, place(x, 0).x) && is_near(place(x, y).y, place(0, y).y), "{x}, {y}, {z}");
            assert!(x == 0 || place(x - 1, y).x < place(x, y).x);
            assert!(y == 0 || place(x, y - 1).y < place(x, y).y);
        }
    }
    assert!(drawing.find_all("x=0").iter().any(|label| is_near(label.x, place(0, 0).x)));
    assert!(drawing.find_all("y=0").iter().any(|label| is_near(label.y, place(0, 0).y)));
}

#[test]
fn a_workgroup_of_16_by_16_keeps_its_shape_however_its_threads_are_dealt_to_waves() {
    for size in WAVE_SIZES {
        assert_slice(&draw_codes([16, 16, 1], &format!("--wave-size {size}")), [16, 16], 0);
    }
    assert_slice(&draw_codes([16, 16, 1], "--wave-size 32 --lane-order interleaved"), [16, 16], 0);
}

#[test]
fn a_border_runs_between_the_rows_of_different_waves() {
    for size in [32, 128] {
        let drawing = draw_codes([16, 16, 1], &format!("--wave-size {size}"));
        for y in 1..16 {
            let [above, below] = [y - 1, y].map(|y| drawing.find(&(1000 + 20 * y + 5).to_string()));
            let middle = Point { x: above.x, y: (above.y + below.y) / 2.0 };
            let mut lines = drawing.rects.iter().filter(|rect| rect.height <= 2.0);
            let has_border = lines.any(|line| is_near(line.center.x, middle.x) && is_near(line.center.y, middle.y));
            assert_eq!(has_border, 16 * y % size == 0, "above row {y} at wave {size}");
            if has_border {
                assert!(is_near(drawing.find(&format!("wave {}", 16 * y / size)).y, below.y));
            }
        }
    }
}

#[test]
fn each_z_of_a_workgroup_is_a_slice() {
    let drawing = draw_codes([4, 2, 3], "--wave-size 4");
    for z in 0..3 {
        assert_slice(&drawing, [4, 2], z);
        assert!(drawing.has(&format!("z={z} · waves {}–{}", 2 * z, 2 * z + 1)));
    }
}

#[test]
fn a_workgroup_with_a_shape_can_be_drawn_by_wave() {
    let drawing = draw_codes([4, 4, 1], "--wave-size 8 --by-wave");
    let expected = strings([1040, 1041, 1042, 1043, 1060, 1061, 1062, 1063]);
    assert_eq!(drawing.cells(drawing.find("wave 1"), 0..8), expected);
}

#[test]
fn a_wave_that_is_too_wide_for_its_numbers_is_wrapped() {
    let drawing = draw_wave(128, "out[lane] = 5000u + lane;", "--view lanes");
    for (label, first) in [("wave 0", 0), ("+32", 32), ("+64", 64), ("+96", 96)] {
        assert_eq!(drawing.cells(drawing.find(label), 0..32), strings(5000 + first..5032 + first));
    }
}

#[test]
fn a_mask_is_a_bit_in_each_lane() {
    let body = "let votes = subgroupBallot(lane % 3u == 0u);";
    for options in ["--view lanes", "--view lanes --variables votes"] {
        let drawing = draw_wave(8, body, options);
        assert_eq!(drawing.cells(drawing.find("wave 0"), 0..8), strings((0..8).map(|lane| u8::from(lane % 3 == 0))));
    }
}
