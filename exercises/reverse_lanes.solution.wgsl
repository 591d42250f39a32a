// Reverses 8 items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> results: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let other: i32 = subgroupShuffle(mine, 7u - lane);
  results[lane] = other;
}
