#version 450
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(push_constant) uniform Pushed { layout(offset = 4) uint add; };
layout(location = 0) out uint color;

void main() {
    color = source[uint(gl_FragCoord.y) * 8 + uint(gl_FragCoord.x)] + add;
}
