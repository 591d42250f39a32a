// An exclusive prefix sum for each of the keys 0 to 3.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let key: u32 = keys[lane];
  let low: u32 = subgroupBallot((key & 1u) != 0u).x;
  let high: u32 = subgroupBallot((key & 2u) != 0u).x;
  let peers: u32 = select(~low, low, (key & 1u) != 0u)
    & select(~high, high, (key & 2u) != 0u);
  var left: u32 = extractBits(peers, 0u, lane);
  let mine: i32 = items[lane];
  var sum: i32;
  while subgroupBallot(left != 0u).x != 0u {
    let other: i32 = subgroupShuffle(mine, firstTrailingBit(left));
    if left != 0u {
      sum += other;
      left &= left - 1u;
    }
  }
  sums[lane] = sum;
}
