// Exclusive prefix sum over the first n threads, given as a mask.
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
  let n: u32 = countOneBits(subgroupBallot(on).x);
  var before: i32;
  if on {
    let mine: i32 = items[thread];
    var sum: i32 = mine;
    for (var d: u32 = 1u; d < n; d *= 2u) {
      let below: i32 = subgroupShuffleUp(sum, d);
      if lane >= d { sum += below; }
    }
    before = sum - mine;
    if lane == n - 1u { totals[wave] = sum; }
  }
  workgroupBarrier();
  if on {
    for (var w: u32 = 0u; w < wave; w++) {
      before += totals[w];
    }
  }
  sums[thread] = before;
}
