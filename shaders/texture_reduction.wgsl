// Halves an 8 by 8 texture. Each new texel is the largest of four.
@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(1) var half: texture_storage_2d<r32float, write>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32) {
  // Each quad of lanes takes one block of 2 by 2 texels.
  let block: vec2u = vec2u(thread / 4u % 4u, thread / 16u);
  let at: vec2u = block * 2u + vec2u(thread % 2u, thread / 2u % 2u);
  let texel: f32 = textureLoad(depth, at, 0).r;
  let row: f32 = max(texel, quadSwapX(texel));
  let largest: f32 = max(row, quadSwapY(row));
  if thread % 4u == 0u { textureStore(half, block, vec4f(largest)); }
}
