// Packs the even items among 16.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> kept: array<u32>;
@group(0) @binding(2) var<storage, read_write> count: u32;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: u32 = items[lane];
  let keep: bool = mine % 2u == 0u;
  let place: u32 = subgroupExclusiveAdd(u32(keep));
  let found: u32 = subgroupAdd(u32(keep));
  if keep { kept[place] = mine; }
  if lane == 0u { count = found; }
}
