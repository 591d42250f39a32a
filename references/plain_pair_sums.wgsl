// Adds to each positive item the other item of its pair.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&sums));
  for (var i: u32 = 0u; i < n; i++) {
    if items[i] > 0 { sums[i] = items[i] + items[(i ^ 1u) % n]; }
  }
}
