// The largest item, once for each item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> largest: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&largest));
  var top: i32 = items[0];
  for (var i: u32 = 1u; i < n; i++) { top = max(top, items[i]); }
  for (var i: u32 = 0u; i < n; i++) {
    largest[i] = top;
  }
}
