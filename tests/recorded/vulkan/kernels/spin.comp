#version 450
// Says that it has started, and waits for a flag that nobody sets.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) coherent buffer Flags { uint started; uint released; };

void main() {
    atomicExchange(started, 1);
    while (atomicAdd(released, 0) <= source[gl_LocalInvocationIndex]) {
    }
}
