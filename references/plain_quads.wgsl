// The sum and the first pixel of each group of four.
@group(0) @binding(0) var<storage, read> pixels: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;
@group(0) @binding(2) var<storage, read_write> corners: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&pixels), arrayLength(&sums));
  n = min(n, arrayLength(&corners));
  for (var i: u32 = 0u; i < n; i++) {
    let first: u32 = i - i % 4u;
    var sum: i32;
    for (var j: u32 = first; j < min(first + 4u, n); j++) { sum += pixels[j]; }
    sums[i] = sum;
    corners[i] = pixels[first];
  }
}
