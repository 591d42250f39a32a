// Cases about command buffers, and about what else they hold than dispatches.
#include "helpers.h"

// Dispatches of the primary command buffer stand around two secondary ones, of which the first runs twice.
void case_secondary(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkCommandBuffer secondaries[2];
    for (uint32_t i = 0; i < LENGTH(secondaries); i++) {
        secondaries[i] = allocate_commands(gpu, &gpu->queue, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        begin_with(secondaries[i], i == 0 ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0);
        record_job(secondaries[i], &job, 10 + i);
        VK(vkEndCommandBuffer(secondaries[i]));
    }
    VkCommandBuffer commands = begin_commands(gpu);
    record_job(commands, &job, 1);
    vkCmdExecuteCommands(commands, 2, secondaries);
    vkCmdExecuteCommands(commands, 1, secondaries);
    record_job(commands, &job, 2);
    run(gpu, commands);
    uint32_t added[] = {1, 10, 11, 10, 2};
    for (uint32_t i = 0; i < LENGTH(added); i++) {
        expect_step(&job.target, &job.source, added[i]);
    }
    check_buffer("target", &job.target);
}

// One command buffer is submitted alone, then twice in a batch. Then it is recorded again, after each kind of reset.
void case_reused(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkFence fence = create_fence(gpu);
    VkCommandBuffer commands = allocate_commands(gpu, &gpu->queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin_with(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    record_job(commands, &job, 1);
    end_commands(commands);
    VkCommandBuffer twice[] = {commands, commands};
    for (uint32_t times = 1; times <= 2; times++) {
        fill_buffer(&job.source, 1 + times);
        VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = times, .pCommandBuffers = twice};
        VK(vkQueueSubmit(gpu->queue.handle, 1, &batch, fence));
        wait_for(gpu, fence);
        for (uint32_t i = 0; i < times; i++) {
            expect_step(&job.target, &job.source, 1);
        }
    }
    for (uint32_t add = 2; add <= 4; add++) {
        if (add == 3) {
            VK(vkResetCommandBuffer(commands, 0));
        } else if (add == 4) {
            VK(vkResetCommandPool(gpu->device, gpu->queue.pool, 0));
        }
        begin_with(commands, 0);
        step_job(commands, &job, add);
        run(gpu, commands);
    }
    check_buffer("target", &job.target);
}

static VkQueryPool create_queries(Gpu *gpu, VkCommandBuffer commands, VkQueryType type, uint32_t count) {
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = type,
        .queryCount = count,
        .pipelineStatistics = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
    };
    VkQueryPool pool;
    VK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
    own(gpu, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool);
    vkCmdResetQueryPool(commands, pool, 0, count);
    return pool;
}

// Two dispatches stand between timestamps, and inside one query that counts their threads.
void case_queries(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkCommandBuffer commands = begin_commands(gpu);
    VkQueryPool timestamps = create_queries(gpu, commands, VK_QUERY_TYPE_TIMESTAMP, 2);
    VkQueryPool statistics = create_queries(gpu, commands, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, timestamps, 0);
    vkCmdBeginQuery(commands, statistics, 0, 0);
    step_job(commands, &job, 1);
    step_job(commands, &job, 2);
    vkCmdEndQuery(commands, statistics, 0);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps, 1);
    step_job(commands, &job, 3);
    run(gpu, commands);

    VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
    uint64_t times[2];
    uint64_t threads;
    VK(vkGetQueryPoolResults(gpu->device, timestamps, 0, 2, sizeof times, times, sizeof *times, flags));
    VK(vkGetQueryPoolResults(gpu->device, statistics, 0, 1, sizeof threads, &threads, sizeof threads, flags));
    if (times[1] < times[0]) {
        fail("the timestamps are out of order");
    }
    if (threads != 2 * JOB_WORDS) {
        fprintf(stderr, "%u threads were counted\n", (unsigned)threads);
        fail("the query is wrong");
    }
    check_buffer("target", &job.target);
}

