#version 450
// Reads a few words that lie far apart in a large buffer.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(push_constant) uniform Pushed { uint first; };

void main() {
    uint i = gl_LocalInvocationIndex;
    target[i] = target[i] * 3 + source[i * (source.length() / 16) + first];
}
