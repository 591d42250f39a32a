// Takes one slot for each positive item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> taken: u32;
@group(0) @binding(2) var<storage, read_write> count: u32;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&items);
  for (var i: u32 = 0u; i < n; i++) {
    if items[i] > 0 {
      taken |= 1u << (count % 32u);
      count++;
    }
  }
}
