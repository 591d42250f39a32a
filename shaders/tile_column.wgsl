// Reverses 32 items by way of the first column of a tile, whose
// 32 rows are WIDTH words long.
override WIDTH: u32 = 32u;

@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> results: array<i32>;

var<workgroup> tile: array<i32, 32 * 34>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) thread: u32) {
  let mine: i32 = items[thread];
  tile[thread * WIDTH] = mine;
  workgroupBarrier();
  let other: i32 = tile[(31u - thread) * WIDTH];
  results[thread] = other;
}
