// The work that benches/recording.py times. ROUNDS in the environment says how often it is repeated.
#include "helpers.h"

enum { TINY_DISPATCHES = 500, JOB_DISPATCHES = 20, LARGE_WORDS = 1 << 20 };

typedef struct {
    uint32_t dispatches;
    uint32_t words;
    bool records_once;
} Work;

static uint32_t rounds(void) {
    const char *text = getenv("ROUNDS");
    return text != NULL ? strtoul(text, NULL, 10) : 1;
}

// Each dispatch has a barrier, a pipeline, a set and push constants of its own. They take turns between two buffers.
static void run_rounds(Gpu *gpu, Work work) {
    VkBufferUsageFlags transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    Kernel kernel = step_kernel(gpu, storage_layout(gpu, 2, 0));
    Buffer buffers[2];
    VkCommandBuffer commands = begin_commands(gpu);
    for (uint32_t i = 0; i < LENGTH(buffers); i++) {
        buffers[i] = create_device_local(gpu, work.words, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | transfers);
        vkCmdFillBuffer(commands, buffers[i].handle, 0, VK_WHOLE_SIZE, 0);
    }
    barrier(commands, TRANSFER, COMPUTE);
    run(gpu, commands);
    VkDescriptorSet sets[] = {
        pair_set(gpu, &kernel, whole(&buffers[1]), whole(&buffers[0])),
        pair_set(gpu, &kernel, whole(&buffers[0]), whole(&buffers[1])),
    };

    VkFence fence = create_fence(gpu);
    // All words of a buffer stay equal, so the host follows only one.
    uint32_t expected[2] = {0};
    uint32_t round_count = rounds();
    for (uint32_t round = 0; round < round_count; round++) {
        if (round == 0 || !work.records_once) {
            begin_with(commands, work.records_once ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
            for (uint32_t i = 0; i < work.dispatches; i++) {
                barrier(commands, COMPUTE, COMPUTE);
                bind_kernel(commands, &kernel, sets[i % 2]);
                push(commands, &kernel, &i, sizeof i);
                vkCmdDispatch(commands, work.words / BLOCK, 1, 1);
            }
            end_commands(commands);
        }
        submit(&gpu->queue, commands, fence);
        for (uint32_t i = 0; i < work.dispatches; i++) {
            host_step(&expected[i % 2], 1, &expected[1 - i % 2], 1, i);
        }
        wait_for(gpu, fence);
    }

    Buffer result = create_buffer(gpu, 1, transfers, 0);
    begin_with(commands, 0);
    barrier(commands, COMPUTE, TRANSFER);
    vkCmdCopyBuffer(commands, buffers[1].handle, result.handle, 1, &(VkBufferCopy){.size = WORD_BYTES});
    barrier(commands, TRANSFER, HOST);
    run(gpu, commands);
    check_words("result", result.words, &expected[1], 1);
    printf("dispatches: %u\n", round_count * work.dispatches);
}

// Many dispatches of one workgroup, which are recorded again for each submission.
void case_bench_rerecorded(Gpu *gpu) {
    run_rounds(gpu, (Work){TINY_DISPATCHES, BLOCK, .records_once = false});
}

// The same, recorded once.
void case_bench_reused(Gpu *gpu) {
    run_rounds(gpu, (Work){TINY_DISPATCHES, BLOCK, .records_once = true});
}

// A few dispatches of a million threads.
void case_bench_job(Gpu *gpu) {
    run_rounds(gpu, (Work){JOB_DISPATCHES, LARGE_WORDS, .records_once = false});
}
