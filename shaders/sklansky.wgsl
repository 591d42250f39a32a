// Inclusive prefix sum that joins blocks of 1, 2 and 4 lanes.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var sum: i32 = items[lane];
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    // From the last lane of the lower half of a block of 2d.
    let half: i32 = subgroupShuffle(sum, (lane & ~d) | (d - 1u));
    if (lane & d) != 0u { sum += half; }
  }
  sums[lane] = sum;
}
