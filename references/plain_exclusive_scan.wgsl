// START, plus the sum of the items before each.
override START: i32 = 0;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&sums));
  var sum: i32 = START;
  for (var i: u32 = 0u; i < n; i++) {
    sums[i] = sum;
    sum += items[i];
  }
}