// The first of two command buffers has a command of an extension that few programs use, beside its dispatch.
void case_rare_command(Gpu *gpu) {
    LOAD(gpu, vkCmdSetLineStippleEXT);
    Job job = create_job(gpu, 1);
    VkCommandBuffer commands = begin_commands(gpu);
    vkCmdSetLineStippleEXT(commands, 2, 0xF0F0);
    step_job(commands, &job, 1);
    run(gpu, commands);
    run_job(gpu, &job, 2);
    check_buffer("target", &job.target);
}

// This is the only case that is invalid: two fills have no barrier between them. It shows that validation is on.
void case_missing_barrier(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkCommandBuffer commands = begin_commands(gpu);
    vkCmdFillBuffer(commands, job.source.handle, 0, VK_WHOLE_SIZE, 0);
    vkCmdFillBuffer(commands, job.source.handle, 0, VK_WHOLE_SIZE, 0);
    memset(job.source.expected, 0, JOB_WORDS * WORD_BYTES);
    barrier(commands, TRANSFER, COMPUTE);
    step_job(commands, &job, 1);
    run(gpu, commands);
    check_buffer("target", &job.target);
}

static VkDebugUtilsLabelEXT label(const char *name) {
    return (VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};
}

// Five dispatches, with these pipelines and labels:
//
//     0  "warm up"
//     1  "advance"                         "frame"
//     2  "advance"                         "frame", "inner loop"
//     3  reverse.comp, as module "mirror"  "frame", which an earlier command buffer began
//     4  "warm up"                         "last submission", which is the queue's
void case_labels(Gpu *gpu) {
    LOAD(gpu, vkCmdBeginDebugUtilsLabelEXT);
    LOAD(gpu, vkCmdInsertDebugUtilsLabelEXT);
    LOAD(gpu, vkCmdEndDebugUtilsLabelEXT);
    LOAD(gpu, vkQueueBeginDebugUtilsLabelEXT);
    LOAD(gpu, vkQueueEndDebugUtilsLabelEXT);
    Job warm_up = create_job(gpu, 1);
    Job advance = create_job(gpu, 2);
    KernelInfo info = {"reverse.comp", .set_layouts = {storage_layout(gpu, 2, 0)}, .module_name = "mirror"};
    Kernel reverse = create_kernel(gpu, info);
    Buffer reversed = create_storage(gpu, JOB_WORDS, 3);
    name_object(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)warm_up.kernel.pipeline, "warm up");
    name_object(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)advance.kernel.pipeline, "advance");
    // Names need not be unique, nor fit for a file.
    name_object(gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t)advance.source.handle, "particles");
    name_object(gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t)advance.target.handle, "particles");
    name_object(gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t)reversed.handle, "out/put [0].\"é\"");
    VkDebugUtilsLabelEXT frame = label("frame");
    VkDebugUtilsLabelEXT marker = label("marker");
    VkDebugUtilsLabelEXT inner = label("inner loop");
    VkDebugUtilsLabelEXT last = label("last submission");

    VkCommandBuffer commands = begin_commands(gpu);
    step_job(commands, &warm_up, 1);
    vkCmdBeginDebugUtilsLabelEXT(commands, &frame);
    vkCmdInsertDebugUtilsLabelEXT(commands, &marker);
    step_job(commands, &advance, 2);
    vkCmdBeginDebugUtilsLabelEXT(commands, &inner);
    step_job(commands, &advance, 3);
    vkCmdEndDebugUtilsLabelEXT(commands);
    run(gpu, commands);

    commands = begin_commands(gpu);
    bind_kernel(commands, &reverse, pair_set(gpu, &reverse, whole(&advance.target), whole(&reversed)));
    vkCmdDispatch(commands, JOB_WORDS / BLOCK, 1, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
    run(gpu, commands);
    for (uint32_t i = 0; i < JOB_WORDS; i++) {
        reversed.expected[i] = advance.target.expected[i ^ (BLOCK - 1)];
    }

    vkQueueBeginDebugUtilsLabelEXT(gpu->queue.handle, &last);
    run_job(gpu, &warm_up, 4);
    vkQueueEndDebugUtilsLabelEXT(gpu->queue.handle);
    check_buffer("warmed", &warm_up.target);
    check_buffer("advanced", &advance.target);
    check_buffer("reversed", &reversed);
}
