// A stable sort of 64 pairs. One round of passes sorts by one digit.
struct Pair { key: u32, value: u32 }
struct Round { shift: u32 }

@group(0) @binding(0) var<uniform> params: Round;
@group(0) @binding(1) var<storage, read_write> pairs: array<Pair>;
@group(0) @binding(2) var<storage, read_write> moved: array<Pair>;
@group(0) @binding(3)
var<storage, read_write> counts: array<atomic<u32>, 16>;
@group(0) @binding(4) var<storage, read_write> offsets: array<u32, 16>;

var<workgroup> totals: array<u32, 4>;
var<workgroup> seen: array<array<atomic<u32>, 16>, 16>;

@compute @workgroup_size(16)
fn clear(@builtin(local_invocation_index) thread: u32) {
  atomicStore(&counts[thread], 0u);
}

@compute @workgroup_size(64)
fn count(@builtin(local_invocation_index) thread: u32) {
  let key: u32 = pairs[thread].key;
  let digit: u32 = (key >> params.shift) & 15u;
  atomicAdd(&counts[digit], 1u);
}

@compute @workgroup_size(16)
fn scan(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
) {
  let amount: u32 = atomicLoad(&counts[thread]);
  var start: u32 = subgroupExclusiveAdd(amount);
  let total: u32 = subgroupAdd(amount);
  if lane == 0u { totals[wave] = total; }
  workgroupBarrier();
  for (var w: u32 = 0u; w < wave; w++) {
    start += totals[w];
  }
  offsets[thread] = start;
}

@compute @workgroup_size(64)
fn scatter(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_id) wave: u32,
) {
  let pair: Pair = pairs[thread];
  let digit: u32 = (pair.key >> params.shift) & 15u;
  // How many pairs with this digit come before this one.
  var rank: u32;
  for (var d: u32 = 0u; d < 16u; d++) {
    if digit == d { rank = subgroupExclusiveAdd(1u); }
  }
  atomicAdd(&seen[wave][digit], 1u);
  workgroupBarrier();
  for (var w: u32 = 0u; w < wave; w++) {
    rank += atomicLoad(&seen[w][digit]);
  }
  let place: u32 = offsets[digit] + rank;
  moved[place] = pair;
}

@compute @workgroup_size(64)
fn copy(@builtin(local_invocation_index) thread: u32) {
  pairs[thread] = moved[thread];
}
