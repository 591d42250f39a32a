// The transpose of an 8 by 8 matrix.
@group(0) @binding(0) var<storage, read> matrix: array<i32>;
@group(0) @binding(1) var<storage, read_write> turned: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&matrix), arrayLength(&turned));
  for (var i: u32 = 0u; i < n; i++) {
    turned[i] = matrix[(i % 8u * 8u + i / 8u) % n];
  }
}
