//! What `lanescope cost` counts. The expected counts are worked out by hand, or byte by byte from the model's definition.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::Folder;

const TRANSPOSE: &str = "@group(0) @binding(0) var<storage, read_write> items: array<u32, 1024>;
var<workgroup> tile: array<u32, 1056>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {
  for (var row = 0u; row < 32u; row++) {
    tile[32u * row + t] = items[32u * row + t];
  }
  workgroupBarrier();
  for (var column = 0u; column < 32u; column++) {
    items[32u * column + t] = tile[32u * t + column];
  }
}";

fn cost_of(file: &str, source: &str, options: &str) -> Value {
    Folder::with(&[(file, source)]).run(&format!("cost {file} --json {options}")).json()
}

#[track_caller]
fn line(report: &Value, number: u32) -> &Value {
    let found = report["lines"].as_array().unwrap().iter().find(|line| line["line"] == number);
    found.unwrap_or_else(|| panic!("no line {number} in {report:#}"))
}

/// One field of some lines, as a JSON list.
fn column(report: &Value, field: &str, lines: impl IntoIterator<Item = u32>) -> Value {
    lines.into_iter().map(|number| line(report, number)[field].clone()).collect()
}

#[test]
fn a_column_of_a_tile_conflicts_until_its_rows_are_padded() {
    let report = cost_of("a.wgsl", TRANSPOSE, "");
    assert_eq!(column(&report, "bank_ways", [4, 5, 7, 9]), json!([0, 1, 0, 32]));
    assert_eq!(column(&report, "cache_lines", [4, 5, 7, 9]), json!([0, 1, 0, 1]));
    assert_eq!(column(&report, "steps", [4, 5, 7, 9]), json!([32, 32, 1, 32]));
    let shared = &line(&report, 9)["shared"];
    assert_eq!([&shared["transactions"], &shared["needed"]], [32 * 32, 32]);
    assert_eq!(shared["worst"]["access"], "load tile");

    let padded = TRANSPOSE.replace("tile[32u", "tile[33u");
    assert_eq!(column(&cost_of("a.wgsl", &padded, ""), "bank_ways", [5, 9]), json!([1, 1]));
}

#[test]
fn neighbouring_elements_never_conflict() {
    let source = "enable f16;
struct Three { a: u32, b: u32, c: u32 }
var<workgroup> words: array<u32, 128>; var<workgroup> halves: array<f16, 128>; var<workgroup> threes: array<Three, 128>;
var<workgroup> v2: array<vec2u, 128>; var<workgroup> v3: array<vec3u, 128>; var<workgroup> v4: array<vec4u, 128>;
@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) t: u32) {
  words[t] = t;
  halves[t] = f16(t);
  v2[t] = vec2(t);
  v3[t] = vec3(t);
  v4[t] = vec4(t);
  threes[t] = Three(t, t, t);
  workgroupBarrier();
  let same = words[3];
  let part = v4[t].x;
}";
    // The `x` of every eighth vector is in one bank.
    for (wave_size, component_ways) in [(4, 1), (16, 2), (32, 4), (64, 4), (128, 4)] {
        let report = cost_of("a.wgsl", source, &format!("--wave-size {wave_size}"));
        assert_eq!(column(&report, "bank_ways", (6..=11).chain([13])), json!([1, 1, 1, 1, 1, 1, 1]), "{wave_size}");
        assert_eq!(line(&report, 14)["bank_ways"], component_ways, "{wave_size}");
    }
}

/// The active lanes of a wave, each with the first byte of its element.
type Starts = [(usize, usize)];

fn bank_ways(starts: &Starts, bytes: usize) -> usize {
    let lanes_in_turn = (128 / bytes).min(32);
    let mut wanted = BTreeSet::new();
    for &(lane, start) in starts {
        wanted.extend((start..start + bytes).map(|byte| (lane / lanes_in_turn, byte / 4)));
    }
    let rivals = |&(turn, word): &(usize, usize)| {
        wanted.iter().filter(|&&(other_turn, other_word)| other_turn == turn && other_word % 32 == word % 32).count()
    };
    wanted.iter().map(rivals).max().unwrap_or(0)
}

fn cache_lines(starts: &Starts, bytes: usize) -> usize {
    let lines: BTreeSet<usize> =
        starts.iter().flat_map(|&(_, start)| start..start + bytes).map(|byte| byte / 128).collect();
    lines.len()
}

