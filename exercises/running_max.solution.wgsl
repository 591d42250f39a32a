// An inclusive scan of 8 items by their maximum.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> peaks: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var peak: i32 = items[lane];
  for (var d: u32 = 1u; d < 8u; d *= 2u) {
    let below: i32 = subgroupShuffleUp(peak, d);
    if lane >= d { peak = max(peak, below); }
  }
  peaks[lane] = peak;
}
