// Sums 8 items in shared memory, within one wave.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: i32;

var<workgroup> partial: array<i32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  partial[lane] = items[lane];
  for (var d: u32 = 4u; d > 0u; d /= 2u) {
    subgroupBarrier();
    if lane < d {
      partial[lane] += partial[lane + d];
    }
  }
  if lane == 0u { total = partial[0]; }
}
