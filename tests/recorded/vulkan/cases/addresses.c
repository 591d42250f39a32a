// Cases whose kernels reach buffers through device addresses, with no descriptor for them.
#include "helpers.h"

typedef struct {
    VkDeviceAddress next;
    uint32_t value;
    uint32_t padding;
} Node;

static Buffer create_addressed(Gpu *gpu, uint32_t count, uint32_t seed) {
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    return create_buffer(gpu, count, usage, seed);
}

// Push constants point to the start of one buffer, and into the middle of another. Then the two change roles.
void case_addresses(Gpu *gpu) {
    enum { SKIPPED = 5 };
    Kernel kernel = create_kernel(gpu, (KernelInfo){"addresses.comp", .push_bytes = 2 * sizeof(VkDeviceAddress)});
    Buffer first = create_addressed(gpu, BLOCK, 1);
    Buffer second = create_addressed(gpu, 2 * BLOCK, 2);
    VkDeviceAddress addresses[] = {address_of(gpu, &first), address_of(gpu, &second) + SKIPPED * WORD_BYTES};
    uint32_t *expected[] = {first.expected, second.expected + SKIPPED};
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, VK_NULL_HANDLE);
    for (uint32_t from = 0; from < 2; from++) {
        VkDeviceAddress pushed[] = {addresses[from], addresses[1 - from]};
        push(commands, &kernel, pushed, sizeof pushed);
        vkCmdDispatch(commands, 1, 1, 1);
        barrier(commands, COMPUTE, COMPUTE);
        for (uint32_t i = 0; i < BLOCK; i++) {
            expected[1 - from][i] += expected[from][i] * 5;
        }
    }
    run(gpu, commands);
    check_buffer("first", &first);
    check_words("second", second.words + SKIPPED, expected[1], BLOCK);
}

// The nodes of a list take turns among three buffers, of which the heads point into only one.
void case_linked_list(Gpu *gpu) {
    enum { THREADS = 4, POOLS = 3, NODES = POOLS * THREADS };
    Buffer pools[POOLS];
    for (uint32_t i = 0; i < POOLS; i++) {
        pools[i] = create_addressed(gpu, THREADS * sizeof(Node) / WORD_BYTES, i);
    }
    Buffer heads = create_storage(gpu, THREADS * sizeof(VkDeviceAddress) / WORD_BYTES, 4);
    Buffer target = create_storage(gpu, THREADS, 5);
    VkDeviceAddress next = 0;
    for (int node = NODES - 1; node >= 0; node--) {
        const Buffer *pool = &pools[node % POOLS];
        ((Node *)pool->words)[node / POOLS] = (Node){next, node + 1, 0};
        next = address_of(gpu, pool) + node / POOLS * sizeof(Node);
        if (node % POOLS == 0) {
            ((VkDeviceAddress *)heads.words)[node / POOLS] = next;
        }
    }
    Kernel kernel = simple_kernel(gpu, "list.comp", 2, 0);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, pair_set(gpu, &kernel, whole(&heads), whole(&target)));
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        target.expected[thread] = 0;
        for (uint32_t node = thread * POOLS; node < NODES; node++) {
            target.expected[thread] = target.expected[thread] * 10 + node + 1;
        }
    }
    check_buffer("folded", &target);
}
