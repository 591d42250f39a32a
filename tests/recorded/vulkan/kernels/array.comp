#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint words[]; } sources[3];
layout(binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    target[gl_GlobalInvocationID.x] = sources[gl_WorkGroupID.x].words[gl_LocalInvocationIndex] + 1;
}
