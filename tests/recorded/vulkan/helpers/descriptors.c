// Descriptor sets and their layouts.
#include "helpers.h"

enum { MAX_BUFFERS = 4 };

VkDescriptorSetLayoutBinding compute_binding(uint32_t number, VkDescriptorType type) {
    return (VkDescriptorSetLayoutBinding){number, type, 1, VK_SHADER_STAGE_COMPUTE_BIT};
}

VkDescriptorSetLayout create_set_layout(Gpu *gpu, VkDescriptorSetLayoutCreateInfo info) {
    info.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO;
    VkDescriptorSetLayout layout;
    VK(vkCreateDescriptorSetLayout(gpu->device, &info, NULL, &layout));
    own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, (uint64_t)layout);
    return layout;
}

VkDescriptorSetLayout layout_of(Gpu *gpu, uint32_t count, const VkDescriptorSetLayoutBinding *bindings) {
    return create_set_layout(gpu, (VkDescriptorSetLayoutCreateInfo){.bindingCount = count, .pBindings = bindings});
}

VkDescriptorSetLayout pair_layout(Gpu *gpu, VkDescriptorType first, VkDescriptorType second) {
    VkDescriptorSetLayoutBinding bindings[] = {compute_binding(0, first), compute_binding(1, second)};
    return layout_of(gpu, LENGTH(bindings), bindings);
}

VkDescriptorSetLayout storage_layout(Gpu *gpu, uint32_t buffers, VkDescriptorSetLayoutCreateFlags flags) {
    VkDescriptorSetLayoutBinding bindings[MAX_BUFFERS];
    for (uint32_t i = 0; i < MAX_BUFFERS; i++) {
        bindings[i] = compute_binding(i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    }
    VkDescriptorSetLayoutCreateInfo info = {.flags = flags, .bindingCount = buffers, .pBindings = bindings};
    return create_set_layout(gpu, info);
}

VkDescriptorSet allocate_set(Gpu *gpu, VkDescriptorSetLayout layout) {
    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = gpu->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &layout,
    };
    VkDescriptorSet set;
    VK(vkAllocateDescriptorSets(gpu->device, &info, &set));
    return set;
}

VkWriteDescriptorSet empty_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type) {
    return (VkWriteDescriptorSet){
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = binding,
        .descriptorCount = 1,
        .descriptorType = type,
    };
}

void write_buffer(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                  VkDescriptorBufferInfo range) {
    VkWriteDescriptorSet write = empty_write(set, binding, type);
    write.pBufferInfo = &range;
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void write_storage(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorBufferInfo range) {
    write_buffer(gpu, set, binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, range);
}

void write_image(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type, VkDescriptorImageInfo image) {
    VkWriteDescriptorSet write = empty_write(set, binding, type);
    write.pImageInfo = &image;
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

VkDescriptorSet pair_set(Gpu *gpu, const Kernel *kernel, VkDescriptorBufferInfo first, VkDescriptorBufferInfo second) {
    VkDescriptorSet set = allocate_set(gpu, kernel->set_layout);
    write_storage(gpu, set, 0, first);
    write_storage(gpu, set, 1, second);
    return set;
}
