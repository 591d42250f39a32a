// For each of 16 keys, how many equal keys come before it?
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let key: u32 = keys[lane];
  var peers: u32 = 0xFFFFu;
  for (var bit: u32 = 1u; bit < 8u; bit *= 2u) {
    let is_set: bool = (key & bit) != 0u;
    let ones: u32 = subgroupBallot(is_set).x;
    peers &= select(~ones, ones, is_set);
  }
  ranks[lane] = countOneBits(extractBits(peers, 0u, lane));
}
