// The layout of a quad:  0 1
//                        2 3
@group(0) @binding(0) var<storage, read> pixels: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;
@group(0) @binding(2) var<storage, read_write> corners: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) thread: u32) {
  let mine: i32 = pixels[thread];
  let across: i32 = quadSwapX(mine);
  let upright: i32 = quadSwapY(mine);
  let diagonal: i32 = quadSwapDiagonal(mine);
  let corner: i32 = quadBroadcast(mine, 0u);
  sums[thread] = mine + across + upright + diagonal;
  corners[thread] = corner;
}
