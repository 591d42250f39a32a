// Cases about what a dispatch is given besides its bindings: constants, a wave size, and counts of workgroups.
#include <stddef.h>

#include "helpers.h"

enum { GRID_WORDS = 64, WAVE_THREADS = 128, PUSH_OFFSET = 16 };

typedef struct {
    VkBool32 doubled;
    float gain;
    uint32_t threads;
    int32_t bias;
} Specialized;

typedef struct {
    uint32_t first;
    float scale;
    int32_t pair[2];
} Pushed;

static Kernel specialize(Gpu *gpu, VkDescriptorSetLayout set_layout, const Specialized *values) {
    // The module has no constant 50.
    VkSpecializationMapEntry entries[] = {
        {0, offsetof(Specialized, threads), WORD_BYTES}, {7, offsetof(Specialized, doubled), WORD_BYTES},
        {3, offsetof(Specialized, bias), WORD_BYTES},    {4, offsetof(Specialized, gain), WORD_BYTES},
        {50, offsetof(Specialized, bias), WORD_BYTES},
    };
    VkSpecializationInfo constants = {LENGTH(entries), entries, sizeof *values, values};
    KernelInfo info = {
        .file = "constants.comp",
        .entry = "specialized",
        .set_layouts = {set_layout},
        .push_bytes = PUSH_OFFSET + sizeof(Pushed),
        .constants = &constants,
    };
    return create_kernel(gpu, info);
}

static void expect_constants(Buffer *target, const Specialized *constants, const Pushed *pushed) {
    for (uint32_t i = 0; i < BLOCK; i++) {
        int32_t value = (int32_t)(i * constants->gain * pushed->scale) + constants->bias;
        value += pushed->pair[0] * pushed->pair[1];
        value *= constants->doubled ? 2 : 1;
        target->expected[pushed->first + i] = (uint32_t)value + 11 + 1000 * (i / constants->threads);
    }
}

// Two pipelines specialize one module. Push constants outlive a change of pipeline, and are replaced in part.
void case_constants(Gpu *gpu) {
    Specialized constants[] = {{VK_FALSE, 2.5f, 16, -40}, {VK_TRUE, -0.5f, 32, 9}};
    VkDescriptorSetLayout set_layout = storage_layout(gpu, 1, 0);
    Kernel kernels[] = {specialize(gpu, set_layout, &constants[0]), specialize(gpu, set_layout, &constants[1])};
    Buffer target = create_storage(gpu, 3 * BLOCK, 1);
    VkDescriptorSet set = allocate_set(gpu, set_layout);
    write_storage(gpu, set, 0, whole(&target));

    VkCommandBuffer commands = begin_commands(gpu);
    uint32_t unused[PUSH_OFFSET / WORD_BYTES] = {0};
    Pushed pushed = {0, 4.0f, {-3, 5}};
    push(commands, &kernels[0], unused, sizeof unused);
    vkCmdPushConstants(commands, kernels[0].layout, VK_SHADER_STAGE_COMPUTE_BIT, PUSH_OFFSET, sizeof pushed, &pushed);
    for (uint32_t i = 0; i < 3; i++) {
        const Kernel *kernel = &kernels[i % 2];
        pushed.first = i * BLOCK;
        bind_kernel(commands, kernel, set);
        vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, PUSH_OFFSET, WORD_BYTES, &pushed);
        vkCmdDispatch(commands, BLOCK / constants[i % 2].threads, 1, 1);
        barrier(commands, COMPUTE, COMPUTE);
        expect_constants(&target, &constants[i % 2], &pushed);
    }
    run(gpu, commands);
    check_buffer("target", &target);
}

static VkPhysicalDeviceVulkan13Properties wave_properties(Gpu *gpu) {
    VkPhysicalDeviceVulkan13Properties waves = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &waves};
    vkGetPhysicalDeviceProperties2(gpu->physical, &properties);
    require(waves.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT, "a required wave size");
    return waves;
}

