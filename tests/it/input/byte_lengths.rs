//! Buffers whose length is given in bytes, as a program binds them.

use lanescope_compile::Compiler;
use lanescope_core::base::progress::Progress;
use lanescope_core::files::{FilePath, Files};
use lanescope_core::run::{self, Options};
use lanescope_core::scenario::Loaded;
use lanescope_core::scenario::edit::{self, ContentsKind, Form, Section};
use serde_json::{Value, json};

use super::common::{RUN, assert_contains, assert_refused, bytes_of};
use crate::engines::BOTH;
use crate::support::Folder;

/// Adds up the pairs, and writes how many there are after the sums.
const SUM_PAIRS: &str = "#version 450
    layout(local_size_x = 2) in;
    layout(binding = 0) readonly buffer Pairs { uvec2 pairs[]; };
    layout(binding = 1) buffer Sums { uint sums[]; };
    layout(binding = 2) uniform Params { uint scale; uint bias; } params;
    void main() {
        uint t = gl_LocalInvocationIndex;
        sums[t] = (pairs[t].x + pairs[t].y) * params.scale + params.bias;
        if (t == 0) sums[2] = pairs.length();
    }";

fn sum_pairs(params: &Value, expected: &Value) -> Folder {
    let buffers = json!({
        "pairs": { "file": "pairs.bin", "bytes": 29 },
        "sums": { "fill": 0, "bytes": 15 },
        "params": params,
    });
    let folder =
        Folder::with_scenario("k.comp", SUM_PAIRS, json!({ "buffers": buffers, "expect": { "sums": expected } }));
    folder.write("pairs.bin", bytes_of(&[1, 2, 30]));
    folder.write("params.bin", bytes_of(&[10, 5, 7, 7, 7, 7, 7, 7]));
    folder.write("scale.bin", bytes_of(&[10]));
    folder.write("sums.bin", &bytes_of(&[35, 305, 3, u32::MAX])[..15]);
    folder
}

#[test]
fn a_length_may_end_within_an_element_or_pass_a_fixed_type() {
    let folder = sum_pairs(&json!({ "file": "params.bin", "bytes": 256 }), &json!({ "file": "sums.bin", "bytes": 15 }));
    for machine in BOTH {
        let report = machine.record(&folder, "s.json").report;
        assert_eq!(report["buffers"]["sums"], json!([35, 305, 3]), "{report}");
        assert_eq!((&report["expect"], &report["findings"]), (&json!("pass"), &json!([])));
        assert_contains(&folder.run("run last.lanes").stdout, &["in all 3 values"]);
        for view in ["flow", "dataflow", "memory", "window"] {
            assert_eq!(folder.run(&format!("render last.lanes --view {view} -o {view}.svg")).status, 0);
        }
    }
}

#[test]
fn a_length_short_of_a_fixed_type_is_padded_with_a_note() {
    let folder = sum_pairs(&json!({ "file": "scale.bin", "bytes": 4 }), &json!([30, 300]));
    for machine in BOTH {
        let report = machine.record(&folder, "s.json").report;
        assert_eq!(report["expect"], "pass");
        assert_eq!(report["notes"][0], "`params` has 4 bytes, and is padded with zeros to the 8 of `Params`");
    }
}

/// `head` sees the buffer as one word, and `tail` as four.
const TWO_TYPES: &str = "struct Head { first: u32 }
@group(0) @binding(0) var<storage, read_write> short: Head;
@group(0) @binding(1) var<storage, read_write> long: array<u32, 4>;
@compute @workgroup_size(1) fn head() { short.first = 1u; }
@compute @workgroup_size(1) fn tail() { long[3] = long[0] + 1u; }";

#[test]
fn a_later_pass_may_need_more_than_the_first() {
    let scenario = json!({
        "buffers": { "b": { "fill": 0, "bytes": 8 } },
        "passes": [{ "entry": "head", "bind": { "0:0": "b" } }, { "entry": "tail", "bind": { "0:1": "b" } }],
        "expect": { "b": { "file": "b.bin", "bytes": 16 } },
    });
    let folder = Folder::with_scenario("k.wgsl", TWO_TYPES, scenario);
    folder.write("b.bin", bytes_of(&[1, 0, 0, 2]));
    let output = folder.run(RUN);
    assert_eq!(output.status, 0, "{}", output.stdout);
    assert_contains(&output.stdout, &["`b` has 8 bytes, and is padded", "only the first 4 bytes of `b` are compared"]);
}

#[test]
fn an_expectation_covers_the_whole_scalars_within_its_length() {
    let params = json!({ "scale": 10, "bias": 5 });
    let compared = |expected: Value| {
        let folder = sum_pairs(&params, &expected);
        folder.write("first.bin", bytes_of(&[35]));
        folder.run(&format!("{RUN} --json")).json()["mismatches"].clone()
    };
    assert_eq!(compared(json!({ "file": "first.bin", "bytes": 7 })), json!([]));
    let zero_expected = json!([{ "place": "sums[1]", "expected": "0", "actual": "305" }]);
    assert_eq!(compared(json!({ "file": "first.bin", "bytes": 8 })), zero_expected);
}

