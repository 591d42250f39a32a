// Inclusive prefix sums of segments of 16 items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read> heads: array<u32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let is_head: bool = heads[lane] != 0u || lane == 0u;
  let whole: i32 = subgroupInclusiveAdd(mine);
  // TODO: Leave out the earlier segments.
  sums[lane] = whole;
}
