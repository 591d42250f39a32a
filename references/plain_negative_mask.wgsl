// A bit for each negative item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> mask: u32;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&items);
  var bits: u32;
  for (var i: u32 = 0u; i < n; i++) {
    if items[i] < 0 { bits |= 1u << (i % 32u); }
  }
  mask = bits;
}
