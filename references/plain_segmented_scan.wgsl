// An inclusive prefix sum that starts again at each head.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read> heads: array<u32>;
@group(0) @binding(2) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&items), arrayLength(&heads));
  n = min(n, arrayLength(&sums));
  var sum: i32;
  for (var i: u32 = 0u; i < n; i++) {
    if heads[i] != 0u { sum = 0; }
    sum += items[i];
    sums[i] = sum;
  }
}
