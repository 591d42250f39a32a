#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 3) const int BIAS = 1;
layout(constant_id = 4) const float GAIN = 1.0;
layout(constant_id = 7) const bool DOUBLED = false;
layout(constant_id = 9) const uint NEVER_SET = 11;
layout(binding = 0) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Pushed {
    layout(offset = 16) uint first;
    float scale;
    ivec2 pair;
};

void main() {
    uint i = gl_GlobalInvocationID.x;
    int value = int(float(i) * GAIN * scale) + BIAS + pair.x * pair.y;
    target[first + i] = uint(DOUBLED ? value * 2 : value) + NEVER_SET + 1000 * gl_WorkGroupID.x;
}
