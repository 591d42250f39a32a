// The largest of 8 items, in every lane.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> largest: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var best: i32 = items[lane];
  // TODO: This is only one of the rounds.
  let other: i32 = subgroupShuffleXor(best, 1u);
  best = max(best, other);
  largest[lane] = best;
}
