// One wave multiplies two 8 by 8 matrices, stored row by row.
enable wgpu_cooperative_matrix;

alias Left = coop_mat8x8<f32, A>;
alias Right = coop_mat8x8<f32, B>;
alias Sum = coop_mat8x8<f32, C>;

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;

@compute @workgroup_size(8)
fn main() {
  let left: Left = coopLoadT<Left>(&a[0], 8);
  let right: Right = coopLoadT<Right>(&b[0], 8);
  let result: Sum = coopMultiplyAdd(left, right, Sum());
  coopStoreT(result, &product[0], 8);
}
