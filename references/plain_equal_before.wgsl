// For each key, the number of earlier keys that equal it.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> ranks: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&keys), arrayLength(&ranks));
  for (var i: u32 = 0u; i < n; i++) {
    var count: u32;
    for (var j: u32 = 0u; j < i; j++) { count += u32(keys[j] == keys[i]); }
    ranks[i] = count;
  }
}
