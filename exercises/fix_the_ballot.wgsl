// For each of 128 items, how many odd items come before it?
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;

var<workgroup> counts: array<u32, 32>;

@compute @workgroup_size(128)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
) {
  let odd: bool = items[thread] % 2u == 1u;
  let votes: u32 = subgroupBallot(odd).x;
  var rank: u32 = countOneBits(extractBits(votes, 0u, lane));
  let count: u32 = countOneBits(votes);
  if lane == 0u { counts[wave] = count; }
  workgroupBarrier();
  for (var w: u32 = 0u; w < wave; w++) { rank += counts[w]; }
  ranks[thread] = rank;
}
