#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform utexture2D finer;
layout(binding = 1, r32ui) writeonly uniform uimage2D coarser;

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    uvec4 sum = uvec4(0);
    for (int i = 0; i < 4; i++) {
        sum += texelFetch(finer, 2 * place + ivec2(i % 2, i / 2), 0);
    }
    imageStore(coarser, place, sum);
}
