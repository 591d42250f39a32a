// The positive items, in order, and their number.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> kept: array<i32>;
@group(0) @binding(2) var<storage, read_write> count: u32;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&kept));
  var next: u32;
  for (var i: u32 = 0u; i < n; i++) {
    if items[i] > 0 {
      kept[next] = items[i];
      next++;
    }
  }
  count = next;
}
