// Exclusive prefix sum of 32 items, by 8 lanes.
@group(0) @binding(0) var<storage, read> items: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> sums: array<vec4i>;

@compute @workgroup_size(8)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let mine: vec4i = items[lane];
  // TODO: Start from the sum of the lanes below.
  var sum: i32 = 0;
  var own: vec4i;
  for (var i: u32 = 0u; i < 4u; i++) {
    own[i] = sum;
    sum += mine[i];
  }
  sums[lane] = own;
}
