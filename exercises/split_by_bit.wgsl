// A stable split of 16 keys by one bit.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> moved: array<u32>;
@group(0) @binding(2) var<uniform> shift: u32;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let key: u32 = keys[lane];
  let bit: u32 = (key >> shift) & 1u;
  // TODO: Work out where the key goes.
  let place: u32 = lane;
  moved[place] = key;
}
