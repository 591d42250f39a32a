// One pass of a radix sort: count, scan and scatter.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> moved: array<u32>;
@group(0) @binding(2) var<uniform> shift: u32;

// For each wave, the count of each digit.
var<workgroup> counts: array<array<u32, 4>, 8>;

@compute @workgroup_size(32)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_id) wave: u32,
  @builtin(num_subgroups) waves: u32,
) {
  let key: u32 = keys[thread];
  let digit: u32 = (key >> shift) & 3u;
  var place: u32;
  for (var d: u32 = 0u; d < 4u; d++) {
    let rank: u32 = subgroupExclusiveAdd(u32(digit == d));
    let count: u32 = subgroupAdd(u32(digit == d));
    if digit == d { place = rank; }
    if lane == 0u { counts[wave][d] = count; }
  }
  workgroupBarrier();
  for (var w: u32 = 0u; w < waves; w++) {
    for (var d: u32 = 0u; d < digit; d++) { place += counts[w][d]; }
    if w < wave { place += counts[w][digit]; }
  }
  moved[place] = key;
}
