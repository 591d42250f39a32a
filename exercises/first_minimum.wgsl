// The index of the first smallest item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> position: u32;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let least: i32 = subgroupMin(mine);
  // TODO: Find the first lane that holds it.
  let first: u32 = 0u;
  if lane == 0u { position = first; }
}
