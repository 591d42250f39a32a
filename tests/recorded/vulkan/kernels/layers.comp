#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, r32ui) readonly uniform uimage2DArray pair;
layout(binding = 1, r32ui) writeonly uniform uimage2D single;

void main() {
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    imageStore(single, place, imageLoad(pair, ivec3(place, 0)) * 1000 + imageLoad(pair, ivec3(place, 1)));
}
