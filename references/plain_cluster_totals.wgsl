// For each item, the sum of its block of CLUSTER items.
override CLUSTER: u32 = 8u;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> totals: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&totals));
  for (var i: u32 = 0u; i < n; i++) {
    let first: u32 = i - i % CLUSTER;
    var sum: i32;
    for (var j: u32 = first; j < min(first + CLUSTER, n); j++) { sum += items[j]; }
    totals[i] = sum;
  }
}
