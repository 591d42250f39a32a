#version 450
#extension GL_EXT_samplerless_texture_functions : require
// Adds a texel of the first level of a view to the one that covers it in the next.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform utexture2D chain;
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    target[gl_LocalInvocationIndex] = texelFetch(chain, place, 0).x + texelFetch(chain, place / 2, 1).x;
}
