// Halves even items and triples odd ones, then halves until below 4.
@group(0) @binding(0) var<storage, read> items: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&results));
  for (var i: u32 = 0u; i < n; i++) {
    var value: u32 = select(items[i] * 3u, items[i] / 2u, items[i] % 2u == 0u);
    while value >= 4u { value /= 2u; }
    results[i] = value;
  }
}
