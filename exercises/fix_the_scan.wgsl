// Inclusive prefix sum of 32 items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

var<workgroup> totals: array<i32, 8>;

@compute @workgroup_size(32)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
) {
  let mine: i32 = items[thread];
  var sum: i32 = subgroupInclusiveAdd(mine);
  let total: i32 = subgroupAdd(mine);
  if lane == 0u { totals[wave] = total; }
  for (var w: u32 = 0u; w <= wave; w++) {
    sum += totals[w];
  }
  sums[thread] = sum;
}
