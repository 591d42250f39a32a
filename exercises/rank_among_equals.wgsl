// For each of 16 keys, how many equal keys come before it?
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let key: u32 = keys[lane];
  var peers: u32 = 0xFFFFu;
  // TODO: Remove the lanes that have another key.
  ranks[lane] = countOneBits(extractBits(peers, 0u, lane));
}
