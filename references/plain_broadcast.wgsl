// Item 5 for all, and the first item above 3 for those above 3.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> from_five: array<i32>;
@group(0) @binding(2) var<storage, read_write> from_first: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&items), arrayLength(&from_five));
  n = min(n, arrayLength(&from_first));
  var first: i32;
  for (var i: u32 = 0u; i < n; i++) {
    from_five[i] = items[5u % n];
    if items[i] > 3 {
      if first == 0 { first = items[i]; }
      from_first[i] = first;
    }
  }
}
