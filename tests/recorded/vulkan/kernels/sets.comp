#version 450
// There are gaps among the sets and among the bindings.
layout(local_size_x = 64) in;
layout(set = 0, binding = 5) readonly buffer Source { uint source[]; };
layout(set = 0, binding = 2) uniform Line { uint slope; uint intercept; };
layout(set = 2, binding = 1) writeonly buffer Target { uint target[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    target[i] = source[i] * slope + intercept + target.length();
}