#[test]
fn a_file_that_looks_like_text_is_taken_as_it_is() {
    let folder = sum_pairs(&json!({ "file": "params.dat", "bytes": 8 }), &json!([]));
    folder.write("params.dat", "1 2 3 4\n");
    let report = folder.run(&format!("{RUN} --json")).json();
    let [scale, bias] = [*b"1 2 ", *b"3 4\n"].map(u32::from_le_bytes);
    assert_eq!(report["buffers"]["sums"][0], scale.wrapping_mul(3).wrapping_add(bias));
    assert_eq!(report["notes"], json!([]));
}

#[test]
fn a_length_that_does_not_fit_is_refused() {
    let params = json!({ "scale": 1 });
    for (params, expected, cause) in [
        (json!({ "file": "params.bin", "bytes": 8 }), json!([]), "`bytes` is 8, but the data takes 32"),
        (json!({ "bytes": 8, "count": 1 }), json!([]), "both `count` and `bytes`"),
        (json!({ "bytes": u32::MAX }), json!([]), "outside the limit"),
        (json!({ "bytes": i32::MAX }), json!([]), "--max-buffer-mib"),
        (json!({ "fill": 0, "tolerance": 1 }), json!([]), "`tolerance` goes under `expect`"),
        (json!({ "fill": 0, "device_address": 4096 }), json!([]), "`device_address` goes with `bytes`"),
        (params.clone(), json!({ "fill": 0, "bytes": 16 }), "more is expected of `sums` than its 15 bytes"),
        (params.clone(), json!({ "fill": 0, "floats": "f8" }), "`floats` cannot be `f8`"),
        (params, json!({ "fill": 0, "tolerance": -1 }), "cannot be negative"),
    ] {
        assert_refused(&sum_pairs(&params, &expected).run(RUN), &["--> s.json:1:", cause]);
    }
}

#[test]
fn fields_with_the_names_of_these_keys_are_still_fields() {
    let shader = "struct All { bytes: u32, tolerance: u32, floats: u32, pointers: u32, device_address: u32 }
        @group(0) @binding(0) var<storage, read_write> all: All;
        @compute @workgroup_size(1) fn main() { all.bytes += 1u; }";
    let outcome = |given: Value, expected: Value| {
        let folder = Folder::with_scenario(
            "k.wgsl",
            shader,
            json!({ "buffers": { "all": given }, "expect": { "all": expected } }),
        );
        folder.write("before.bin", bytes_of(&[4, 5, 6, 7, 8]));
        folder.write("after.bin", bytes_of(&[5, 5, 6, 7, 8]));
        folder.run(&format!("{RUN} --json")).json()["expect"].clone()
    };
    let fields = json!({ "bytes": 4, "tolerance": 5, "floats": 6, "pointers": 7, "device_address": 8 });
    let before = json!({ "file": "before.bin", "bytes": 20, "pointers": true, "device_address": "0x1000" });
    let after = json!({ "file": "after.bin", "bytes": 20, "tolerance": 0.1, "floats": "f32", "pointers": true });
    assert_eq!(outcome(fields, after.clone()), "pass");
    assert_eq!(outcome(before.clone(), json!({ "bytes": 5, "tolerance": 5 })), "pass");
    assert_eq!(outcome(before, json!({ "bytes": 20 })), "fail");
    assert_eq!(outcome(json!({ "bytes": 4 }), json!([5, 0, 0, 0, 0])), "pass");
    assert_eq!(outcome(json!({ "fill": 0, "bytes": 20 }), json!([1, 0, 0, 0, 0])), "pass");
}

#[test]
fn editing_an_entry_keeps_what_a_recording_relies_on() {
    let expected = json!({ "file": "sums.bin", "bytes": 15, "tolerance": 0.5, "floats": ["f16"] });
    let folder = sum_pairs(&json!({ "fill": 0, "bytes": 64, "device_address": "0x1000" }), &expected);
    let path = FilePath::Disk(folder.path("s.json"));
    let options = Options::default();
    let scenario =
        run::load(&path, &Files::default(), &options, &mut Compiler::new(None), &Progress::default()).unwrap();
    let text = scenario.about.text.clone();
    let form = Form::of(&text, Some(Loaded { scenario: scenario.into(), faults: Vec::new() }));

    let pairs = form.entry(Section::Buffers, "pairs").unwrap();
    assert_eq!((pairs.contents.kind(), pairs.len), (Some(ContentsKind::File), Some(3)));
    let changes = [
        pairs.set_len(5, &options.limits).unwrap(),
        form.entry(Section::Buffers, "params").unwrap().set_file("scale.bin").unwrap(),
        form.entry(Section::Expect, "sums").unwrap().set_kind(ContentsKind::Constant, 0),
    ];
    let edited: Value = serde_json::from_str(&edit::apply(&text, &changes.concat()).unwrap()).unwrap();
    assert_eq!(edited["buffers"]["pairs"], json!({ "file": "pairs.bin", "bytes": 40 }));
    assert_eq!(edited["buffers"]["params"], json!({ "file": "scale.bin", "bytes": 64, "device_address": "0x1000" }));
    assert_eq!(edited["expect"]["sums"], json!({ "fill": 0, "tolerance": 0.5, "floats": ["f16"] }));
}
