// For each lane, the mask of the lanes with an equal key.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> masks: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let key: u32 = keys[lane];
  var peers: u32;
  var left: u32 = subgroupBallot(true).x;
  while left != 0u {
    let called: u32 = subgroupShuffle(key, firstTrailingBit(left));
    let same: u32 = subgroupBallot(key == called).x;
    if key == called { peers = same; }
    left &= ~same;
  }
  masks[lane] = peers;
}
