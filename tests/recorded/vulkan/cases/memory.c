// Cases about where buffers lie, and about what changes them between dispatches.
#include "helpers.h"

// A copy, a fill and an update each change part of a buffer, in the same command buffer as the dispatches.
void case_transfers(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    Buffer staging = create_buffer(gpu, BLOCK, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, 2);
    VkCommandBuffer commands = begin_commands(gpu);
    step_job(commands, &job, 1);

    barrier(commands, COMPUTE, TRANSFER);
    VkBufferCopy region = {.srcOffset = 3 * WORD_BYTES, .dstOffset = 50 * WORD_BYTES, .size = 20 * WORD_BYTES};
    vkCmdCopyBuffer(commands, staging.handle, job.source.handle, 1, &region);
    memcpy(job.source.expected + 50, staging.expected + 3, region.size);
    barrier(commands, TRANSFER, COMPUTE);
    step_job(commands, &job, 2);

    barrier(commands, COMPUTE, TRANSFER);
    vkCmdFillBuffer(commands, job.target.handle, 100 * WORD_BYTES, VK_WHOLE_SIZE, 0x07070707);
    memset(job.target.expected + 100, 7, (JOB_WORDS - 100) * WORD_BYTES);
    barrier(commands, TRANSFER, COMPUTE);
    step_job(commands, &job, 3);

    barrier(commands, COMPUTE, TRANSFER);
    uint32_t update[] = {11, 22, 33};
    vkCmdUpdateBuffer(commands, job.target.handle, 5 * WORD_BYTES, sizeof update, update);
    memcpy(job.target.expected + 5, update, sizeof update);
    barrier(commands, TRANSFER, COMPUTE);
    step_job(commands, &job, 4);
    run(gpu, commands);
    check_buffer("target", &job.target);
}

// The host writes after the commands are recorded, and before they are submitted.
void case_host_writes(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    for (uint32_t i = 0; i < 3; i++) {
        VkCommandBuffer commands = begin_commands(gpu);
        record_job(commands, &job, i);
        fill_buffer(&job.source, 10 + i);
        job.target.words[i] = 5;
        job.target.expected[i] = 5;
        run(gpu, commands);
        expect_step(&job.target, &job.source, i);
    }
    check_buffer("target", &job.target);
}

// Runs overlap.comp on the three blocks at `words`. `low` must be the first two, and `high` the last two.
static void run_overlap(Gpu *gpu, VkDescriptorBufferInfo low, VkDescriptorBufferInfo high, const uint32_t *words,
                        uint32_t *expected) {
    Kernel kernel = simple_kernel(gpu, "overlap.comp", 2, 0);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, low, high));
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    for (uint32_t i = 0; i < BLOCK; i++) {
        expected[BLOCK + i] = expected[i] + 7;
        expected[2 * BLOCK + i] = (expected[BLOCK - 1 - i] + 7) * 2;
    }
    check_words("high", words + BLOCK, expected + BLOCK, 2 * BLOCK);
}

void case_overlapping_ranges(Gpu *gpu) {
    Buffer buffer = create_storage(gpu, 5 * BLOCK, 1);
    VkDescriptorBufferInfo low = part(&buffer, BLOCK, 2 * BLOCK);
    VkDescriptorBufferInfo high = part(&buffer, 2 * BLOCK, 2 * BLOCK);
    run_overlap(gpu, low, high, buffer.words + BLOCK, buffer.expected + BLOCK);
}

// Creates a buffer of two blocks that lies over the second and third block of another one's memory.
static VkDescriptorBufferInfo create_alias(Gpu *gpu, const Buffer *first) {
    Buffer alias = {.handle = create_unbound_buffer(gpu, 2 * BLOCK, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)};
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, alias.handle, &requirements);
    require(requirements.alignment <= BLOCK_BYTES, "buffers that are aligned to 256 bytes");
    VK(vkBindBufferMemory(gpu->device, alias.handle, first->memory, first->memory_offset + BLOCK_BYTES));
    return whole(&alias);
}

void case_shared_memory(Gpu *gpu) {
    Buffer first = create_storage(gpu, 3 * BLOCK, 1);
    run_overlap(gpu, part(&first, 0, 2 * BLOCK), create_alias(gpu, &first), first.words, first.expected);
}

