// Transposes an 8 by 8 matrix.
@group(0) @binding(0) var<storage, read> matrix: array<i32>;
@group(0) @binding(1) var<storage, read_write> turned: array<i32>;

var<workgroup> tile: array<i32, 72>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
  let row: u32 = thread / 8u;
  let column: u32 = thread % 8u;
  tile[row * 9u + column] = matrix[thread];
  turned[thread] = tile[column * 8u + row];
}
