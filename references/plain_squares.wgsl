// The square of each item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> squares: array<i32>;

@compute @workgroup_size(1)
fn main() {
  let n: u32 = min(arrayLength(&items), arrayLength(&squares));
  for (var i: u32 = 0u; i < n; i++) {
    squares[i] = items[i] * items[i];
  }
}
