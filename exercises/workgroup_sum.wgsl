// Sums 64 items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: i32;

var<workgroup> totals: array<i32, 16>;

@compute @workgroup_size(64)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
  @builtin(num_subgroups) waves: u32,
) {
  let sum: i32 = subgroupAdd(items[thread]);
  // TODO: Add the sums of the other waves.
  if thread == 0u { total = sum; }
}
