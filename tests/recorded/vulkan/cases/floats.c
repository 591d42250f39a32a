// Cases whose results differ a little from one device to the next.
#include <math.h>

#include "helpers.h"

// Runs a kernel on numbers between -1 and 1, which it also leaves in `inputs`. Returns the kernel's output.
static const void *run_on_floats(Gpu *gpu, const char *file, uint32_t output_words, float inputs[BLOCK]) {
    Kernel kernel = simple_kernel(gpu, file, 2, 0);
    Buffer source = create_storage(gpu, BLOCK, 1);
    Buffer target = create_storage(gpu, output_words, 2);
    for (uint32_t i = 0; i < BLOCK; i++) {
        inputs[i] = source.expected[i] / 500.0f - 1;
    }
    memcpy(source.words, inputs, BLOCK_BYTES);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&source), whole(&target)));
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    return target.words;
}

void case_floats(Gpu *gpu) {
    float inputs[BLOCK];
    const float *actual = run_on_floats(gpu, "floats.comp", BLOCK, inputs);
    double expected[BLOCK] = {0};
    for (uint32_t i = 0; i < BLOCK; i++) {
        for (uint32_t k = 0; k < BLOCK; k++) {
            expected[i] += exp(inputs[k]) * sin(inputs[i] + inputs[k]) / sqrt(1 + inputs[i] * inputs[i]);
        }
    }
    check_floats("f32", "sums", actual, expected, BLOCK, 1e-3);
}

// The value of a finite 16-bit float.
static float from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    float magnitude = exponent == 0 ? ldexpf(fraction, -24) : ldexpf(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

void case_halves(Gpu *gpu) {
    float inputs[BLOCK];
    const uint16_t *halves = run_on_floats(gpu, "halves.comp", BLOCK / 2, inputs);
    float actual[BLOCK];
    double expected[BLOCK] = {0};
    for (uint32_t i = 0; i < BLOCK; i++) {
        actual[i] = from_half(halves[i]);
        for (uint32_t k = 0; k < 8; k++) {
            expected[i] += inputs[i] * inputs[k] / (2.5 + inputs[i]) * exp(inputs[i]);
        }
    }
    check_floats("f16", "sums", actual, expected, BLOCK, 1e-2);
}
