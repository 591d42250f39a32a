// The sum of all items.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> total: i32;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&items);
  var sum: i32;
  for (var i: u32 = 0u; i < n; i++) {
    sum += items[i];
  }
  total = sum;
}
