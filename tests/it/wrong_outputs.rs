//! Wrong outputs: the line that wrote one, the step at which it parts from a right run, and elements that nothing wrote.
//!
//! The lines that a report must name end in a comment, such as `// writes` or `// parts`.

use serde_json::{Value, json};

use crate::support::Folder;

const HEAD: &str = "@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(3) var<storage, read_write> between: array<u32>;
var<workgroup> tile: array<u32, 64>;
struct Ids {
    @builtin(local_invocation_index) t: u32,
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_id) wave: u32,
    @builtin(subgroup_size) size: u32,
}
";

/// A shader and its scenario, `s.json`.
struct Case {
    source: String,
    folder: Folder,
}

impl Case {
    fn of_source(source: String, scenario: Value) -> Self {
        Self { folder: Folder::with_scenario("k.wgsl", &source, scenario), source }
    }

    /// A kernel of 64 threads.
    fn new(body: &str, scenario: Value) -> Self {
        Self::of_source(format!("{HEAD}{}", entry("main", body)), scenario)
    }

    fn line(&self, marker: &str) -> usize {
        self.source.lines().position(|line| line.ends_with(&format!("// {marker}"))).unwrap() + 1
    }

    fn simulate(&self, options: &str) -> Value {
        self.folder.run(&format!("run s.json --json --engine sim {options}")).json()
    }

    /// Returns the explanation, which must have the runs part on the marked line.
    fn parts(&self, options: &str) -> Value {
        let explanation = self.simulate(options)["explanation"].take();
        assert_eq!(explanation["parting"]["line"], self.line("parts"), "{explanation:#}");
        assert_eq!(explanation["notes"], json!([]), "{explanation:#}");
        explanation
    }

    fn only_finding(&self) -> Value {
        let [finding] = self.simulate("")["findings"].as_array().unwrap().clone().try_into().unwrap();
        assert_eq!([&finding["kind"], &finding["severity"]], ["unwritten-output", "warning"]);
        finding
    }
}

fn entry(name: &str, body: &str) -> String {
    format!("@compute @workgroup_size(64) fn {name}(my: Ids) {{\n{body}\n}}\n")
}

