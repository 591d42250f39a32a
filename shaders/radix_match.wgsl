// A stable sort of 16 pairs whose keys are one 4-bit digit.
struct Pair { key: u32, value: u32 }

@group(0) @binding(0) var<storage, read> pairs: array<Pair>;
@group(0) @binding(1) var<storage, read_write> sorted: array<Pair>;

var<workgroup> counts: array<u32, 16>;
var<workgroup> offsets: array<u32, 16>;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let pair: Pair = pairs[lane];
  let digit: u32 = pair.key & 15u;
  var peers: u32 = 0xFFFFu;
  for (var bit: u32 = 1u; bit < 16u; bit *= 2u) {
    let ones: u32 = subgroupBallot((digit & bit) != 0u).x;
    peers &= select(~ones, ones, (digit & bit) != 0u);
  }
  let rank: u32 = countOneBits(extractBits(peers, 0u, lane));
  if rank == 0u { counts[digit] = countOneBits(peers); }
  workgroupBarrier();
  offsets[lane] = subgroupExclusiveAdd(counts[lane]);
  workgroupBarrier();
  sorted[offsets[digit] + rank] = pair;
}
