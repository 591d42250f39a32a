// Sums a window of three items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let left: i32 = subgroupShuffleUp(mine, 1u);
  let right: i32 = subgroupShuffleDown(mine, 1u);
  var sum: i32 = mine;
  if lane > 0u { sum += left; }
  if lane < 7u { sum += right; }
  sums[lane] = sum;
}
