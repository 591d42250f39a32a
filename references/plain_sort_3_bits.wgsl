// A stable insertion sort by the three lowest bits.
@group(0) @binding(0) var<storage, read_write> keys: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&keys);
  for (var i: u32 = 0u; i < n; i++) {
    let item: u32 = keys[i];
    var at: u32 = i;
    while at > 0u && keys[at - 1u] % 8u > item % 8u {
      keys[at] = keys[at - 1u];
      at--;
    }
    keys[at] = item;
  }
}
