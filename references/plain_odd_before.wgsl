// For each item, the number of odd items before it.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&ranks));
  var count: u32;
  for (var i: u32 = 0u; i < n; i++) {
    ranks[i] = count;
    count += items[i] % 2u;
  }
}
