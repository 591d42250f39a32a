// Sums 8 items into lane 0.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: i32;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var sum: i32 = items[lane];
  for (var d: u32 = 4u; d > 0u; d /= 2u) {
    let above: i32 = subgroupShuffleDown(sum, d);
    // Upper lanes add undefined values, but their sums go unused.
    sum += above;
  }
  if lane == 0u { total = sum; }
}
