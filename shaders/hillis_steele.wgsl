// Inclusive prefix sum that doubles the shuffle distance every round.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var sum: i32 = items[lane];
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    let below: i32 = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  sums[lane] = sum;
}
