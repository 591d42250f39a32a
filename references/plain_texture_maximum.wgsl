// The largest texel of each block of 2 by 2.
@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(1) var half: texture_storage_2d<r32float, write>;

@compute @workgroup_size(1)
fn main() {
  let size: vec2u = min(textureDimensions(half), textureDimensions(depth) / 2u);
  for (var y: u32 = 0u; y < size.y; y++) {
    for (var x: u32 = 0u; x < size.x; x++) {
      var largest: f32 = textureLoad(depth, vec2u(x, y) * 2u, 0).r;
      for (var i: u32 = 1u; i < 4u; i++) {
        let at: vec2u = vec2u(x, y) * 2u + vec2u(i % 2u, i / 2u);
        largest = max(largest, textureLoad(depth, at, 0).r);
      }
      textureStore(half, vec2u(x, y), vec4f(largest));
    }
  }
}
