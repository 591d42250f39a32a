// Which items are greater than 3?
struct Poll { some: u32, every: u32, mask: u32, count: u32 }

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> poll: Poll;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: i32 = items[lane];
  let big: bool = mine > 3;
  let some: bool = subgroupAny(big);
  let every: bool = subgroupAll(big);
  let mask: u32 = subgroupBallot(big).x;
  let count: u32 = countOneBits(mask);
  if lane == 0u {
    poll = Poll(u32(some), u32(every), mask, count);
  }
}
