// Cases about descriptor sets.
#include "helpers.h"

// Dynamic offsets go by the numbers of the bindings, and are added to the offsets in the descriptors.
void case_dynamic_offsets(Gpu *gpu) {
    VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    VkDescriptorSetLayoutBinding inputs[] = {compute_binding(5, storage), compute_binding(2, uniform)};
    VkDescriptorSetLayoutBinding output = compute_binding(1, storage);
    KernelInfo info = {"sets.comp"};
    info.set_layouts[0] = layout_of(gpu, LENGTH(inputs), inputs);
    info.set_layouts[1] = layout_of(gpu, 0, NULL);
    info.set_layouts[2] = layout_of(gpu, 1, &output);
    Kernel kernel = create_kernel(gpu, info);
    Buffer lines = create_buffer(gpu, 3 * BLOCK, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, 1);
    Buffer source = create_storage(gpu, 4 * BLOCK, 2);
    Buffer target = create_storage(gpu, 3 * BLOCK, 3);
    VkDescriptorSet sets[MAX_SETS];
    for (uint32_t i = 0; i < MAX_SETS; i++) {
        sets[i] = allocate_set(gpu, info.set_layouts[i]);
    }
    write_buffer(gpu, sets[0], 2, uniform, part(&lines, 0, 2));
    write_buffer(gpu, sets[0], 5, storage, part(&source, BLOCK, BLOCK));
    write_buffer(gpu, sets[2], 1, storage, part(&target, 0, BLOCK));

    VkCommandBuffer commands = begin_commands(gpu);
    VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    bind_kernel(commands, &kernel, VK_NULL_HANDLE);
    uint32_t offsets[] = {2 * BLOCK_BYTES, BLOCK_BYTES, 0};
    vkCmdBindDescriptorSets(commands, compute, kernel.layout, 0, MAX_SETS, sets, LENGTH(offsets), offsets);
    for (uint32_t block = 0; block < 3; block++) {
        // The second dispatch changes only the last set, and the third changes the first one too.
        if (block > 0) {
            offsets[2] = block * BLOCK_BYTES;
            vkCmdBindDescriptorSets(commands, compute, kernel.layout, 2, 1, &sets[2], 1, &offsets[2]);
        }
        if (block > 1) {
            offsets[0] = 0;
            offsets[1] = 2 * BLOCK_BYTES;
            vkCmdBindDescriptorSets(commands, compute, kernel.layout, 0, 1, sets, 2, offsets);
        }
        // The dispatches write different ranges, so there is no barrier between them.
        vkCmdDispatch(commands, 1, 1, 1);
        const uint32_t *line = lines.expected + offsets[0] / WORD_BYTES;
        const uint32_t *read = source.expected + BLOCK + offsets[1] / WORD_BYTES;
        for (uint32_t i = 0; i < BLOCK; i++) {
            target.expected[block * BLOCK + i] = read[i] * line[0] + line[1] + BLOCK;
        }
    }
    run(gpu, commands);
    for (uint32_t block = 0; block < 3; block++) {
        check_words("block", target.words + block * BLOCK, target.expected + block * BLOCK, BLOCK);
    }
}

// One write starts in the middle of an array, and runs on into the next binding.
void case_descriptor_arrays(Gpu *gpu) {
    VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding bindings[] = {compute_binding(0, storage), compute_binding(1, storage)};
    bindings[0].descriptorCount = 3;
    Kernel kernel = create_kernel(gpu, (KernelInfo){"array.comp", .set_layouts = {layout_of(gpu, 2, bindings)}});
    Buffer sources[] = {create_storage(gpu, BLOCK, 1), create_storage(gpu, BLOCK, 2), create_storage(gpu, BLOCK, 3)};
    Buffer target = create_storage(gpu, 3 * BLOCK, 4);
    VkDescriptorSet set = allocate_set(gpu, kernel.set_layout);
    write_storage(gpu, set, 0, whole(&sources[0]));
    VkDescriptorBufferInfo rest[] = {whole(&sources[1]), whole(&sources[2]), whole(&target)};
    VkWriteDescriptorSet write = empty_write(set, 0, storage);
    write.dstArrayElement = 1;
    write.descriptorCount = LENGTH(rest);
    write.pBufferInfo = rest;
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);

    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, 3, 1, 1);
    run(gpu, commands);
    for (uint32_t i = 0; i < target.count; i++) {
        target.expected[i] = sources[i / BLOCK].expected[i % BLOCK] + 1;
    }
    check_buffer("target", &target);
}

