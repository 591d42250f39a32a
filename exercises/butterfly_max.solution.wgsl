// The largest of 8 items, in every lane.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> largest: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var best: i32 = items[lane];
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    let other: i32 = subgroupShuffleXor(best, d);
    best = max(best, other);
  }
  largest[lane] = best;
}
