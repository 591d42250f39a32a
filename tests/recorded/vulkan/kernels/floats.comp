#version 450
// Devices may approximate these functions, and may fuse the sums and products.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    float sum = 0.0;
    for (uint k = 0; k < 64; k++) {
        sum += exp(source[k]) * sin(source[i] + source[k]) / sqrt(1.0 + source[i] * source[i]);
    }
    target[i] = sum;
}
