//! The kernel that most tests debug, and its variants.

/// A prefix sum of 1 to 8. Line 7 calls, line 8 is a barrier, line 10 shuffles, and line 14 stores.
pub const SCAN: &str = "@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
fn twice(x: u32) -> u32 { let doubled = x * 2u; return doubled; }
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(subgroup_invocation_id) lane: u32) {
  var sum = items[id.x];
  let pair = vec2(twice(sum), 7u);
  workgroupBarrier();
  for (var d = 1u; d < 8u; d *= 2u) {
    let below = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  let root = sqrt(f32(sum) - 2.0);
  sums[id.x] = sum;
}
";

pub const SCAN_SCENARIO: &str = r#"{ // eight items
  "shader": "scan.wgsl",
  "buffers": { "items": { "iota": 1, "count": 16 }, "sums": { "count": 16 } },
  "expect": { "sums": [1, 3, 6, 10, 15, 21, 28, 36] }
}"#;

/// The scan's scenario with one more entry, such as `"workgroups": 2`.
pub fn scenario_with(entry: &str) -> String {
    SCAN_SCENARIO.replace("\"shader\"", &format!("{entry}, \"shader\""))
}

/// The scan, changed to store `value` in every element.
pub fn scan_storing(value: u32) -> String {
    SCAN.replace("= sum;", &format!("= {value}u;"))
}

/// The scan, changed to multiply. Its last element is 8! = 40320.
pub fn scan_with_products() -> String {
    SCAN.replace("sum += below", "sum *= below")
}

/// The scan, changed so that the low lanes add what they read from lanes that do not exist.
pub fn scan_without_guard() -> String {
    SCAN.replace("if lane >= d { sum += below; }", "sum += below;")
}
