// Running sums and products of the items that have the same part.
@group(0) @binding(0) var<storage, read> parts: array<vec4u>;
@group(0) @binding(1) var<storage, read> items: array<i32>;
@group(0) @binding(2) var<storage, read_write> inclusive_sum: array<i32>;
@group(0) @binding(3) var<storage, read_write> exclusive_sum: array<i32>;
@group(0) @binding(4)
var<storage, read_write> inclusive_product: array<i32>;
@group(0) @binding(5)
var<storage, read_write> exclusive_product: array<i32>;

@compute @workgroup_size(1)
fn main() {
  var n: u32 = min(arrayLength(&parts), arrayLength(&items));
  n = min(n, arrayLength(&inclusive_sum));
  n = min(n, arrayLength(&exclusive_sum));
  n = min(n, arrayLength(&inclusive_product));
  n = min(n, arrayLength(&exclusive_product));
  for (var i: u32 = 0u; i < n; i++) {
    var sum: i32;
    var product: i32 = 1;
    for (var j: u32 = 0u; j < i; j++) {
      if parts[j].x == parts[i].x {
        sum += items[j];
        product *= items[j];
      }
    }
    exclusive_sum[i] = sum;
    inclusive_sum[i] = sum + items[i];
    exclusive_product[i] = product;
    inclusive_product[i] = product * items[i];
  }
}