#[test]
fn random_accesses_cost_what_the_definitions_say() {
    const THREADS: usize = 128;
    const LENGTH: usize = 512;
    const ACCESSES: usize = 6;
    const FIRST_LINE: usize = 6;
    let mut random = fastrand::Rng::with_seed(16);
    for (element, bytes) in [("f16", 2), ("f32", 4), ("vec2f", 8), ("vec4f", 16)] {
        let mut source = format!(
            "enable f16;
@group(0) @binding(0) var<storage, read> picks: array<u32>;
@group(0) @binding(1) var<storage, read> items: array<{element}, {LENGTH}>;
var<workgroup> tile: array<{element}, {LENGTH}>;
@compute @workgroup_size({THREADS}) fn main(@builtin(local_invocation_index) t: u32) {{\n"
        );
        // A pick past the end is out of bounds, or further on leaves its lane inactive.
        let mut picks = Vec::new();
        for nth in 0..ACCESSES {
            source += &format!("let i{nth} = picks[{}u + t];\n", nth * THREADS);
            source += &format!("if i{nth} < 600u {{ let v = tile[i{nth}] + items[i{nth}]; }}\n");
            let range = [8, 70, 200, LENGTH, 600, 900][nth];
            picks.extend((0..THREADS).map(|_| random.usize(..range)));
        }
        let scenario = json!({ "buffers": { "picks": { "data": picks }, "items": {} } });
        let folder = Folder::with_scenario("a.wgsl", &(source + "}"), scenario);

        for wave_size in [8, 32, 128] {
            let report = folder.run(&format!("cost s.json --json --wave-size {wave_size}")).json();
            for (nth, picks) in picks.chunks(THREADS).enumerate() {
                let mut ways = 0;
                let mut lines = 0;
                for wave in picks.chunks(wave_size) {
                    let in_bounds = wave.iter().enumerate().filter(|(_, pick)| **pick < LENGTH);
                    let starts: Vec<_> = in_bounds.map(|(lane, pick)| (lane, pick * bytes)).collect();
                    ways = bank_ways(&starts, bytes).max(ways);
                    lines = cache_lines(&starts, bytes).max(lines);
                }
                let counted = line(&report, (FIRST_LINE + 2 * nth + 1) as u32);
                assert_eq!(
                    [&counted["bank_ways"], &counted["cache_lines"]],
                    [ways, lines],
                    "{element}, {wave_size}, {nth}"
                );
            }
        }
    }
}

#[test]
fn structs_matrices_and_atomics_go_in_pieces() {
    let source = "struct Wide { first: f32, @size(252) gap: f32, last: f32 }
@group(0) @binding(0) var<storage, read> wide: array<Wide, 32>;
@group(0) @binding(1) var<storage, read> items: array<u32, 64>;
var<workgroup> matrices: array<mat4x4f, 32>;
var<workgroup> counts: array<atomic<u32>, 64>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {
  let matrix = matrices[t];
  atomicAdd(&counts[2u * t], 1u);
  atomicAdd(&counts[0], 1u);
  let one = wide[0];
  let shifted = items[t + 1u];
  let firsts = wide[t].first;
}";
    let report = cost_of("a.wgsl", source, "");
    // A column is one piece. Of the eight lanes of a turn, every other has its column in the same banks.
    assert_eq!(column(&report, "bank_ways", 7..=9), json!([4, 2, 1]));
    assert_eq!(line(&report, 7)["shared"]["transactions"], 4 * 4 * 4);
    // The padding of a struct is not read, so the line in its middle is not touched.
    assert_eq!(column(&report, "cache_lines", 10..=12), json!([2, 2, 32]));
    let wasteful = [10, 11, 12].map(|number| line(&report, number)["buffers"]["wasteful"].clone());
    assert_eq!(wasteful, [false, false, true]);
}

#[test]
fn a_line_runs_once_for_each_wave_iteration_and_call() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
fn twice(x: u32) -> u32 {
  let y = x + x;
  return y;
}
@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = twice(id.x) + twice(1u);
  for (var i = 0u; i < 5u; i++) { sum += i; }
  if id.x % 8u < 2u {
    out[id.x] = sum + out[id.x];
  }
  if id.x == 47u { out[id.x] = 0u; }
  if id.x > 99u {
    out[0] = 1u;
  }
}";
    let scenario = json!({ "buffers": { "out": { "count": 48 } }, "passes": [{ "workgroups": [3] }] });
    let report = Folder::with_scenario("a.wgsl", source, scenario).run("cost s.json --json --wave-size 8").json();
    // There are six waves.
    assert_eq!(column(&report, "steps", [3, 7, 8, 9, 10, 12]), json!([12, 6, 30, 6, 6, 1]));
    assert_eq!(column(&report, "active_share", [9, 10, 12]), json!([1.0, 0.25, 0.125]));
    assert_eq!(line(&report, 10)["all_steps"], 12);
    assert!(report["lines"].as_array().unwrap().iter().all(|line| line["line"] != 14));
}

