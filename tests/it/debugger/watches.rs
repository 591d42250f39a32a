//! Watches and conditions that read memory, with indices that differ by lane.

use lanescope_core::run::Recorded;

use super::*;

const SHADER: &str = "struct Cell { key: u32, at: vec2f }
struct Params { n: u32, scale: vec2f }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;
var<workgroup> tile: array<u32, 4>;
var<workgroup> grid: array<array<Cell, 2>, 2>;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  var own = array(t, t * t, 7u);
  tile[t] = 10u * t + params.n;
  grid[t / 2u][t % 2u] = Cell(t + 20u, params.scale);
  workgroupBarrier();
  tile[t] += own[t % 3u];
  data[4u * group.x + t] += tile[t];
}";

const SCENARIO: &str = r#"{ "shader": "k.wgsl", "workgroups": 2,
  "buffers": { "params": { "n": 3, "scale": [0.5, 2] }, "data": [1, 2, 3, 4, 5, 6, 7, 8, 9] } }"#;

fn trace(options: &Options) -> Arc<Trace> {
    Arc::new(trace_of(&[("k.json", SCENARIO), ("k.wgsl", SHADER)], options))
}

#[test]
fn memory_is_read_as_of_the_current_step() {
    let trace = trace(&at_wave(4));
    for (line, expression, expected) in [
        (9, "tile[t]", ["0", "0", "0", "0"]),
        (10, "tile[t + 1]", ["13", "23", "33", "out of bounds: index 4 of 4 elements"]),
        (10, "tile[t - 1] + 1", ["out of bounds: index -1 of 4 elements", "4", "14", "24"]),
        (10, "t < 3 && tile[t + 1] > 13", ["false", "true", "true", "false"]),
        (10, "own[t]", ["0", "1", "7", "out of bounds: index 3 of 3 elements"]),
        (10, "tile[own[1] % params.n]", ["3", "13", "13", "3"]),
        (11, "grid[t % 2][t / 2].key", ["20", "22", "21", "23"]),
        (11, "grid[0][1].at[t % 2] * params.scale.y", ["1.0", "4.0", "1.0", "4.0"]),
        (13, "tile[t]", ["3", "14", "30", "36"]),
        (13, "data[t]", ["1", "2", "3", "4"]),
        (14, "data[t]", ["4", "16", "33", "40"]),
        (14, "data[8 + t / 3]", ["9", "9", "9", "out of bounds: index 9 of 9 elements"]),
        (14, "tile[0.5]", ["the index is not an integer"; 4]),
    ] {
        assert_eq!(values(&at_line(&trace, line), expression), expected, "{expression} on line {line}");
    }
}

#[test]
fn what_an_unrecorded_workgroup_writes_is_unknown() {
    let unknown = "unknown: a workgroup that is not recorded may have written it";
    assert_eq!(values(&at_line(&trace(&at_wave(4)), 14), "data[t + 2]"), ["33", "40", unknown, unknown]);

    // Workgroup 1 runs after workgroup 0, so its elements still have their first values.
    let both = Options { recorded: Recorded::Indices(0..2), ..at_wave(4) };
    assert_eq!(values(&at_line(&trace(&both), 14), "data[t + 2]"), ["33", "40", "5", "6"]);
}

#[test]
fn shared_memory_that_nothing_wrote_has_no_value() {
    let source = "groupshared uint tile[4];
        [numthreads(4, 1, 1)] void main(uint t : SV_GroupIndex) {
            if (t < 2) tile[t] = t + 5;
        }";
    let trace = Arc::new(trace_of(&[("k.hlsl", source)], &at_wave(4)));
    assert_eq!(values(&at_line(&trace, 3), "tile[t]"), ["5", "6", "not written yet", "not written yet"]);
}

#[test]
fn a_mistake_in_a_path_is_named() {
    let session = at_line(&trace(&at_wave(4)), 14);
    for (expression, message) in [
        ("params.m", "`params` has no part `.m`: its members are n, scale"),
        ("tile.x", "`tile` has no part `.x`: it is a `array<u32, 4>`"),
        ("tile[t][0]", "`tile[t]` has no part `[0]`"),
        ("grid[t][0]", "`grid[t][0]` is a `Cell`: name one scalar, such as `grid[t][0].key`"),
        ("tiel[t]", "there is no `tiel` here; did you mean `tile`?"),
        ("tile[j]", "there is no `j` here"),
    ] {
        assert_eq!(session.evaluate(expression), Err(message.into()));
    }
}

#[test]
fn a_condition_reads_memory() {
    let source = "var<workgroup> tile: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            for (var i = 1u; i <= 4u; i++) {
                tile[t] += i * t;
            }
        }";
    let mut session = debug(source, 4);
    // `tile[3]` is 3, 9, 18 and 30 in turn. Lane 3 reads out of bounds, which never makes a condition hold.
    session.breakpoints = vec![Breakpoint { condition: "tile[t + 1] > 10".into(), ..Trigger::Line(line(4)).into() }];
    assert_eq!(at_each_stop(&mut session, Forward, "i"), ["3", "4"]);
}

#[test]
fn an_array_with_the_name_of_a_built_in_leaves_that_in_reach() {
    let source = "var<workgroup> value: array<u32, 4>;
        const wave = 9;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            value[3u - t] = 10u * t + wave;
        }";
    let session = at_line(&Arc::new(trace_of(&[("k.wgsl", source)], &at_wave(4))), 4);
    assert_eq!(values(&session, "value"), ["9", "19", "29", "39"]);
    assert_eq!(values(&session, "value[t] - wave"), ["30", "20", "10", "0"]);
}

#[test]
fn a_value_that_other_workgroups_write_too_is_unknown_until_this_one_writes_it() {
    let source = "@group(0) @binding(0) var<storage, read_write> total: u32;
        @compute @workgroup_size(1) fn main() {
            let before = total;
            total = before + 5u;
        }";
    let files =
        [("k.json", r#"{ "shader": "k.wgsl", "workgroups": 3, "buffers": { "total": 0 } }"#), ("k.wgsl", source)];
    let trace = Arc::new(trace_of(&files, &Options { recorded: Recorded::Indices(2..3), ..at_wave(4) }));
    assert!(values(&at_line(&trace, 3), "total")[0].starts_with("unknown"));
    assert_eq!(values(&at_line(&trace, 4), "total")[0], "15");
}

#[test]
fn a_constant_that_a_function_declares_anew_is_not_read_from_outside() {
    let source = "const N = 4u;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
            let outer = t * N;
            {
                const N = 8u;
                let inner = t * N;
            }
        }";
    let trace = Arc::new(trace_of(&[("k.wgsl", source)], &at_wave(4)));
    assert_eq!(values(&at_line(&trace, 3), "N"), ["4"; 4]);
    assert!(at_line(&trace, 6).evaluate("N").unwrap_err().contains("its value was not recorded"));
}
