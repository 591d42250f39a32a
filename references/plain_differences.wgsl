// Each item less the one before it. The first stays as it is.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> steps: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&steps));
  var before: i32;
  for (var i: u32 = 0u; i < n; i++) {
    steps[i] = items[i] - before;
    before = items[i];
  }
}