/// The items are 1, 2, 3 and so on.
fn scenario(workgroups: u32, expected: &[u32]) -> Value {
    json!({
        "workgroups": workgroups,
        "buffers": { "items": { "iota": 1, "count": workgroups * 64 }, "out": { "count": expected.len() } },
        "expect": { "out": expected },
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn kinds(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| text(&finding["kind"])).collect()
}

const DOUBLE_BUT_200: &str = "if my.id.x != 200u {
    out[my.id.x] = items[my.id.x] * 2u;
} else {
    out[my.id.x] = 7u; // writes
}";

fn doubles(count: u32) -> Vec<u32> {
    (1..=count).map(|item| item * 2).collect()
}

#[test]
fn the_writer_is_named_in_a_workgroup_that_is_not_recorded() {
    let case = Case::new(DOUBLE_BUT_200, scenario(4, &doubles(256)));
    let explanation = case.simulate("")["explanation"].take();
    assert_eq!(explanation["place"], "out[200]");
    let writer = &explanation["writer"];
    assert_eq!(writer["line"], case.line("writes"));
    assert_eq!([&writer["workgroup"], &writer["wave"], &writer["lanes"]], [&json!([3, 0, 0]), &json!(0), &json!([8])]);
    assert!(explanation["right_run"].is_null() && explanation["parting"].is_null());

    let sentence = format!("`out[200]` is 7, expected 402; line {} wrote it", case.line("writes"));
    assert!(case.folder.run("run s.json --engine sim --save t.lanes").stdout.contains(&sentence));
    assert!(case.folder.run("run t.lanes").stdout.contains(&sentence));
    assert_eq!(case.folder.run("check s.json").stdout.matches(&sentence).count(), 1);
}

#[test]
fn neither_a_right_output_nor_one_with_an_error_is_explained() {
    let right = Case::new("out[my.t] = items[my.t] * 2u;", scenario(1, &doubles(64)));
    assert!(right.simulate("")["explanation"].is_null());
    let racy = Case::new("tile[my.t] = 1u; out[my.t] = tile[63u - my.t];", scenario(1, &doubles(64))).simulate("");
    assert_eq!(kinds(&racy), ["data-race"]);
    assert!(racy["explanation"].is_null());
}

const SUM_OF_TWO_WAVES: &str = "let lane = my.lane;
let sum = subgroupAdd(items[my.id.x]); // adds
if my.t % 32u == 0u { tile[my.t / 32u] = sum; } // parts
workgroupBarrier();
if my.t == 0u { out[my.group.x] = tile[0] + tile[1]; } // writes";

#[test]
fn a_sum_that_assumes_32_lanes_loses_items_in_smaller_waves_and_gathers_more_in_larger_ones() {
    let case = Case::new(SUM_OF_TWO_WAVES, scenario(1, &[64 * 65 / 2]));
    let narrow = case.parts("--wave-size 16");
    assert_eq!(narrow["writer"]["line"], case.line("writes"));
    assert_eq!(narrow["right_run"]["wave_size"], 32);
    assert!(text(&narrow["parting"]["summary"]).contains("`items[16]`"));
    assert_eq!(narrow["parting"]["wrong"]["line"], case.line("adds"));

    let wide = case.simulate("--wave-size 64")["explanation"]["parting"].take();
    assert_eq!(wide["line"], case.line("adds"));
    assert!(text(&wide["wrong"]["label"]).ends_with("gets 2080 from threads 0-63"), "{wide}");

    let check = case.folder.run("check s.json").stdout;
    assert!(check.contains("the output is right with --engine sim --wave-size 32"), "{check}");
    assert!(check.contains(&format!("the two runs part on line {}", case.line("parts"))), "{check}");
}

#[test]
fn votes_are_lost_where_a_ballot_is_cut_to_one_word_and_not_at_the_branch_on_the_lane() {
    let body = "let votes = subgroupBallot(items[my.id.x] % 2u == 1u);
        let found = countOneBits(votes.x); // parts
        if my.lane == 0u { atomicAdd(&count, found); } // writes";
    let buffers = json!({ "items": { "iota": 1, "count": 640 } });
    let case = Case::new(body, json!({ "workgroups": 10, "buffers": buffers, "expect": { "count": [320] } }));
    let writer = case.parts("--wave-size 64")["writer"].take();
    assert_eq!(writer["line"], case.line("writes"));
    assert!(text(&writer["label"]).contains("the last of 10 writes"));
}

#[test]
fn an_index_that_assumes_32_lanes_is_named_and_the_lane_is_not() {
    let body = "let lane = my.lane;
        let wave = my.t / my.size;
        let index = (wave * 32u + lane) % 64u;
        out[my.t] = items[index] * 2u; // parts";
    let parting = Case::new(body, scenario(1, &doubles(64))).parts("--wave-size 16")["parting"].take();
    assert_eq!(parting["wrong"]["label"], "thread 16 sets `index` to 32");
    assert_eq!(parting["right"]["label"], "thread 16 reads 17 from `items[16]`");
}

#[test]
fn a_scan_is_compared_with_the_nearest_wave_size_that_is_right() {
    // Only the wave just before is carried, which is enough for two waves.
    let body = "let within = subgroupInclusiveAdd(items[my.t]);
        if my.lane == my.size - 1u { tile[my.wave + 1u] = within; }
        workgroupBarrier();
        out[my.t] = tile[my.wave] + within;";
    let mut scenario = scenario(1, &(1..=16).map(|item| item * (item + 1) / 2).collect::<Vec<_>>());
    scenario["buffers"]["out"]["count"] = 64.into();
    let explanation = Case::new(body, scenario).simulate("--wave-size 4")["explanation"].take();
    assert_eq!(explanation["place"], "out[8]");
    assert_eq!(explanation["right_run"]["wave_size"], 8);
}

#[test]
fn a_total_that_is_not_stored_is_named_though_its_items_reach_the_output_of_their_own_wave() {
    let body = "let within = subgroupInclusiveAdd(items[my.t]);
        if my.t % 32u == 31u { tile[my.wave] = within; } // parts
        workgroupBarrier();
        var carry = 0u;
        for (var wave = 0u; wave < my.wave; wave++) { carry += tile[wave]; }
        out[63u - my.t] = carry + within;";
    let expected: Vec<u32> = (1..=64).rev().map(|item| item * (item + 1) / 2).collect();
    Case::new(body, scenario(1, &expected)).parts("--wave-size 16");
}

#[test]
fn an_item_that_another_overwrites_leads_to_the_rank_that_they_share() {
    let body = "let item = items[my.t];
        let rank = subgroupExclusiveAdd(1u); // parts
        if my.t < 16u { tile[rank] = item; }
        workgroupBarrier();
        if my.t < 16u { out[my.t] = tile[my.t]; }";
    let expected: Vec<u32> = (1..=16).collect();
    Case::new(body, scenario(1, &expected)).parts("--wave-size 8 --allow data-race");
}

#[test]
fn the_search_goes_back_through_a_pass_and_into_another_workgroup() {
    let first = "var item = items[my.id.x];
        if my.group.x == 5u { item = subgroupShuffleXor(item, 32u % my.size); } // parts
        between[my.id.x] = item;";
    let second = "out[my.id.x] = between[511u - my.id.x]; // writes";
    let swapped = |index: u32| if index / 64 == 5 { index ^ 32 } else { index };
    let expected: Vec<u32> = (0..512).rev().map(|index| swapped(index) + 1).collect();
    let mut scenario = scenario(8, &expected);
    scenario["buffers"]["between"] = json!({ "count": 512 });
    scenario["passes"] = json!([{ "entry": "first" }, { "entry": "second" }]);
    let case = Case::of_source(format!("{HEAD}{}{}", entry("first", first), entry("second", second)), scenario);

    let explanation = case.parts("--wave-size 32");
    assert_eq!(explanation["writer"]["pass"], 1);
    assert_eq!(explanation["writer"]["workgroup"], json!([2, 0, 0]));
    assert_eq!(explanation["parting"]["wrong"]["pass"], 0);
    assert_eq!(explanation["parting"]["wrong"]["workgroup"], json!([5, 0, 0]));
}

#[test]
fn an_output_that_depends_on_the_schedule_parts_at_the_atomic() {
    let body = "let slot = atomicAdd(&count, 1u); // parts
        out[slot] = items[my.id.x] * 2u;";
    let explanation = Case::new(body, scenario(3, &doubles(192))).parts("--schedule reverse");
    assert_eq!(explanation["right_run"]["schedule"], "forward");
}

#[test]
fn an_element_that_only_the_right_run_writes_parts_at_the_branch() {
    let body = "if my.lane == 0u { // parts
        out[my.t / 32u] = 1u;
    }";
    let case = Case::new(body, scenario(1, &[1, 1]));
    assert!(case.parts("--wave-size 64")["writer"].is_null());
    assert_eq!(kinds(&case.simulate("--wave-size 64")), ["unwritten-output"]);
}

