// Cases about the process: its input, and the ways in which it can end. Each one that ends badly first completes a
// dispatch, and then prints the input of the next as "u32 guilty: 1 2 3".
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "helpers.h"

// Submits one command buffer again for each line of the input, and prints "done N" after each.
void case_each_line(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkFence fence = create_fence(gpu);
    VkCommandBuffer commands = allocate_commands(gpu, &gpu->queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin_with(commands, 0);
    record_job(commands, &job, 1);
    end_commands(commands);
    puts("ready");
    char line[256];
    for (uint32_t number = 0; fgets(line, sizeof line, stdin) != NULL; number++) {
        submit(&gpu->queue, commands, fence);
        wait_for(gpu, fence);
        expect_step(&job.target, &job.source, 1);
        check_buffer("target", &job.target);
        printf("done %u\n", number);
    }
}

// Exits with 42, and destroys nothing.
void case_exit_status(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    run_job(gpu, &job, 1);
    check_buffer("target", &job.target);
    fprintf(stderr, "giving up\n");
    exit(42);
}

// Begins a command buffer with a harmless dispatch, and creates the input of the guilty one.
static VkCommandBuffer begin_ending(Gpu *gpu, Buffer *input) {
    Job job = create_job(gpu, 1);
    *input = create_storage(gpu, BLOCK, 2);
    print_words("guilty", input->expected, input->count);
    VkCommandBuffer commands = begin_commands(gpu);
    step_job(commands, &job, 1);
    barrier(commands, COMPUTE, COMPUTE);
    return commands;
}

// The process aborts as soon as the submission returns, without waiting for it.
void case_crash_after_submit(Gpu *gpu) {
    Job job = create_job(gpu, 3);
    VkCommandBuffer commands = begin_ending(gpu, &job.source);
    write_storage(gpu, job.set, 0, whole(&job.source));
    step_job(commands, &job, 2);
    end_commands(commands);
    submit(&gpu->queue, commands, VK_NULL_HANDLE);
    abort();
}

// A kernel stores through an address that belongs to no buffer. That ends the process on lavapipe. A GPU loses the
// device, and the program then fails.
void case_crashing_dispatch(Gpu *gpu) {
    Buffer input;
    VkCommandBuffer commands = begin_ending(gpu, &input);
    VkDeviceAddress wild = 0x1000;
    Kernel kernel = simple_kernel(gpu, "wild.comp", 1, sizeof wild);
    VkDescriptorSet set = allocate_set(gpu, kernel.set_layout);
    write_storage(gpu, set, 0, whole(&input));
    bind_kernel(commands, &kernel, set);
    push(commands, &kernel, &wild, sizeof wild);
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    fail("the store did no harm");
}

static void *announce_start(void *flags) {
    volatile const uint32_t *started = flags;
    while (*started == 0) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    printf("hanging in process %ld\n", (long)getpid());
    return NULL;
}

// A kernel never ends. Once it has started, the program prints "hanging in process ID". Lavapipe leaves any loop after
// 65,535 iterations, so there it takes the many workgroups to make it last for minutes.
void case_hanging_dispatch(Gpu *gpu) {
    Buffer input;
    VkCommandBuffer commands = begin_ending(gpu, &input);
    Buffer flags = create_storage(gpu, 2, 3);
    memset(flags.words, 0, flags.count * WORD_BYTES);
    Kernel kernel = simple_kernel(gpu, "spin.comp", 2, 0);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&input), whole(&flags)));
    vkCmdDispatch(commands, 65535, 1, 1);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, announce_start, flags.words) != 0) {
        fail("a thread could not start");
    }
    run(gpu, commands);
    fail("the kernel ended");
}
