// Exclusive prefix sum over the threads that a mask enables.
@group(0) @binding(0) var<uniform> enabled: vec4u;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

var<workgroup> totals: array<i32, 4>;

@compute @workgroup_size(16)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
) {
  let on: bool = extractBits(enabled.x, thread, 1u) == 1u;
  let n: u32 = 32u - countLeadingZeros(subgroupBallot(on).x);
  // A lane that is off stays in, with nothing to add, so that
  // sums can pass through it.
  let mine: i32 = select(0, items[thread], on);
  var sum: i32 = mine;
  for (var d: u32 = 1u; d < n; d *= 2u) {
    let below: i32 = subgroupShuffleUp(sum, d);
    if lane >= d { sum += below; }
  }
  var before: i32 = sum - mine;
  if lane + 1u == n { totals[wave] = sum; }
  workgroupBarrier();
  for (var w: u32 = 0u; w < wave; w++) {
    before += totals[w];
  }
  if on { sums[thread] = before; }
}
