// Which items are greater than 3?
struct Poll { some: u32, every: u32, mask: u32, count: u32 }

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> poll: Poll;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&items);
  var mask: u32;
  var count: u32;
  for (var i: u32 = 0u; i < n; i++) {
    if items[i] > 3 {
      mask |= 1u << (i % 32u);
      count++;
    }
  }
  poll = Poll(u32(count > 0u), u32(count == n), mask, count);
}
