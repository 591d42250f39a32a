// Cases that give descriptors in other ways than by writing a set: templates, pushes and descriptor buffers.
#include <stddef.h>

#include "helpers.h"

// What a template reads. Its descriptors are not in the order of their bindings, and other fields lie between them.
typedef struct {
    uint64_t before;
    VkDescriptorBufferInfo target;
    uint64_t between[3];
    VkDescriptorBufferInfo source;
} TemplateData;

static VkDescriptorUpdateTemplate create_template(Gpu *gpu, const Kernel *kernel, VkDescriptorUpdateTemplateType type) {
    VkDescriptorUpdateTemplateEntry entries[] = {
        {1, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, offsetof(TemplateData, target), 0},
        {0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, offsetof(TemplateData, source), 0},
    };
    VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = LENGTH(entries),
        .pDescriptorUpdateEntries = entries,
        .templateType = type,
        .descriptorSetLayout = kernel->set_layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = kernel->layout,
    };
    VkDescriptorUpdateTemplate template;
    VK(vkCreateDescriptorUpdateTemplate(gpu->device, &info, NULL, &template));
    own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, (uint64_t)template);
    return template;
}

void case_update_templates(Gpu *gpu) {
    Job job = create_job(gpu, 1);
    VkDescriptorUpdateTemplate template =
        create_template(gpu, &job.kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET);
    for (uint32_t add = 1; add <= 2; add++) {
        job.source = job.target;
        job.target = create_storage(gpu, JOB_WORDS, add);
        TemplateData data = {.source = whole(&job.source), .target = whole(&job.target)};
        vkUpdateDescriptorSetWithTemplate(gpu->device, job.set, template, &data);
        run_job(gpu, &job, add);
    }
    check_buffer("target", &job.target);
}

static Kernel pushing_kernel(Gpu *gpu) {
    return step_kernel(gpu, storage_layout(gpu, 2, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR));
}

static void push_buffer(Gpu *gpu, VkCommandBuffer commands, const Kernel *kernel, uint32_t binding,
                        VkDescriptorBufferInfo range) {
    LOAD(gpu, vkCmdPushDescriptorSetKHR);
    VkWriteDescriptorSet write = empty_write(VK_NULL_HANDLE, binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    write.pBufferInfo = &range;
    vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1, &write);
}

// The target is pushed once, and stays while the source is replaced.
void case_push_descriptors(Gpu *gpu) {
    Kernel kernel = pushing_kernel(gpu);
    Buffer source = create_storage(gpu, 3 * BLOCK, 1);
    Buffer target = create_storage(gpu, JOB_WORDS, 2);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, VK_NULL_HANDLE);
    push_buffer(gpu, commands, &kernel, 1, whole(&target));
    for (uint32_t block = 1; block <= 2; block++) {
        push_buffer(gpu, commands, &kernel, 0, part(&source, block * BLOCK, 10 * block));
        dispatch_step(commands, &kernel, block);
        host_step(target.expected, JOB_WORDS, source.expected + block * BLOCK, 10 * block, block);
    }
    run(gpu, commands);
    check_buffer("target", &target);
}

void case_push_templates(Gpu *gpu) {
    LOAD(gpu, vkCmdPushDescriptorSetWithTemplateKHR);
    Kernel kernel = pushing_kernel(gpu);
    VkDescriptorUpdateTemplate template =
        create_template(gpu, &kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR);
    Buffer buffers[] = {create_storage(gpu, JOB_WORDS, 1), create_storage(gpu, JOB_WORDS, 2)};
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, VK_NULL_HANDLE);
    for (uint32_t i = 0; i < 2; i++) {
        TemplateData data = {.source = whole(&buffers[i]), .target = whole(&buffers[1 - i])};
        vkCmdPushDescriptorSetWithTemplateKHR(commands, template, kernel.layout, 0, &data);
        dispatch_step(commands, &kernel, i);
        expect_step(&buffers[1 - i], &buffers[i], i);
    }
    run(gpu, commands);
    check_buffer("first", &buffers[0]);
}

// Creates a descriptor buffer that holds one set of two storage buffers.
static Buffer describe(Gpu *gpu, VkDescriptorSetLayout layout, const Buffer buffers[2], VkBufferUsageFlags usage) {
    LOAD(gpu, vkGetDescriptorSetLayoutSizeEXT);
    LOAD(gpu, vkGetDescriptorSetLayoutBindingOffsetEXT);
    LOAD(gpu, vkGetDescriptorEXT);
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT,
    };
    VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
    vkGetPhysicalDeviceProperties2(gpu->physical, &properties);
    VkDeviceSize bytes;
    vkGetDescriptorSetLayoutSizeEXT(gpu->device, layout, &bytes);
    Buffer descriptors = create_buffer(gpu, bytes / WORD_BYTES + 1, usage, 0);
    for (uint32_t i = 0; i < 2; i++) {
        VkDescriptorAddressInfoEXT range = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT,
            .address = address_of(gpu, &buffers[i]),
            .range = buffers[i].count * WORD_BYTES,
        };
        VkDescriptorGetInfoEXT info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT,
            .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
            .data.pStorageBuffer = &range,
        };
        VkDeviceSize offset;
        vkGetDescriptorSetLayoutBindingOffsetEXT(gpu->device, layout, i, &offset);
        vkGetDescriptorEXT(gpu->device, &info, sizes.storageBufferDescriptorSize, (char *)descriptors.words + offset);
    }
    return descriptors;
}

// The second of three dispatches takes its descriptors from a buffer. The third reads what it wrote.
void case_descriptor_buffers(Gpu *gpu) {
    LOAD(gpu, vkCmdBindDescriptorBuffersEXT);
    LOAD(gpu, vkCmdSetDescriptorBufferOffsetsEXT);
    KernelInfo info = {
        .file = "step.comp",
        .set_layouts = {storage_layout(gpu, 2, VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT)},
        .push_bytes = WORD_BYTES,
        .flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT,
    };
    Kernel kernel = create_kernel(gpu, info);
    VkBufferUsageFlags storage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    Buffer buffers[] = {create_buffer(gpu, JOB_WORDS, storage, 1), create_buffer(gpu, JOB_WORDS, storage, 2)};
    VkDescriptorBufferBindingInfoEXT binding = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
        .usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    Buffer descriptors = describe(gpu, kernel.set_layout, buffers, binding.usage);
    binding.address = address_of(gpu, &descriptors);
    Job job = create_job(gpu, 3);
    job.source = buffers[1];
    write_storage(gpu, job.set, 0, whole(&job.source));

    VkCommandBuffer commands = begin_commands(gpu);
    step_job(commands, &job, 1);
    bind_kernel(commands, &kernel, VK_NULL_HANDLE);
    vkCmdBindDescriptorBuffersEXT(commands, 1, &binding);
    uint32_t index = 0;
    VkDeviceSize offset = 0;
    vkCmdSetDescriptorBufferOffsetsEXT(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout, 0, 1, &index, &offset);
    dispatch_step(commands, &kernel, 2);
    expect_step(&buffers[1], &buffers[0], 2);
    step_job(commands, &job, 3);
    run(gpu, commands);
    check_buffer("target", &job.target);
}
