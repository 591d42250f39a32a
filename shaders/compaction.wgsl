// Packs the positive items at the start of a buffer.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> kept: array<i32>;
@group(0) @binding(2) var<storage, read_write> count: u32;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let keep: bool = mine > 0;
  let mask: u32 = subgroupBallot(keep).x;
  if keep {
    let place: u32 = countOneBits(extractBits(mask, 0u, lane));
    kept[place] = mine;
  }
  if lane == 0u { count = countOneBits(mask); }
}
