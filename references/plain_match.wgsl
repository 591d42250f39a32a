// For each key, a bit for every key that equals it.
@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> masks: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&keys), arrayLength(&masks));
  for (var i: u32 = 0u; i < n; i++) {
    var mask: u32;
    for (var j: u32 = 0u; j < min(n, 32u); j++) {
      if keys[j] == keys[i] { mask |= 1u << j; }
    }
    masks[i] = mask;
  }
}