static void scan_waves(Gpu *gpu, uint32_t wave_size) {
    KernelInfo info = {"wave.comp", .set_layouts = {storage_layout(gpu, 2, 0)}, .wave_size = wave_size};
    Kernel kernel = create_kernel(gpu, info);
    Buffer source = create_storage(gpu, WAVE_THREADS, 1);
    Buffer target = create_storage(gpu, WAVE_THREADS, 2);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&source), whole(&target)));
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    for (uint32_t i = 0; i < WAVE_THREADS; i++) {
        target.expected[i] = source.expected[i] + (i % wave_size > 0 ? target.expected[i - 1] : 0);
    }
    printf("wave size: %u\n", wave_size);
    check_buffer("sums", &target);
}

void case_wave_size(Gpu *gpu) {
    scan_waves(gpu, wave_properties(gpu).minSubgroupSize);
}

void case_two_wave_sizes(Gpu *gpu) {
    VkPhysicalDeviceVulkan13Properties waves = wave_properties(gpu);
    require(waves.minSubgroupSize != waves.maxSubgroupSize, "two wave sizes");
    scan_waves(gpu, waves.minSubgroupSize);
    scan_waves(gpu, waves.maxSubgroupSize);
}

// Binds a kernel whose only binding is `buffer`.
static void bind_alone(Gpu *gpu, VkCommandBuffer commands, KernelInfo info, const Buffer *buffer) {
    info.set_layouts[0] = storage_layout(gpu, 1, 0);
    Kernel kernel = create_kernel(gpu, info);
    VkDescriptorSet set = allocate_set(gpu, kernel.set_layout);
    write_storage(gpu, set, 0, whole(buffer));
    bind_kernel(commands, &kernel, set);
}

static void expect_grid(Buffer *grid, VkOffset3D first, VkOffset3D end) {
    for (int32_t z = first.z; z < end.z; z++) {
        for (int32_t y = first.y; y < end.y; y++) {
            for (int32_t x = first.x; x < end.x; x++) {
                grid->expected[x + 4 * y + 16 * z] = 1000 + x + 10 * y + 100 * z;
            }
        }
    }
}

// A kernel writes the counts of the next dispatch.
void case_indirect(Gpu *gpu) {
    Buffer counts = create_buffer(gpu, 8, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, 1);
    counts.words[0] = 3;
    Buffer grid = create_storage(gpu, GRID_WORDS, 2);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_alone(gpu, commands, (KernelInfo){"counts.comp"}, &counts);
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands, COMPUTE, (Use){VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT});
    bind_alone(gpu, commands, (KernelInfo){"grid.comp"}, &grid);
    vkCmdDispatchIndirect(commands, counts.handle, 4 * WORD_BYTES);
    run(gpu, commands);
    expect_grid(&grid, (VkOffset3D){0, 0, 0}, (VkOffset3D){4, 3, 2});
    check_buffer("grid", &grid);
}

// A direct and an indirect dispatch of no workgroups stand between two that do some work.
void case_empty_dispatch(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    Buffer counts = create_buffer(gpu, 3, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, 2);
    memcpy(counts.words, (uint32_t[]){2, 0, 1}, 3 * WORD_BYTES);
    VkCommandBuffer commands = begin_commands(gpu);
    step_job(commands, &job, 1);
    barrier(commands, COMPUTE, COMPUTE);
    vkCmdDispatch(commands, 0, 1, 1);
    barrier(commands, COMPUTE, COMPUTE);
    vkCmdDispatchIndirect(commands, counts.handle, 0);
    step_job(commands, &job, 2);
    run(gpu, commands);
    check_buffer("target", &job.target);
}

// The first dispatch starts at a workgroup other than 0, and the second is an ordinary one.
void case_dispatch_base(Gpu *gpu) {
    Buffer grid = create_storage(gpu, GRID_WORDS, 1);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_alone(gpu, commands, (KernelInfo){"grid.comp", .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT}, &grid);
    vkCmdDispatchBase(commands, 2, 1, 3, 2, 2, 1);
    barrier(commands, COMPUTE, COMPUTE);
    vkCmdDispatchBase(commands, 0, 0, 0, 3, 1, 1);
    run(gpu, commands);
    expect_grid(&grid, (VkOffset3D){2, 1, 3}, (VkOffset3D){4, 3, 4});
    expect_grid(&grid, (VkOffset3D){0, 0, 0}, (VkOffset3D){3, 1, 1});
    check_buffer("grid", &grid);
}
