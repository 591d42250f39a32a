#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(push_constant) uniform Pushed { Words target; };

void main() {
    target.words[gl_LocalInvocationIndex] = source[gl_LocalInvocationIndex];
}
