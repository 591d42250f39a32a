#version 450
// The second half of `low` is the first half of `high`, so what is written through one is read through the other.
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Low { uint low[]; };
layout(binding = 1) coherent buffer High { uint high[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    high[i] = low[i] + 7;
    memoryBarrierBuffer();
    barrier();
    high[64 + i] = low[127 - i] * 2;
}
