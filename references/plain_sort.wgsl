// An insertion sort.
@group(0) @binding(0) var<storage, read> keys: array<i32>;
@group(0) @binding(1) var<storage, read_write> sorted: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&keys), arrayLength(&sorted));
  for (var i: u32 = 0u; i < n; i++) {
    let item: i32 = keys[i];
    var at: u32 = i;
    while at > 0u && sorted[at - 1u] > item {
      sorted[at] = sorted[at - 1u];
      at--;
    }
    sorted[at] = item;
  }
}