#[test]
fn a_capture_is_explained_by_a_simulation_and_says_so() {
    let case = Case::new(SUM_OF_TWO_WAVES, scenario(1, &[64 * 65 / 2]));
    let explanation = case.folder.on_lavapipe(8, "run s.json --json").json()["explanation"].take();
    assert_eq!(explanation["simulated"], true);
    assert_eq!(explanation["parting"]["line"], case.line("parts"));
    assert!(case.folder.on_lavapipe(8, "run s.json").stdout.contains("from a simulation"));

    let short = Case::new("out[my.id.x] = items[my.id.x] * 2u;", scenario(1, &doubles(100)));
    assert_eq!(short.folder.on_lavapipe(8, "run s.json --json").json()["findings"][0]["simulated"], true);
    assert!(short.folder.on_lavapipe(8, "run s.json").stdout.contains("from a simulation"));
}

#[test]
fn a_simulation_with_another_value_does_not_explain_a_capture() {
    // The sine of so large an angle has no accuracy on a GPU.
    let body = "out[my.t] = bitcast<u32>(sin(f32(items[my.t]) * 1e9)); // writes";
    let case = Case::new(body, scenario(1, &[1]));
    let captured = case.folder.on_lavapipe(8, "run s.json --json").json();
    assert_ne!(captured["buffers"]["out"], case.simulate("")["buffers"]["out"]);

    let explanation = &captured["explanation"];
    assert_eq!(explanation["simulated"], false);
    assert_eq!(explanation["writer"]["line"], case.line("writes"));
    assert!(text(&explanation["notes"][0]).starts_with("the simulator has another value"));
}

