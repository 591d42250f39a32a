// A stable insertion sort by the eight lowest bits of the key.
struct Pair { key: u32, value: u32 }

@group(0) @binding(0) var<storage, read_write> pairs: array<Pair>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = arrayLength(&pairs);
  for (var i: u32 = 0u; i < n; i++) {
    let item: Pair = pairs[i];
    var at: u32 = i;
    while at > 0u && pairs[at - 1u].key % 256u > item.key % 256u {
      pairs[at] = pairs[at - 1u];
      at--;
    }
    pairs[at] = item;
  }
}
