// Sums 64 items: first in each wave, then over the waves.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: i32;

var<workgroup> totals: array<i32, 2>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
  let mine: i32 = items[thread];
  let sum: i32 = subgroupAdd(mine);
  if thread % 32u == 0u { totals[thread / 32u] = sum; }
  workgroupBarrier();
  if thread == 0u { total = totals[0] + totals[1]; }
}
