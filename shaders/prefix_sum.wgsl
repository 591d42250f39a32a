// Finds where pieces of given lengths start and end in a buffer.
@group(0) @binding(0) var<storage, read> lengths: array<u32>;
@group(0) @binding(1) var<storage, read_write> starts: array<u32>;
@group(0) @binding(2) var<storage, read_write> ends: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: u32 = lengths[lane];
  let end: u32 = subgroupInclusiveAdd(mine);
  let start: u32 = subgroupExclusiveAdd(mine);
  starts[lane] = start;
  ends[lane] = end;
}
