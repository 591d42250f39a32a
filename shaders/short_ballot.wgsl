// Counts the odd items among 64.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> count: atomic<u32>;

@compute @workgroup_size(64)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  let odd: bool = items[thread] % 2u == 1u;
  let mask: u32 = subgroupBallot(odd).x;
  let found: u32 = countOneBits(mask);
  if lane == 0u { atomicAdd(&count, found); }
}
