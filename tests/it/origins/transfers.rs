//! Origins that lead through the copies and fills between passes.

use lanescope_core::analysis::{Input, written_before};
use lanescope_core::scenario::{PassId, ResourceId};
use serde_json::json;

use super::{capture, simulate};
use crate::support::Folder;

#[test]
fn a_copied_value_comes_from_the_store_that_wrote_its_source() {
    let shader = "@group(0) @binding(0) var<storage> a: array<u32, 4>;
        @group(0) @binding(1) var<storage, read_write> b: array<u32, 4>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) { b[t] = 10u * a[t]; }";
    let transfers = json!([
        { "to": "a", "offset": 12, "bytes": 4, "from": "a" },
        { "to": "a", "bytes": 4, "from": "b", "from_offset": 8 },
        { "to": "a", "offset": 4, "bytes": 4, "fill": 9 },
        { "to": "b", "fill": 0 },
    ]);
    let scenario = json!({ "buffers": { "a": [1, 2, 3, 4], "b": [] }, "passes": [{}, { "transfers": transfers }] });
    let folder = Folder::with_scenario("k.wgsl", shader, scenario);

    for trace in [simulate(&folder, "s.json"), capture(&folder, "s.json")] {
        let named = |name| ResourceId::new(trace.resources.iter().position(|buffer| buffer.name == name).unwrap());
        let describe = |name, offset| {
            let input = written_before(&trace, named(name), offset, PassId(1));
            let origin = match input {
                Input::Value { spot, .. } => format!("lane {} of pass {}", spot.lane, trace.step(spot.step).wave.pass),
                Input::Given(at) => format!("the input at byte {}", at.offset),
                Input::Set { .. } => "the scenario".into(),
                other => format!("{other:?}"),
            };
            format!("{} from {origin}", input.readings(&trace)[0].number)
        };
        assert_eq!(describe("a", 0), "30 from lane 2 of pass 0");
        assert_eq!(describe("a", 4), "9 from the scenario");
        assert_eq!(describe("a", 8), "3 from the input at byte 8");
        assert_eq!(describe("a", 12), "1 from the input at byte 0");
        assert_eq!(describe("b", 8), "0 from the scenario");
    }
}
