// Sorts 8 keys, one bit in each round of passes.
struct Round { shift: u32 }

@group(0) @binding(0) var<uniform> params: Round;
@group(0) @binding(1) var<storage, read_write> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> moved: array<u32>;

@compute @workgroup_size(8)
fn split(@builtin(subgroup_invocation_id) lane: u32) {
  let key: u32 = keys[lane];
  let bit: u32 = (key >> params.shift) & 1u;
  let ones_before: u32 = subgroupExclusiveAdd(bit);
  let zeros: u32 = subgroupAdd(1u - bit);
  var place: u32 = lane - ones_before;
  if bit == 1u { place = zeros + ones_before; }
  moved[place] = key;
}

@compute @workgroup_size(8)
fn copy(@builtin(local_invocation_index) thread: u32) {
  keys[thread] = moved[thread];
}
