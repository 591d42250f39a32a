#version 450
layout(local_size_x = 64) in;
layout(binding = 0) uniform Line { uint slope; uint intercept; };
layout(binding = 1) buffer Target { uint target[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    target[i] = target[i] * slope + intercept;
}
