#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };
layout(push_constant) uniform Pushed { Words source; Words target; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    target.words[i] += source.words[i] * 5;
}