/// Workgroup `n` stores with a stride of `2^n`, and a second pass in another file reads a texture.
fn two_passes() -> Folder {
    let spread = "var<workgroup> tile: array<u32, 256>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  tile[t << group.x] = t;
}";
    let fetch = "@group(0) @binding(0) var picture: texture_2d<f32>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {
  let texel = textureLoad(picture, vec2(0u, t), 0);
}";
    let scenario = json!({
        "buffers": { "picture": { "size": [32, 32], "format": "r32float" } },
        "passes": [{ "shader": "fetch.wgsl" }, { "shader": "spread.wgsl", "workgroups": [4] }],
    });
    Folder::with(&[("spread.wgsl", spread), ("fetch.wgsl", fetch), ("s.json", &scenario.to_string())])
}

fn line_of<'r>(report: &'r Value, file: &str) -> &'r Value {
    report["lines"].as_array().unwrap().iter().find(|line| line["file"] == file && line["line"] == 3).unwrap()
}

#[test]
fn every_pass_and_workgroup_counts_and_a_texture_has_no_lines() {
    let report = two_passes().run("cost s.json --json").json();
    let store = line_of(&report, "spread.wgsl");
    assert_eq!([&store["steps"], &store["bank_ways"], &store["shared"]["transactions"]], [4, 8, 1 + 2 + 4 + 8]);
    assert_eq!([&store["shared"]["worst"]["pass"], &store["shared"]["worst"]["workgroup"]], [1, 3]);
    assert_eq!(line_of(&report, "fetch.wgsl")["cache_lines"], 0);
    assert!(report["notes"].to_string().contains("textures have no count"));
}

#[test]
fn a_saved_trace_or_some_workgroups_are_counted_as_far_as_they_go() {
    let folder = two_passes();
    folder.run("run s.json --engine sim --workgroup 0..2 --save part.lanes");
    for arguments in ["part.lanes", "s.json --workgroup 0..2"] {
        assert_eq!(line_of(&folder.run(&format!("cost {arguments} --json")).json(), "spread.wgsl")["bank_ways"], 2);
        assert!(folder.run(&format!("cost {arguments}")).stdout.contains("only 3 of 5 workgroups in 2 passes"));
    }
    assert!(folder.run("cost part.lanes --versus-wave-size 8").refusal().contains("cannot be run again"));
}

#[test]
fn a_capture_costs_what_its_simulation_does() {
    let folder = Folder::with(&[("a.wgsl", TRANSPOSE)]);
    let captured = folder.on_lavapipe(8, "cost a.wgsl --json").json();
    assert_eq!(captured["engine"], "gpu");
    assert_eq!(line(&captured, 9)["bank_ways"], 8);
    assert_eq!(captured["lines"], folder.run("cost a.wgsl --json --wave-size 8").json()["lines"]);
}

#[test]
fn the_table_marks_the_worst_line_and_prints_source_as_text() {
    let source = TRANSPOSE.replace("column];", "column]; // \u{1b}[2J").replace('\n', "\r\n");
    let output = Folder::with(&[("a.wgsl", &source)]).run("cost a.wgsl");
    assert_eq!(output.status, 0);
    let marked: Vec<&str> = output.stdout.lines().filter(|row| row.starts_with('!')).collect();
    assert_eq!(marked.len(), 1);
    assert!(marked[0].split_whitespace().take(6).eq(["!", "9", "32", "100%", "32", "1"]), "{}", marked[0]);
    assert!(marked[0].ends_with("// ␛[2J"));
    for text in ["a.wgsl:9: load tile: 32-way bank conflict", "992 extra transactions", "from a model, not times"] {
        assert!(output.stdout.contains(text), "no `{text}` in {}", output.stdout);
    }
}

