#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float16_t target[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    float16_t x = float16_t(source[i]);
    float16_t sum = 0.0hf;
    for (uint k = 0; k < 8; k++) {
        sum += x * float16_t(source[k]) / (2.5hf + x);
    }
    target[i] = sum * exp(x);
}
