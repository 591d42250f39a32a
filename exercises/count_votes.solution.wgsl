// For each of 16 items, how many odd items come before it?
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(16)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let odd: bool = items[lane] % 2u == 1u;
  let votes: u32 = subgroupBallot(odd).x;
  let rank: u32 = countOneBits(extractBits(votes, 0u, lane));
  ranks[lane] = rank;
}
