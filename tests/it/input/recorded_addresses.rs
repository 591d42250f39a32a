//! Addresses by byte offset, and those in bytes that were read from a device.

use serde_json::{Value, json};

use super::common::{RUN, assert_refused, bytes_of};
use crate::engines::BOTH;
use crate::support::Folder;

const NODES_AT: u64 = 0x7F00_1234_0000;
const NODE_BYTES: u64 = 16;

/// Adds up a list, and leaves the address of its last node beside the sum.
const WALK: &str = "#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    layout(local_size_x = 1) in;
    layout(buffer_reference) buffer Node;
    layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value; uint spare; };
    layout(binding = 0) buffer Result { Node last; uint sum; } result;
    layout(push_constant) uniform Roots { Node head; uint steps; } roots;
    void main() {
        Node node = roots.head;
        for (uint i = 0; i < roots.steps && uint64_t(node) != 0; i++) {
            result.sum += node.value;
            result.last = node;
            node = node.next;
        }
    }";

/// The bytes of a pointer and a word, padded as a node is.
fn node(pointer: u64, value: u32) -> Vec<u8> {
    bytes_of(&[pointer as u32, (pointer >> 32) as u32, value, 0])
}

fn recorded(file: &str, bytes: u64, address: u64) -> Value {
    json!({ "file": file, "bytes": bytes, "device_address": format!("{address:#X}"), "pointers": true })
}

fn assert_passes(folder: &Folder) {
    for machine in BOTH {
        let report = machine.run(folder, "run s.json --json").json();
        assert_eq!(report["expect"], "pass", "{}", report["mismatches"]);
        assert_eq!([&report["findings"], &report["notes"]], [&json!([]); 2]);
    }
}

#[test]
fn a_long_list_leads_from_one_recorded_buffer_to_the_next() {
    // The tail starts where the nodes end, and the last node points to it.
    let count = 100_000;
    let tail_at = NODES_AT + count * NODE_BYTES;
    let scenario = json!({
        "buffers": {
            "nodes": recorded("nodes.bin", count * NODE_BYTES, NODES_AT),
            "tail": recorded("tail.bin", NODE_BYTES, tail_at),
            "idle": recorded("tail.bin", NODE_BYTES, 0x1000),
            "kept": recorded("roots.bin", NODE_BYTES, 0x2000),
            "roots": { "file": "roots.bin", "bytes": 16, "pointers": true },
            "result": { "fill": 0, "bytes": 16 },
        },
        "expect": {
            "result": { "file": "result.bin", "bytes": 16, "pointers": true },
            "kept": { "file": "roots.bin", "bytes": 16, "pointers": true },
        },
    });
    let folder = Folder::with_scenario("k.comp", WALK, scenario);
    let nodes: Vec<u8> = (0..count).flat_map(|index| node(NODES_AT + (index + 1) * NODE_BYTES, index as u32)).collect();
    folder.write("nodes.bin", nodes);
    folder.write("tail.bin", node(0, 7));
    folder.write("roots.bin", node(tail_at - 2 * NODE_BYTES, 10));
    folder.write("result.bin", node(tail_at, 99_998 + 99_999 + 7));
    assert_passes(&folder);
}

#[test]
fn set_and_transfers_change_where_a_pointer_leads() {
    let scenario = json!({
        "buffers": {
            "a": recorded("a.bin", 2 * NODE_BYTES, NODES_AT),
            "b": recorded("b.bin", NODE_BYTES, 0x1000),
            "c": recorded("c.bin", NODE_BYTES, 0x2000),
            "staging": { "file": "to_c.bin", "bytes": 16, "pointers": true },
            "constants": { "head": "&a+16", "steps": 5 },
            "result": { "fill": 0, "bytes": 16 },
        },
        "passes": [{
            "bind": { "push_constants": "constants", "0:0": "result" },
            "passes": [
                {},
                { "transfers": { "to": "constants", "file": "to_b.bin", "pointers": true } },
                { "transfers": { "to": "constants", "from": "staging", "bytes": 8 } },
                { "set": { "constants.head": "&a + 0x0" } },
            ],
        }],
        "expect": { "result": { "last": "&a[0]+0", "sum": 20 + 300 + 4000 + 1 } },
    });
    let folder = Folder::with_scenario("k.comp", WALK, scenario);
    folder.write("a.bin", [node(0, 1), node(0, 20)].concat());
    folder.write("b.bin", node(0, 300));
    folder.write("c.bin", node(0, 4000));
    folder.write("to_b.bin", 0x1000u64.to_le_bytes());
    folder.write("to_c.bin", node(0x2000, 0));
    assert_passes(&folder);
}

#[test]
fn a_buffer_may_be_bound_and_pointed_to() {
    let shader = "#version 450
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 2) in;
        layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
        layout(binding = 0) buffer Items { uint items[]; };
        layout(push_constant) uniform Roots { Words upper; };
        void main() { upper.at[gl_LocalInvocationIndex] = 10 * items[gl_LocalInvocationIndex]; }";
    let with_upper = |upper: &str| {
        let buffers = json!({ "items": [1, 2, 3, 4, 5], "Roots": { "upper": upper } });
        Folder::with_scenario("k.comp", shader, json!({ "buffers": buffers, "expect": { "items": [1, 2, 3, 10, 20] } }))
    };
    assert_passes(&with_upper("&items+12"));
    assert_eq!(with_upper("&items+4").run(&format!("{RUN} --wave-size 4 --json")).json()["expect"], "fail");
    assert_refused(&with_upper("&items+x").run(RUN), &["--> s.json:1:", "`+` takes a number of bytes"]);
    assert_refused(&with_upper("&items+0x100000000").run(RUN), &["--> s.json:1:", "past the limit"]);
}
