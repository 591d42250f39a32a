// The keys of each 2-bit digit at shift in turn, each in order.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> moved: array<u32>;
@group(0) @binding(2) var<uniform> shift: u32;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&keys), arrayLength(&moved));
  var next: u32;
  for (var digit: u32 = 0u; digit < 4u; digit++) {
    for (var i: u32 = 0u; i < n; i++) {
      if extractBits(keys[i], shift, 2u) == digit {
        moved[next] = keys[i];
        next++;
      }
    }
  }
}
