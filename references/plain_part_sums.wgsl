// Running sums of the items that are in the mask of each.
@group(0) @binding(0) var<storage, read> parts: array<vec4u>;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> inclusive: array<i32>;
@group(0) @binding(3) var<storage, read_write> exclusive: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&parts), arrayLength(&items));
  n = min(n, arrayLength(&inclusive));
  n = min(n, arrayLength(&exclusive));
  for (var i: u32 = 0u; i < n; i++) {
    var sum: i32;
    for (var j: u32 = 0u; j < i; j++) {
      if extractBits(parts[i].x, j, 1u) == 1u { sum += items[j]; }
    }
    exclusive[i] = sum;
    inclusive[i] = sum + items[i];
  }
}
