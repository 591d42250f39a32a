// The index of the first of the smallest items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> position: u32;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&items);
  var best: u32;
  for (var i: u32 = 0u; i < n; i++) {
    if items[i] < items[best] { best = i; }
  }
  position = best;
}
