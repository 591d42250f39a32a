//! Bindings that see a range of a buffer. The expected values are worked out by hand.

use serde_json::{Value, json};

use super::common::assert_contains;
use crate::engines::BOTH;
use crate::support::Folder;

/// Each thread writes through `first`, and then reads through `second`. `BARRIER` stands between.
const RELAY: &str = "@group(0) @binding(0) var<storage, read_write> first: array<u32>;
@group(0) @binding(1) var<storage, read_write> second: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {
  first[2u + t] = 100u * arrayLength(&first) + t;
  BARRIER
  second[2u + t] = second[1u - t] + 10u * arrayLength(&second);
}";

fn relay(barrier: &str, bind: Value) -> Folder {
    let keys = json!({ "buffers": { "pool": { "iota": 1, "count": 9 } }, "passes": [{ "bind": bind }] });
    Folder::with_scenario("k.wgsl", &RELAY.replace("BARRIER", barrier), keys)
}

#[test]
fn ranges_that_overlap_share_their_memory() {
    let folder = relay("storageBarrier();", json!({ "0:0": "pool@4..20", "0:1": "pool@12..32" }));
    for machine in BOTH {
        let report = machine.record(&folder, "s.json").report;
        assert_eq!(report["buffers"]["pool"], json!([1, 2, 3, 400, 401, 451, 450, 8, 9]));
        assert_eq!(report["findings"], json!([]));
        for view in ["flow", "dataflow", "memory", "window"] {
            assert_eq!(folder.run(&format!("render last.lanes --view {view} -o {view}.svg")).status, 0);
        }
    }
}

#[test]
fn a_race_between_ranges_is_found_only_where_they_overlap() {
    let racing =
        relay("", json!({ "0:0": "pool@4..20", "0:1": "pool@12..32" })).run("run s.json --engine sim --json").json();
    assert_eq!(racing["findings"][0]["kind"], "lockstep-race");
    assert_eq!(racing["findings"][0]["lines"], json!([4, 6]));
    assert_eq!(relay("", json!({ "0:0": "pool@0..16", "0:1": "pool@16..36" })).run("check s.json").status, 0);
}

#[test]
fn a_wrong_range_is_refused() {
    for (key, value, message) in [
        ("0:0", "pool@4..40", "past the end of `pool`, which has 36 bytes"),
        ("0:0", "pool@2..20", "multiple of 4"),
        ("0:0", "pool@8..8", "end after its start"),
        ("0:0", "pool@4-20", "no range of bytes"),
        ("0:0", "poll@4..20", "no buffer `poll`"),
        ("first", "pool@4..20", "SET:BINDING"),
    ] {
        assert_contains(relay("", json!({ key: value, "0:1": "pool" })).run("run s.json").refusal(), &[message]);
    }
}
