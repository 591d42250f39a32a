// A stable insertion sort by the four lowest bits of the key.
struct Pair { key: u32, value: u32 }

@group(0) @binding(0) var<storage, read> pairs: array<Pair>;
@group(0) @binding(1) var<storage, read_write> sorted: array<Pair>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&pairs), arrayLength(&sorted));
  for (var i: u32 = 0u; i < n; i++) {
    let item: Pair = pairs[i];
    var at: u32 = i;
    while at > 0u && sorted[at - 1u].key % 16u > item.key % 16u {
      sorted[at] = sorted[at - 1u];
      at--;
    }
    sorted[at] = item;
  }
}
