// The largest of the items up to and including each.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> peaks: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&peaks));
  var peak: i32 = items[0];
  for (var i: u32 = 0u; i < n; i++) {
    peak = max(peak, items[i]);
    peaks[i] = peak;
  }
}
