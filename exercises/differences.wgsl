// The step from each item to the next.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> steps: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let left: i32 = subgroupShuffleUp(mine, 1u);
  steps[lane] = mine - left;
}
