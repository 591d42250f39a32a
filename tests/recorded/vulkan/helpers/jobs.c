// Runs step.comp, and does the same on the host.
#include "helpers.h"

Kernel step_kernel(Gpu *gpu, VkDescriptorSetLayout set_layout) {
    return create_kernel(gpu, (KernelInfo){"step.comp", .set_layouts = {set_layout}, .push_bytes = WORD_BYTES});
}

Job create_job(Gpu *gpu, uint32_t seed) {
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    Job job = {.kernel = step_kernel(gpu, storage_layout(gpu, 2, 0))};
    job.source = create_buffer(gpu, JOB_WORDS, usage, seed);
    job.target = create_buffer(gpu, JOB_WORDS, usage, seed + 100);
    job.set = pair_set(gpu, &job.kernel, whole(&job.source), whole(&job.target));
    return job;
}

void host_step(uint32_t *target, uint32_t target_count, const uint32_t *source, uint32_t source_count, uint32_t add) {
    for (uint32_t i = 0; i < target_count; i++) {
        target[i] = target[i] * 3 + source[i % source_count] + add;
    }
}

void expect_step(Buffer *target, const Buffer *source, uint32_t add) {
    host_step(target->expected, target->count, source->expected, source->count, add);
}

void dispatch_step(VkCommandBuffer commands, const Kernel *kernel, uint32_t add) {
    barrier(commands, COMPUTE, COMPUTE);
    push(commands, kernel, &add, sizeof add);
    vkCmdDispatch(commands, JOB_WORDS / BLOCK, 1, 1);
}

void record_job(VkCommandBuffer commands, const Job *job, uint32_t add) {
    bind_kernel(commands, &job->kernel, job->set);
    dispatch_step(commands, &job->kernel, add);
}

void step_job(VkCommandBuffer commands, Job *job, uint32_t add) {
    record_job(commands, job, add);
    expect_step(&job->target, &job->source, add);
}

void run_job(Gpu *gpu, Job *job, uint32_t add) {
    VkCommandBuffer commands = begin_commands(gpu);
    step_job(commands, job, add);
    run(gpu, commands);
}
