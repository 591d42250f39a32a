//! Copies, fills and files between passes. The expected values are worked out by hand.

use serde_json::{Value, json};

use super::common::{RUN, assert_contains, assert_refused, bytes_of};
use crate::engines::BOTH;
use crate::support::Folder;

const TIMES_TEN: &str = "@group(0) @binding(0) var<storage> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> tens: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { tens[id.x] = 10u * items[id.x]; }";

/// Two passes, with `second` as the second. `keys` are added to the scenario, and its `buffers` to the usual ones.
fn two_passes(second: &Value, mut keys: Value) -> Folder {
    for (name, contents) in [("items", json!([1, 2, 3, 4])), ("tens", json!({ "count": 4 }))] {
        if keys["buffers"][name].is_null() {
            keys["buffers"][name] = contents;
        }
    }
    keys["passes"] = json!([{}, second]);
    let folder = Folder::with_scenario("k.wgsl", TIMES_TEN, keys);
    folder.write("five.bin", bytes_of(&[5]));
    folder
}

#[test]
fn transfers_are_made_in_order_and_before_set() {
    let transfers = json!([
        { "to": "staging", "from": "tens", "from_offset": 4 },
        { "to": "items", "fill": "0x7" },
        { "to": "items", "offset": 4, "bytes": 8, "from": "staging", "from_offset": 4 },
        { "to": "items", "offset": 12, "file": "five.bin" },
        { "to": "staging", "offset": 8, "file": "five.bin" },
    ]);
    let keys = json!({ "buffers": { "staging": { "bytes": 12 } }, "expect": { "staging": [20, 30, 5] } });
    let folder = two_passes(&json!({ "transfers": transfers, "set": { "items[2]": 6 } }), keys);
    for machine in BOTH {
        let report = machine.record(&folder, "s.json").report;
        assert_eq!((&report["buffers"]["tens"], &report["expect"]), (&json!([70, 300, 60, 50]), &json!("pass")));
        assert_eq!(folder.run("run last.lanes --json").json()["buffers"], report["buffers"]);
        for view in ["flow", "dataflow", "memory", "window"] {
            assert_eq!(folder.run(&format!("render last.lanes --view {view} -o {view}.svg")).status, 0);
        }
    }
    assert_eq!(folder.run("check s.json").status, 0);
}

#[test]
fn a_copy_is_made_once_even_if_the_trace_is_cut_before_it() {
    let shift = json!({ "transfers": { "to": "items", "from": "items", "from_offset": 4 } });
    let keys = json!({ "buffers": { "items": { "iota": 1, "count": 65536 }, "tens": { "count": 65536 } }, "workgroups": 16384 });
    let report = two_passes(&shift, keys).run(&format!("{RUN} --workgroup all --max-trace-mib 1 --json")).json();
    assert_eq!((&report["cut"], &report["buffers"]["tens"][0]), (&json!(true), &json!(20)));
}

#[test]
fn indirect_counts_are_read_after_the_transfers() {
    let second = json!({
        "transfers": [{ "to": "sizes", "fill": 1 }, { "to": "sizes", "bytes": 4, "from": "items", "from_offset": 4 }],
        "workgroups": { "indirect": "sizes" },
    });
    let buffers = json!({ "items": { "iota": 1, "count": 8 }, "tens": { "count": 8 }, "sizes": { "bytes": 12 } });
    let report = two_passes(&second, json!({ "buffers": buffers })).run(&format!("{RUN} --json")).json();
    assert_eq!(report["buffers"]["tens"], json!([10, 20, 30, 40, 50, 60, 70, 80]));
}

#[test]
fn a_copy_carries_unwritten_bytes_and_a_fill_replaces_them() {
    let finding_kinds = |transfers: Value| {
        let keys = json!({ "buffers": { "scratch": { "uninitialized": true, "count": 4 } } });
        let report = two_passes(&json!({ "transfers": transfers }), keys).run(&format!("{RUN} --json")).json();
        report["findings"].as_array().unwrap().iter().map(|finding| finding["kind"].clone()).collect::<Vec<_>>()
    };
    let copy = json!({ "to": "items", "from": "scratch" });
    assert_eq!(finding_kinds(json!([copy])), ["uninitialized-read"]);
    assert_eq!(finding_kinds(json!([{ "to": "scratch", "fill": 0, "bytes": 12 }, copy])), ["uninitialized-read"]);
    assert!(finding_kinds(json!([{ "to": "scratch", "fill": 0 }, copy])).is_empty());
    assert!(finding_kinds(json!([{ "to": "scratch", "from": "tens" }, copy])).is_empty());
}

#[test]
fn a_wrong_value_that_was_copied_is_not_called_unwritten() {
    let keys = json!({ "buffers": { "kept": { "count": 4 } }, "expect": { "kept": [10, 21] } });
    let output = two_passes(&json!({ "transfers": { "to": "kept", "from": "tens" } }), keys).run(RUN);
    assert_contains(&output.stdout, &["`kept[1]` is copied from `tens[1]` before pass 1"]);
    assert!(!output.stdout.contains("never written"), "{}", output.stdout);
}

#[test]
fn one_file_counts_once_against_the_limit() {
    let large = json!({ "bytes": 1 << 20 });
    let second = json!({ "for": 20, "passes": [{ "transfers": { "to": "items", "file": "large.bin" } }] });
    let folder = two_passes(&second, json!({ "buffers": { "items": large } }));
    folder.write("large.bin", bytes_of(&[3; 1 << 18]));
    assert_eq!(
        folder.run(&format!("{RUN} --max-buffer-mib 3 --json")).json()["buffers"]["tens"],
        json!([30, 30, 30, 30])
    );
}

#[test]
fn a_mistake_in_a_transfer_is_refused_at_its_place() {
    for (transfer, cause) in [
        (json!({ "to": "item", "fill": 0 }), "did you mean `items`?"),
        (json!({ "fill": 0 }), "`to` is missing"),
        (json!({ "to": "items" }), "needs one of `from`, `fill` and `file`"),
        (json!({ "to": "items", "from": "tens", "fill": 0 }), "both `from` and `fill`"),
        (json!({ "to": "items", "fill": 0, "from_offset": 4 }), "`from_offset` goes with `from`"),
        (json!({ "to": "items", "fill": 0.5 }), "0.5"),
        (json!({ "to": "items", "fill": 0, "offset": 17 }), "past the end of `items`, which has 16 bytes"),
        (json!({ "to": "items", "from": "tens", "offset": 4 }), "`items` has 16 bytes, too few for 16 at byte 4"),
        (json!({ "to": "items", "from": "tens", "from_offset": 8, "bytes": 12 }), "`tens` has 16 bytes, too few"),
        (json!({ "to": "items", "file": "five.bin", "bytes": 8 }), "`bytes` is 8, but the file has 4"),
        (json!({ "to": "items", "file": "k.wgsl" }), "raw bytes"),
        (json!({ "to": "items", "file": "none.bin" }), "no such file"),
    ] {
        let folder = two_passes(&json!({ "transfers": [transfer] }), json!({}));
        assert_refused(&folder.run(RUN), &["--> s.json:1:", cause]);
    }
}