#[test]
fn a_dispatch_that_is_rounded_down_is_too_small() {
    let body = "if my.id.x < arrayLength(&out) { out[my.id.x] = my.id.x * 2u + 2u; } // writes";
    let case = Case::new(body, scenario(2, &doubles(150)));
    let finding = case.only_finding();
    assert_eq!(finding["headline"], "22 elements of `out` are never written: `out[128]` to `out[149]`");
    assert_eq!(finding["lines"], json!([case.line("writes")]));
    assert!(text(&finding["why"]).contains("2 workgroups of 64 threads, and one more along x would write all of them"));
    assert!(case.folder.run("check s.json").stdout.contains("warning[unwritten-output]"));
    assert_eq!(kinds(&case.simulate("--allow unwritten-output")), [""; 0]);

    assert_eq!(kinds(&Case::new(body, scenario(3, &doubles(150))).simulate("")), [""; 0]);
}

#[test]
fn a_wrong_guard_or_stride_is_not_blamed_on_the_dispatch() {
    let guarded = Case::new("if my.id.x < 64u { out[my.id.x] = 1u; }", scenario(1, &[1; 100])).only_finding();
    assert!(!text(&guarded["why"]).contains("dispatch"));

    let strided = Case::new("out[my.id.x * 2u] = 1u;", scenario(1, &[1; 128])).only_finding();
    assert_eq!(strided["headline"], "64 elements of `out` are never written: `out[1]`, `out[3]`, … `out[127]`");
    assert!(!text(&strided["why"]).contains("dispatch"));
}

#[test]
fn every_unwritten_element_of_a_large_buffer_is_counted() {
    let buffers = json!({ "out": { "count": 200_000 } });
    let scenario =
        json!({ "workgroups": 100, "buffers": buffers, "expect": { "out": { "fill": 1, "count": 200_000 } } });
    let finding = Case::new("out[my.id.x] = 1u;", scenario).only_finding();
    assert_eq!(finding["headline"], "193600 elements of `out` are never written: `out[6400]` to `out[199999]`");
}

#[test]
fn a_texture_that_lacks_rows_needs_more_workgroups_along_y() {
    let source = "@group(0) @binding(0) var picture: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
            if all(id.xy < textureDimensions(picture)) { textureStore(picture, id.xy, vec4u(1u)); } // writes
        }";
    let buffers = json!({ "picture": { "size": [8, 6] } });
    let scenario = json!({ "workgroups": [2, 1], "buffers": buffers, "expect": { "picture": vec![1; 48] } });
    let case = Case::of_source(source.into(), scenario);
    let finding = case.only_finding();
    assert_eq!(finding["headline"], "16 values of `picture` are never written: `picture[4][0]` to `picture[5][7]`");
    assert_eq!(finding["lines"], json!([case.line("writes")]));
    assert!(text(&finding["why"]).contains("along y"));
}

