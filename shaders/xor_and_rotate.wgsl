// Swaps neighbours, swaps halves, then rotates by three.
override FLIP: u32 = 4u;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> results: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let pairs: i32 = subgroupShuffleXor(mine, 1u);
  let halves: i32 = subgroupShuffleXor(pairs, FLIP);
  let rotated: i32 = subgroupShuffle(halves, (lane + 3u) % 8u);
  results[lane] = rotated;
}
