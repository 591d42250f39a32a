// Command buffers and their submission.
#include <pthread.h>

#include "helpers.h"

const Use COMPUTE = {
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT,
};
const Use TRANSFER = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
const Use HOST = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT};

// Only one thread at a time may use a queue.
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

VkCommandBuffer allocate_commands(Gpu *gpu, const Queue *queue, VkCommandBufferLevel level) {
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, queue->pool, level, 1};
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    return commands;
}

void begin_with(VkCommandBuffer commands, VkCommandBufferUsageFlags flags) {
    VkCommandBufferInheritanceInfo inherited = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, flags, &inherited};
    VK(vkBeginCommandBuffer(commands, &info));
}

VkCommandBuffer begin_commands(Gpu *gpu) {
    VkCommandBuffer commands = allocate_commands(gpu, &gpu->queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin_with(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    return commands;
}

void barrier(VkCommandBuffer commands, Use before, Use after) {
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, before.access, after.access};
    vkCmdPipelineBarrier(commands, before.stage, after.stage, 0, 1, &memory, 0, NULL, 0, NULL);
}

void end_commands(VkCommandBuffer commands) {
    barrier(commands, COMPUTE, HOST);
    VK(vkEndCommandBuffer(commands));
}

void submit(const Queue *queue, VkCommandBuffer commands, VkFence fence) {
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    pthread_mutex_lock(&queue_lock);
    VK(vkQueueSubmit(queue->handle, 1, &info, fence));
    pthread_mutex_unlock(&queue_lock);
}

VkFence create_fence(Gpu *gpu) {
    VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    VK(vkCreateFence(gpu->device, &info, NULL, &fence));
    own(gpu, VK_OBJECT_TYPE_FENCE, (uint64_t)fence);
    return fence;
}

void wait_for(Gpu *gpu, VkFence fence) {
    VK(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, UINT64_MAX));
    VK(vkResetFences(gpu->device, 1, &fence));
}

void run(Gpu *gpu, VkCommandBuffer commands) {
    VkFence fence = create_fence(gpu);
    end_commands(commands);
    submit(&gpu->queue, commands, fence);
    wait_for(gpu, fence);
}
