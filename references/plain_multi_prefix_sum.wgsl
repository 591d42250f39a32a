// The sum of the earlier items whose keys have the same two low bits.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&keys), arrayLength(&items));
  n = min(n, arrayLength(&sums));
  var totals: array<i32, 4>;
  for (var i: u32 = 0u; i < n; i++) {
    sums[i] = totals[keys[i] % 4u];
    totals[keys[i] % 4u] += items[i];
  }
}