#[test]
fn a_run_that_does_not_end_says_so() {
    let source = "@group(0) @binding(0) var<storage, read_write> out: u32;
@compute @workgroup_size(1) fn main() { for (var i = 0u; i != 7u; i += 2u) { out = i; } }";
    let notes = cost_of("a.wgsl", source, "--max-iterations 100")["notes"].to_string();
    assert!(notes.contains("did not end") && notes.contains("only 3% of the waves' lanes"), "{notes}");
}

#[test]
fn a_comparison_follows_lines_through_an_edit() {
    let edited = TRANSPOSE
        .replace("tile[32u", "tile[33u")
        .replace("@compute", "// Padded.\n@compute")
        .replace("    items[", "    let extra = subgroupAdd(t);\n    items[");
    let folder = Folder::with(&[("slow.wgsl", TRANSPOSE), ("fast.wgsl", &edited)]);
    let report = folder.run("cost slow.wgsl fast.wgsl --json").json();
    let summary = |pair: &Value| json!([pair["a"]["line"], pair["b"]["line"], pair["differs"]]);
    let pairs: Value = report["lines"].as_array().unwrap().iter().map(summary).collect();
    let expected = json!([
        [3, 4, false],
        [4, 5, false],
        [5, 6, false],
        [7, 8, false],
        [8, 9, false],
        [null, 10, true],
        [9, 11, true]
    ]);
    assert_eq!(pairs, expected);

    let text = folder.run("cost slow.wgsl fast.wgsl").stdout;
    let changed = text.lines().find(|row| row.starts_with('*')).unwrap();
    assert!(changed.contains("9 → 11") && changed.contains("32 → 1"), "{text}");
    assert!(text.contains("slow.wgsl → fast.wgsl") && text.contains("Bank transactions: 1,056 → 64"), "{text}");
}

#[test]
fn one_file_is_compared_at_two_wave_sizes() {
    let report = cost_of("a.wgsl", TRANSPOSE, "--versus-wave-size 8");
    assert_eq!([&report["a"]["wave_size"], &report["b"]["wave_size"]], [32, 8]);
    let last = report["lines"].as_array().unwrap().last().unwrap();
    assert_eq!([&last["a"]["steps"], &last["b"]["steps"]], [32, 128]);
    assert_eq!([&last["a"]["bank_ways"], &last["b"]["bank_ways"]], [32, 8]);
}

#[test]
fn the_memory_view_has_the_same_model() {
    let source = "var<workgroup> tile: array<vec4u, 128>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {
  tile[t] = vec4(t);
  tile[2u * t] = vec4(t);
}";
    let folder = Folder::with(&[("a.wgsl", source)]);
    let draw = |options: &str| {
        folder.run(&format!("render a.wgsl --view memory --wave-size 64 -o a.svg {options}"));
        std::fs::read_to_string(folder.path("a.svg")).unwrap()
    };
    assert!(draw("--step 1").contains("no bank conflict"));
    assert!(draw("--step 2").contains("2-way bank conflict"));
    assert!(draw("--step 2 --banks").contains("worst of 8 turns: lanes 0-7"));
}

#[test]
fn vectors_in_shared_memory_are_aligned_except_in_hlsl() {
    let wgsl = "struct Item { weight: f32, place: vec4f }
var<workgroup> v3: array<vec3f, 32>;
var<workgroup> items: array<array<Item, 8>, 4>;
@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) t: u32) {
  v3[t].y = 1.0;
  items[t / 8u][t % 8u].weight = 1.0;
}";
    let hlsl = "struct Item { float weight; float4 place; };
groupshared float3 v3[32];
groupshared Item items[4][8];
[numthreads(32, 1, 1)] void main(uint t : SV_GroupIndex) {
  v3[t].y = 1.0;
  items[t / 8][t % 8].weight = 1.0;
}";
    // The strides are 4 and 8 words with padding, and 3 and 5 without.
    assert_eq!(column(&cost_of("a.wgsl", wgsl, ""), "bank_ways", [5, 6]), json!([4, 8]));
    assert_eq!(column(&cost_of("a.hlsl", hlsl, ""), "bank_ways", [5, 6]), json!([1, 1]));
}
