// Sorts 8 keys by merging runs of 2, 4 and 8.
@group(0) @binding(0) var<storage, read> keys: array<i32>;
@group(0) @binding(1) var<storage, read_write> sorted: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  var key: i32 = keys[lane];
  for (var run: u32 = 2u; run <= 8u; run *= 2u) {
    for (var d: u32 = run / 2u; d > 0u; d /= 2u) {
      let other: i32 = subgroupShuffleXor(key, d);
      key = select(max(key, other), min(key, other),
        ((lane & run) == 0u) == ((lane & d) == 0u));
    }
  }
  sorted[lane] = key;
}
