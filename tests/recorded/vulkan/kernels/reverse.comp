#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
shared uint tile[64];

void main() {
    tile[gl_LocalInvocationIndex] = source[gl_GlobalInvocationID.x];
    barrier();
    target[gl_GlobalInvocationID.x] = tile[63 - gl_LocalInvocationIndex];
}