// Each dispatch changes two blocks, of which the first is the one that the dispatch before changed last. The second
// dispatch reaches them through another buffer.
void case_overlap_in_turn(Gpu *gpu) {
    Kernel kernel = step_kernel(gpu, storage_layout(gpu, 2, 0));
    Buffer source = create_storage(gpu, JOB_WORDS, 1);
    Buffer target = create_storage(gpu, 4 * BLOCK, 2);
    VkDescriptorBufferInfo ranges[] = {
        part(&target, 0, JOB_WORDS),
        create_alias(gpu, &target),
        part(&target, 2 * BLOCK, JOB_WORDS),
    };
    VkCommandBuffer commands = begin_commands(gpu);
    for (uint32_t i = 0; i < LENGTH(ranges); i++) {
        bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&source), ranges[i]));
        dispatch_step(commands, &kernel, i);
        host_step(target.expected + i * BLOCK, JOB_WORDS, source.expected, JOB_WORDS, i);
    }
    run(gpu, commands);
    for (uint32_t block = 0; block < 4; block++) {
        check_words("block", target.words + block * BLOCK, target.expected + block * BLOCK, BLOCK);
    }
}

// The buffers are never mapped, and cannot be the source of a copy. The last dispatch brings the result to the host.
void case_device_local(Gpu *gpu) {
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    Buffer staging = create_buffer(gpu, JOB_WORDS, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, 1);
    Buffer source = create_device_local(gpu, JOB_WORDS, usage);
    Buffer middle = create_device_local(gpu, JOB_WORDS, usage);
    Buffer result = create_storage(gpu, JOB_WORDS, 2);
    VkCommandBuffer commands = begin_commands(gpu);
    vkCmdCopyBuffer(commands, staging.handle, source.handle, 1, &(VkBufferCopy){.size = JOB_WORDS * WORD_BYTES});
    vkCmdFillBuffer(commands, middle.handle, 0, VK_WHOLE_SIZE, 0);
    barrier(commands, TRANSFER, COMPUTE);
    run(gpu, commands);

    Kernel kernel = step_kernel(gpu, storage_layout(gpu, 2, 0));
    commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&source), whole(&middle)));
    for (uint32_t add = 1; add <= 2; add++) {
        dispatch_step(commands, &kernel, add);
        expect_step(&middle, &staging, add);
    }
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&middle), whole(&result)));
    dispatch_step(commands, &kernel, 3);
    expect_step(&result, &middle, 3);
    run(gpu, commands);
    check_buffer("result", &result);
}

// Each round destroys all that it made, so the driver is likely to give the next one the same handles.
void case_short_lived_buffers(Gpu *gpu) {
    Buffer total = create_storage(gpu, JOB_WORDS, 1);
    for (uint32_t round = 1; round <= 3; round++) {
        Gpu scope = *gpu;
        create_pools(&scope);
        Job job = {.kernel = step_kernel(&scope, storage_layout(&scope, 2, 0)), .target = total};
        job.source = create_storage(&scope, 10 * round, round);
        job.set = pair_set(&scope, &job.kernel, whole(&job.source), whole(&total));
        run_job(&scope, &job, round);
        destroy_owned(&scope);
    }
    check_buffer("total", &total);
}

// The host fills a buffer of 1 MiB with other numbers before each of eight dispatches.
void case_fresh_data(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    job.source = create_storage(gpu, 1 << 18, 2);
    write_storage(gpu, job.set, 0, whole(&job.source));
    for (uint32_t i = 0; i < 8; i++) {
        fill_buffer(&job.source, 10 + i);
        run_job(gpu, &job, i);
        check_buffer("target", &job.target);
    }
}

// A hundred dispatches read one buffer of 2 MiB, which never changes.
void case_large_buffer(Gpu *gpu) {
    enum { WORDS = 1 << 19, THREADS = 16 };
    Kernel kernel = simple_kernel(gpu, "sparse.comp", 2, WORD_BYTES);
    Buffer source = create_storage(gpu, WORDS, 1);
    Buffer target = create_storage(gpu, THREADS, 2);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&source), whole(&target)));
    for (uint32_t first = 0; first < 100; first++) {
        push(commands, &kernel, &first, sizeof first);
        vkCmdDispatch(commands, 1, 1, 1);
        barrier(commands, COMPUTE, COMPUTE);
        for (uint32_t i = 0; i < THREADS; i++) {
            target.expected[i] = target.expected[i] * 3 + source.expected[i * (WORDS / THREADS) + first];
        }
    }
    run(gpu, commands);
    check_buffer("target", &target);
}
