// The sum of each item and its two neighbours.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&sums));
  for (var i: u32 = 0u; i < n; i++) {
    sums[i] = items[i];
    if i > 0u { sums[i] += items[i - 1u]; }
    if i + 1u < n { sums[i] += items[i + 1u]; }
  }
}
