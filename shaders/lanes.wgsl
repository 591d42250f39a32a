// Every thread squares one item.
@group(0) @binding(0) var<storage, read> items: array<i32>;
@group(0) @binding(1) var<storage, read_write> squares: array<i32>;

@compute @workgroup_size(16)
fn main(
  @builtin(local_invocation_index) thread: u32,
  @builtin(subgroup_id) wave: u32,
  @builtin(subgroup_invocation_id) lane: u32,
) {
  let mine: i32 = items[thread];
  let square: i32 = mine * mine;
  squares[thread] = square;
}
