#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32ui) readonly uniform uimage2D picture;
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    target[gl_LocalInvocationIndex] = imageLoad(picture, ivec2(gl_LocalInvocationID.xy)).x * 2;
}
