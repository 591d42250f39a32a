// The product of two 8 by 8 matrices that are stored row by row.
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&a), arrayLength(&b));
  n = min(n, arrayLength(&product));
  for (var i: u32 = 0u; i < n; i++) {
    var sum: f32;
    for (var k: u32 = 0u; k < 8u; k++) {
      sum += a[(i - i % 8u + k) % n] * b[(k * 8u + i % 8u) % n];
    }
    product[i] = sum;
  }
}
