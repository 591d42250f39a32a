// A Vulkan program with one case for each feature that `lanescope record` must handle. It knows nothing of Lanescope.
//
// `program CASE` runs a case, which checks its results against the host's own calculation and prints them. It exits
// with 1 if they are wrong, and with 77 if the device lacks a feature. `program --list` names the cases.
#include "helpers.h"

// Each case is a function in the folder `cases`, with what it needs of the device.
#define CASES(CASE)                                                 \
    CASE(constants, VULKAN_1_0)                                     \
    CASE(wave_size, WAVE_SIZE_CONTROL)                              \
    CASE(two_wave_sizes, WAVE_SIZE_CONTROL)                         \
    CASE(indirect, VULKAN_1_0)                                      \
    CASE(empty_dispatch, VULKAN_1_0)                                \
    CASE(dispatch_base, VULKAN_1_3)                                 \
    CASE(floats, VULKAN_1_0)                                        \
    CASE(halves, HALF_FLOATS)                                       \
    CASE(storage_images, VULKAN_1_0)                                \
    CASE(mip_views, VULKAN_1_3)                                     \
    CASE(layers, VULKAN_1_0)                                        \
    CASE(samplers, VULKAN_1_0)                                      \
    CASE(texel_buffers, VULKAN_1_0)                                 \
    CASE(transfers, VULKAN_1_0)                                     \
    CASE(host_writes, VULKAN_1_0)                                   \
    CASE(overlapping_ranges, VULKAN_1_0)                            \
    CASE(shared_memory, VULKAN_1_0)                                 \
    CASE(overlap_in_turn, VULKAN_1_0)                               \
    CASE(device_local, VULKAN_1_0)                                  \
    CASE(short_lived_buffers, VULKAN_1_0)                           \
    CASE(large_buffer, VULKAN_1_0)                                  \
    CASE(fresh_data, VULKAN_1_0)                                    \
    CASE(dynamic_offsets, VULKAN_1_0)                               \
    CASE(descriptor_arrays, DESCRIPTOR_ARRAYS)                      \
    CASE(descriptor_copies, VULKAN_1_0)                             \
    CASE(update_after_bind, UPDATE_AFTER_BIND)                      \
    CASE(inline_uniforms, INLINE_UNIFORMS)                          \
    CASE(update_templates, VULKAN_1_3)                              \
    CASE(push_descriptors, PUSH_DESCRIPTORS)                        \
    CASE(push_templates, PUSH_DESCRIPTORS)                          \
    CASE(descriptor_buffers, DESCRIPTOR_BUFFERS | DEVICE_ADDRESSES) \
    CASE(addresses, DEVICE_ADDRESSES)                               \
    CASE(linked_list, DEVICE_ADDRESSES)                             \
    CASE(secondary, VULKAN_1_0)                                     \
    CASE(reused, VULKAN_1_0)                                        \
    CASE(queries, PIPELINE_STATISTICS)                              \
    CASE(rare_command, LINE_STIPPLE)                                \
    CASE(missing_barrier, VULKAN_1_0)                               \
    CASE(labels, DEBUG_LABELS)                                      \
    CASE(render_pass, VULKAN_1_0)                                   \
    CASE(submit2, SYNCHRONIZATION_2 | TIMELINE_SEMAPHORES)          \
    CASE(binary_semaphores, VULKAN_1_0)                             \
    CASE(wait_before_signal, TIMELINE_SEMAPHORES)                   \
    CASE(two_queues, SECOND_QUEUE | TIMELINE_SEMAPHORES)            \
    CASE(two_families, SECOND_FAMILY)                               \
    CASE(threads, VULKAN_1_0)                                       \
    CASE(devices, VULKAN_1_0)                                       \
    CASE(instances, VULKAN_1_0)                                     \
    CASE(each_line, VULKAN_1_0)                                     \
    CASE(exit_status, VULKAN_1_0)                                   \
    CASE(crash_after_submit, VULKAN_1_0)                            \
    CASE(crashing_dispatch, DEVICE_ADDRESSES)                       \
    CASE(hanging_dispatch, VULKAN_1_0)                              \
    CASE(bench_rerecorded, VULKAN_1_0)                              \
    CASE(bench_reused, VULKAN_1_0)                                  \
    CASE(bench_job, VULKAN_1_0)

typedef struct {
    const char *name;
    void (*function)(Gpu *);
    uint32_t needs;
} Case;

#define DECLARE(name, needs) void case_##name(Gpu *gpu);
CASES(DECLARE)

#define ENTRY(name, needs) {#name, case_##name, needs},
static const Case cases[] = {CASES(ENTRY)};

int main(int count, char **arguments) {
    // What was printed must survive a crash.
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *wanted = count == 2 ? arguments[1] : "";
    if (strcmp(wanted, "--list") == 0) {
        for (uint32_t i = 0; i < LENGTH(cases); i++) {
            puts(cases[i].name);
        }
        return EXIT_SUCCESS;
    }
    for (uint32_t i = 0; i < LENGTH(cases); i++) {
        if (strcmp(wanted, cases[i].name) == 0) {
            Gpu gpu = open_gpu(cases[i].needs);
            cases[i].function(&gpu);
            close_gpu(&gpu);
            return EXIT_SUCCESS;
        }
    }
    fprintf(stderr, "usage: program CASE, or program --list\n");
    return EXIT_USAGE;
}
