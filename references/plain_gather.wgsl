// The items that the first half of the table names, each twice.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read> sources: array<u32>;
@group(0) @binding(2) var<storage, read_write> results: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&items), arrayLength(&sources));
  n = min(n, arrayLength(&results));
  for (var i: u32 = 0u; i < n; i++) {
    results[i] = items[sources[i / 2u] % n];
  }
}