// A copy of a set swaps its two buffers. It keeps them when the original is written again.
void case_descriptor_copies(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    Job swapped = {job.kernel, job.target, job.source, allocate_set(gpu, job.kernel.set_layout)};
    VkCopyDescriptorSet copies[2];
    for (uint32_t i = 0; i < LENGTH(copies); i++) {
        copies[i] = (VkCopyDescriptorSet){
            .sType = VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
            .srcSet = job.set,
            .srcBinding = i,
            .dstSet = swapped.set,
            .dstBinding = 1 - i,
            .descriptorCount = 1,
        };
    }
    vkUpdateDescriptorSets(gpu->device, 0, NULL, LENGTH(copies), copies);
    job.source = create_storage(gpu, BLOCK, 2);
    write_storage(gpu, job.set, 0, whole(&job.source));
    run_job(gpu, &job, 1);
    run_job(gpu, &swapped, 2);
    check_buffer("target", &swapped.target);
}

// One command buffer is submitted twice, and its set is written only after it was recorded. Binding 2 stays empty.
void case_update_after_bind(Gpu *gpu) {
    VkDescriptorSetLayoutBinding bindings[3];
    VkDescriptorBindingFlags flags[3];
    for (uint32_t i = 0; i < LENGTH(bindings); i++) {
        bindings[i] = compute_binding(i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
        flags[i] = VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT | VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    }
    VkDescriptorSetLayoutBindingFlagsCreateInfo flags_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .bindingCount = LENGTH(flags),
        .pBindingFlags = flags,
    };
    VkDescriptorSetLayoutCreateInfo layout = {
        .pNext = &flags_info,
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
        .bindingCount = LENGTH(bindings),
        .pBindings = bindings,
    };
    Job job = {.kernel = step_kernel(gpu, create_set_layout(gpu, layout))};
    job.target = create_storage(gpu, JOB_WORDS, 1);
    job.set = allocate_set(gpu, job.kernel.set_layout);
    VkCommandBuffer commands = allocate_commands(gpu, &gpu->queue, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin_with(commands, 0);
    record_job(commands, &job, 1);
    end_commands(commands);

    write_storage(gpu, job.set, 1, whole(&job.target));
    for (uint32_t seed = 2; seed < 4; seed++) {
        Buffer source = create_storage(gpu, JOB_WORDS, seed);
        write_storage(gpu, job.set, 0, whole(&source));
        submit(&gpu->queue, commands, VK_NULL_HANDLE);
        VK(vkQueueWaitIdle(gpu->queue.handle));
        expect_step(&job.target, &source, 1);
    }
    check_buffer("target", &job.target);
}

static void write_inline(Gpu *gpu, VkDescriptorSet set, uint32_t first, const uint32_t *words, uint32_t count) {
    VkWriteDescriptorSetInlineUniformBlock block = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
        .dataSize = count * WORD_BYTES,
        .pData = words + first,
    };
    VkWriteDescriptorSet write = empty_write(set, 0, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK);
    write.pNext = &block;
    write.dstArrayElement = first * WORD_BYTES;
    write.descriptorCount = block.dataSize;
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

// The block is written whole for the first dispatch, and from its second word on for the next.
void case_inline_uniforms(Gpu *gpu) {
    uint32_t line[] = {5, 0, 0, 0};
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, sizeof line, VK_SHADER_STAGE_COMPUTE_BIT},
        compute_binding(1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
    };
    Kernel kernel = create_kernel(gpu, (KernelInfo){"line.comp", .set_layouts = {layout_of(gpu, 2, bindings)}});
    Buffer target = create_storage(gpu, BLOCK, 1);
    VkDescriptorSet set = allocate_set(gpu, kernel.set_layout);
    write_storage(gpu, set, 1, whole(&target));
    for (uint32_t first = 0; first < 2; first++) {
        line[1] += 17;
        write_inline(gpu, set, first, line, LENGTH(line) - first);
        VkCommandBuffer commands = begin_commands(gpu);
        bind_kernel(commands, &kernel, set);
        vkCmdDispatch(commands, 1, 1, 1);
        run(gpu, commands);
        for (uint32_t i = 0; i < BLOCK; i++) {
            target.expected[i] = target.expected[i] * line[0] + line[1];
        }
    }
    check_buffer("target", &target);
}
