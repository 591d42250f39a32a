// Adds to each item the one at STRIDE times its index.
override STRIDE: u32 = 1u;

@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&sums));
  for (var i: u32 = 0u; i < n; i++) {
    sums[i] = items[i] + items[(i * STRIDE) % arrayLength(&items)];
  }
}
