// Two swaps and a rotation, as one permutation.
override FLIP: u32 = 4u;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> results: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&results));
  for (var i: u32 = 0u; i < n; i++) {
    results[i] = items[(((i + 3u) % 8u) ^ FLIP ^ 1u) % n];
  }
}
