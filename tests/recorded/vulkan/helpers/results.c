// Compares the device's results with the host's, and prints the host's. The tests look for those in a recording.
#include <math.h>

#include "helpers.h"

void print_words(const char *name, const uint32_t *words, uint32_t count) {
    printf("u32 %s:", name);
    for (uint32_t i = 0; i < count; i++) {
        printf(" %u", words[i]);
    }
    printf("\n");
}

void check_words(const char *name, const uint32_t *actual, const uint32_t *expected, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (actual[i] != expected[i]) {
            fprintf(stderr, "%s[%u] is %u, and should be %u\n", name, i, actual[i], expected[i]);
            fail("a result is wrong");
        }
    }
    print_words(name, expected, count);
}

void check_buffer(const char *name, const Buffer *buffer) {
    check_words(name, buffer->words, buffer->expected, buffer->count);
}

void check_floats(const char *type, const char *name, const float *actual, const double *expected, uint32_t count,
                  double tolerance) {
    printf("%s %s:", type, name);
    for (uint32_t i = 0; i < count; i++) {
        bool close = fabs(actual[i] - expected[i]) <= tolerance * fmax(1, fabs(expected[i]));
        if (!close) {
            fprintf(stderr, "%s[%u] is %g, and should be %g\n", name, i, actual[i], expected[i]);
            fail("a result is wrong");
        }
        printf(" %g", expected[i]);
    }
    printf("\n");
}
