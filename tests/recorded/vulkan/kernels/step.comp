#version 450
// The result depends on both buffers, on their lengths, and on the order of the dispatches.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(push_constant) uniform Pushed { uint add; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < target.length()) {
        target[i] = target[i] * 3 + source[i % source.length()] + add;
    }
}
