#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform usamplerBuffer bytes;
layout(binding = 1, r32ui) uniform uimageBuffer words;

void main() {
    int i = int(gl_GlobalInvocationID.x);
    uvec4 texel = texelFetch(bytes, i);
    imageStore(words, i, imageLoad(words, i) + texel.x + 1000 * texel.y + textureSize(bytes));
}
