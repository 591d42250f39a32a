//! The table of variables, as the window draws it.
#![cfg(feature = "gui")]

use super::*;

const KERNEL: &str = "struct Range { first: u32, last: u32 }
struct Params { @size(16) range: Range, scale: vec2f }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> results: array<u32, 4>;
const ROUNDS = 3u;
const offset = 50u;
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  var total = params.range.last;
  for (var pass_number = 0u; pass_number < ROUNDS; pass_number++) { total += t; }
  let offset = t + 1u;
  let odd = subgroupBallot(t % 2u == 1u);
  let word = odd.x;
  let lower = word & ((1u << t) - 1u);
  let digitMask = (16u << t) - 1u;
  results[t] = digitMask + total + offset + countOneBits(lower);
}";

const SCENARIO: &str =
    r#"{ "shader": "k.wgsl", "buffers": { "params": { "range": { "first": 2, "last": 9 }, "scale": [0.5, 4] } } }"#;

#[test]
fn uniforms_and_constants_are_written_once_above_the_locals_in_scope() {
    let folder = Folder::with(&[("k.wgsl", KERNEL), ("k.json", SCENARIO)]);
    let drawing = Drawing::parse(&svg(&folder, "k.json --wave-size 4 --view window --size 1920x1080"));
    let row = |label: &str, count: usize| drawing.row_contents(drawing.find(label))[..count].join(" ");

    assert_eq!(row("  uniforms", 4), "params.range.first = 2 params.range.last = 9");
    assert_eq!(row("  constants", 2), "ROUNDS = 3");
    assert_eq!(row("  total: u32", 4), "9 12 15 18");
    assert_eq!(row("  offset: u32", 4), "1 2 3 4");
    assert_eq!(row("▶ odd as bits", 4), "0 1 0 1");
    assert_eq!(row("  word as bits", 4), "0 1 0 1");
    assert_eq!(row("  lower: u32", 4), "0x0 0x0 0x2 0x2");
    assert_eq!(row("  digitMask: u32", 4), "0xF 0x1F 0x3F 0x7F");
    assert!(!drawing.has("offset ="), "the local hides the constant");
    assert!(!drawing.has("  pass_number: u32"), "its loop has ended");
}