#[test]
fn a_store_of_the_same_value_is_a_write_and_a_stopped_run_leaves_nothing_unwritten() {
    let case = Case::new("out[my.t] = 0u; // writes", scenario(1, &[1; 64]));
    let report = case.simulate("");
    assert_eq!(kinds(&report), [""; 0]);
    assert_eq!(report["explanation"]["writer"]["line"], case.line("writes"));

    let endless = Case::new("var i = 0u; while i != 1u { i += 2u; } out[my.t] = i;", scenario(1, &[1; 64]));
    assert_eq!(kinds(&endless.simulate("--max-iterations 50")), ["step-limit"]);
}

#[test]
fn a_value_that_the_scenario_sets_after_the_kernel_is_not_blamed_on_the_kernel() {
    let mut scenario = scenario(1, &[1; 64]);
    scenario["buffers"]["between"] = json!({ "count": 64 });
    scenario["passes"] = json!([{ "entry": "first" }, { "entry": "second", "set": { "out[3]": 9 } }]);
    let second = entry("second", "between[my.t] = out[my.t];");
    let case = Case::of_source(format!("{HEAD}{}{second}", entry("first", "out[my.t] = 1u;")), scenario);
    let report = case.simulate("");
    assert_eq!(kinds(&report), [""; 0]);
    assert!(report["explanation"]["writer"].is_null());
    assert_eq!(report["explanation"]["notes"], json!(["the scenario itself sets `out[3]` last, before pass 1"]));
}

#[test]
fn a_warning_that_causes_an_error_comes_first_with_or_without_steps() {
    let body = "let slot = items[my.t + 1u] - 2u;
        tile[slot] = 1u;
        workgroupBarrier();
        out[my.t] = tile[my.t];";
    let case = Case::new(body, json!({ "buffers": { "items": { "iota": 1, "count": 64 } } }));
    let checked = case.folder.run("check s.json --json").json()["runs"][0].take();
    for report in [case.simulate(""), checked] {
        let [cause, effect] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_eq!([&cause["severity"], &effect["severity"]], ["warning", "error"]);
        assert_eq!([&cause["cause"], &effect["cause"]], [&Value::Null, &json!(0)]);
    }
    for command in ["run s.json --engine sim", "check s.json"] {
        let printed = case.folder.run(command).stdout;
        assert!(printed.find("warning[").unwrap() < printed.find("error[").unwrap(), "{printed}");
        assert!(printed.contains("probably follows from the out-of-bounds"), "{printed}");
    }
}

#[test]
fn a_missed_barrier_comes_before_its_race_in_a_check() {
    let source = "#version 450
        layout(local_size_x = 8) in; layout(binding = 0) buffer O { uint o[8]; }; shared uint tile[8];
        void main() {
            uint t = gl_LocalInvocationIndex;
            tile[t] = t;
            if (t < 4u) barrier();
            o[t] = tile[(t + 4u) % 8u];
        }";
    let report = Folder::with(&[("k.comp", source)]).run("check k.comp --wave-size 4 --json").json()["runs"][0].take();
    assert_eq!(kinds(&report), ["divergent-barrier", "data-race"]);
    assert_eq!(report["findings"][1]["cause"], 0);
}

#[test]
fn a_wrapped_product_comes_before_the_index_that_it_puts_out_of_bounds() {
    let body = "let offset = items[my.t] * 0x50000000u;
        tile[offset / 0x1000000u] = 1u;";
    let case = Case::new(body, json!({ "buffers": { "items": { "fill": 5, "count": 64 } } }));
    let report = case.folder.run("check s.json --wave-size 64 --json").json()["runs"][0].take();
    assert_eq!(kinds(&report), ["integer-overflow", "out-of-bounds"]);
    assert_eq!([&report["findings"][0]["severity"], &report["findings"][1]["severity"]], ["warning", "error"]);
}
