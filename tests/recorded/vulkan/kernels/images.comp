#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, r32ui) readonly uniform uimage2D words;
layout(binding = 1, rgba8) writeonly uniform image2D colors;
layout(binding = 2, r32ui) uniform uimage3D volume;

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    uint word = imageLoad(words, place).x;
    imageStore(colors, place, unpackUnorm4x8(word * 0x01010101));
    imageStore(volume, ivec3(place, 1), imageLoad(volume, ivec3(place, 0)) + word);
}
