// Cases about submissions, semaphores and queues.
#include "helpers.h"

static VkSemaphore create_semaphore(Gpu *gpu, VkSemaphoreType type) {
    VkSemaphoreTypeCreateInfo typed = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = type};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    if (type == VK_SEMAPHORE_TYPE_TIMELINE) {
        info.pNext = &typed;
    }
    VkSemaphore semaphore;
    VK(vkCreateSemaphore(gpu->device, &info, NULL, &semaphore));
    own(gpu, VK_OBJECT_TYPE_SEMAPHORE, (uint64_t)semaphore);
    return semaphore;
}

static void wait_on_host(Gpu *gpu, VkSemaphore timeline, uint64_t value) {
    VkSemaphoreWaitInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &value};
    VK(vkWaitSemaphores(gpu->device, &info, UINT64_MAX));
}

// A finished command buffer with one step of a job.
static VkCommandBuffer job_commands(Gpu *gpu, const Job *job, uint32_t add) {
    VkCommandBuffer commands = begin_commands(gpu);
    record_job(commands, job, add);
    end_commands(commands);
    return commands;
}

// One call submits two batches, which a timeline semaphore orders. The first has two dispatches and a barrier.
void case_submit2(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkCommandBuffer first = begin_commands(gpu);
    step_job(first, &job, 1);
    VkMemoryBarrier2 memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        .srcAccessMask = VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
        .dstStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        .dstAccessMask = VK_ACCESS_2_SHADER_STORAGE_READ_BIT | VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT,
    };
    vkCmdPipelineBarrier2(first, &(VkDependencyInfo){VK_STRUCTURE_TYPE_DEPENDENCY_INFO, NULL, 0, 1, &memory});
    vkCmdDispatch(first, JOB_WORDS / BLOCK, 1, 1);
    expect_step(&job.target, &job.source, 1);
    end_commands(first);
    VkCommandBufferSubmitInfo commands[] = {
        {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = first},
        {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = job_commands(gpu, &job, 2)},
    };
    expect_step(&job.target, &job.source, 2);

    VkSemaphore timeline = create_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
    VkSemaphoreSubmitInfo points[3];
    for (uint32_t i = 0; i < LENGTH(points); i++) {
        points[i] = (VkSemaphoreSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
            .semaphore = timeline,
            .value = i,
            .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
        };
    }
    VkSubmitInfo2 batches[] = {
        {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &points[0], 1, &commands[0], 1, &points[1]},
        {VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &points[1], 1, &commands[1], 1, &points[2]},
    };
    VK(vkQueueSubmit2(gpu->queue.handle, LENGTH(batches), batches, VK_NULL_HANDLE));
    wait_on_host(gpu, timeline, 2);
    check_buffer("target", &job.target);
}

// A batch of one command buffer. Either semaphore can be NULL.
static VkSubmitInfo batch(const VkSemaphore *wait, const VkCommandBuffer *commands, const VkSemaphore *signal) {
    static const VkPipelineStageFlags waiting = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    return (VkSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .waitSemaphoreCount = wait != NULL ? 1 : 0,
        .pWaitSemaphores = wait,
        .pWaitDstStageMask = &waiting,
        .commandBufferCount = 1,
        .pCommandBuffers = commands,
        .signalSemaphoreCount = signal != NULL ? 1 : 0,
        .pSignalSemaphores = signal,
    };
}

// Releases or acquires a job's buffers. Within one family, this is an ordinary barrier.
static void hand_over(VkCommandBuffer commands, const Job *job, const Queue *from, const Queue *to) {
    const Buffer *buffers[] = {&job->source, &job->target};
    for (uint32_t i = 0; i < LENGTH(buffers); i++) {
        VkBufferMemoryBarrier transfer = {
            .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
            .srcAccessMask = COMPUTE.access,
            .dstAccessMask = COMPUTE.access,
            .srcQueueFamilyIndex = from->family,
            .dstQueueFamilyIndex = to->family,
            .buffer = buffers[i]->handle,
            .size = VK_WHOLE_SIZE,
        };
        vkCmdPipelineBarrier(commands, COMPUTE.stage, COMPUTE.stage, 0, 0, NULL, 1, &transfer, 0, NULL);
    }
}

// Three steps run on the first queue, the second and the first again, with binary semaphores between them.
void case_binary_semaphores(Gpu *gpu) {
    enum { STEPS = 3 };
    Job job = create_job(gpu, 1);
    const Queue *queues[STEPS] = {&gpu->queue, &gpu->second_queue, &gpu->queue};
    VkSemaphore done[STEPS];
    VkFence fence = create_fence(gpu);
    for (uint32_t i = 0; i < STEPS; i++) {
        bool is_last = i == STEPS - 1;
        VkCommandBuffer commands = allocate_commands(gpu, queues[i], VK_COMMAND_BUFFER_LEVEL_PRIMARY);
        begin_with(commands, 0);
        if (i > 0) {
            hand_over(commands, &job, queues[i - 1], queues[i]);
        }
        step_job(commands, &job, i);
        if (!is_last) {
            hand_over(commands, &job, queues[i], queues[i + 1]);
        }
        end_commands(commands);
        done[i] = create_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY);
        VkSubmitInfo info = batch(i > 0 ? &done[i - 1] : NULL, &commands, &done[i]);
        VK(vkQueueSubmit(queues[i]->handle, 1, &info, is_last ? fence : VK_NULL_HANDLE));
    }
    wait_for(gpu, fence);
    check_buffer("target", &job.target);
}

// The same, where the second queue is of another family.
void case_two_families(Gpu *gpu) {
    case_binary_semaphores(gpu);
}

// Submits commands that wait until a timeline has the value `wait`, and then give it the next.
static void submit_at(const Queue *queue, VkCommandBuffer commands, VkSemaphore timeline, uint64_t wait) {
    uint64_t signal = wait + 1;
    VkTimelineSemaphoreSubmitInfo values = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = 1,
        .pWaitSemaphoreValues = &wait,
        .signalSemaphoreValueCount = 1,
        .pSignalSemaphoreValues = &signal,
    };
    VkSubmitInfo info = batch(&timeline, &commands, &timeline);
    info.pNext = &values;
    VK(vkQueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE));
}

// Two submissions wait for the host, which writes their input only after both calls have returned.
void case_wait_before_signal(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkSemaphore timeline = create_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
    for (uint32_t i = 1; i <= 2; i++) {
        VkCommandBuffer commands = begin_commands(gpu);
        barrier(commands, HOST, COMPUTE);
        record_job(commands, &job, i);
        end_commands(commands);
        submit_at(&gpu->queue, commands, timeline, i);
    }
    fill_buffer(&job.source, 2);
    VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = timeline, .value = 1};
    VK(vkSignalSemaphore(gpu->device, &signal));
    wait_on_host(gpu, timeline, 3);
    expect_step(&job.target, &job.source, 1);
    expect_step(&job.target, &job.source, 2);
    check_buffer("target", &job.target);
}

// What is submitted first runs last, since it waits for a later submission to another queue.
void case_two_queues(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkSemaphore timeline = create_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
    submit_at(&gpu->queue, job_commands(gpu, &job, 2), timeline, 1);
    submit_at(&gpu->second_queue, job_commands(gpu, &job, 1), timeline, 0);
    wait_on_host(gpu, timeline, 2);
    expect_step(&job.target, &job.source, 1);
    expect_step(&job.target, &job.source, 2);
    check_buffer("target", &job.target);
}
