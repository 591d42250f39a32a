// Sums each cluster of items into every lane of it.
override CLUSTER: u32 = 8u;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> totals: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var sum: i32 = items[lane];
  for (var d: u32 = 1u; d < CLUSTER; d *= 2u) {
    let other: i32 = subgroupShuffleXor(sum, d);
    sum += other;
  }
  totals[lane] = sum;
}
