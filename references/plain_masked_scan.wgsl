// For each enabled item, the sum of the enabled items before it.
@group(0) @binding(0) var<uniform> enabled: vec4u;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&sums));
  var sum: i32;
  for (var i: u32 = 0u; i < n; i++) {
    if extractBits(enabled.x, i, 1u) == 1u {
      sums[i] = sum;
      sum += items[i];
    }
  }
}
