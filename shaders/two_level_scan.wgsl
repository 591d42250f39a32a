// Inclusive prefix sum of 32 items. One wave must be able to hold
// the totals of all waves, so waves need at least 8 lanes.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

var<workgroup> totals: array<i32, 8>;

@compute @workgroup_size(32)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
  @builtin(num_subgroups) waves: u32,
) {
  let mine: i32 = items[thread];
  let within: i32 = subgroupInclusiveAdd(mine);
  let total: i32 = subgroupAdd(mine);
  if lane == 0u { totals[wave] = total; }
  workgroupBarrier(); // Wait for the totals.
  if thread < waves {
    totals[thread] = subgroupExclusiveAdd(totals[thread]);
  }
  workgroupBarrier();
  let carry: i32 = totals[wave];
  sums[thread] = carry + within;
}
