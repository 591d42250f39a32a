// Buffers and their memory.
#include "helpers.h"

VkDeviceMemory allocate_memory(Gpu *gpu, VkMemoryRequirements requirements, VkMemoryPropertyFlags properties) {
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &offered);
    VkMemoryAllocateFlagsInfo addressable = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    VkDeviceMemory memory = VK_NULL_HANDLE;
    for (uint32_t type = 0; type < offered.memoryTypeCount; type++) {
        bool allowed = requirements.memoryTypeBits >> type & 1;
        if (allowed && (offered.memoryTypes[type].propertyFlags & properties) == properties) {
            VkMemoryAllocateInfo info = {
                .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                .pNext = gpu->needs & DEVICE_ADDRESSES ? &addressable : NULL,
                .allocationSize = requirements.size,
                .memoryTypeIndex = type,
            };
            VK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
            own(gpu, VK_OBJECT_TYPE_DEVICE_MEMORY, (uint64_t)memory);
            break;
        }
    }
    require(memory != VK_NULL_HANDLE, "a suitable type of memory");
    return memory;
}

VkBuffer create_unbound_buffer(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = (VkDeviceSize)count * WORD_BYTES,
        .usage = usage,
    };
    VkBuffer buffer;
    VK(vkCreateBuffer(gpu->device, &info, NULL, &buffer));
    own(gpu, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer);
    return buffer;
}

static Buffer create_in(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage, VkMemoryPropertyFlags properties) {
    Buffer buffer = {.count = count, .expected = host_words(gpu, count)};
    buffer.handle = create_unbound_buffer(gpu, count, usage);
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &requirements);
    buffer.memory_offset = requirements.alignment > BLOCK_BYTES ? requirements.alignment : BLOCK_BYTES;
    requirements.size += buffer.memory_offset;
    buffer.memory = allocate_memory(gpu, requirements, properties);
    VK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, buffer.memory_offset));
    return buffer;
}

Buffer create_buffer(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage, uint32_t seed) {
    VkMemoryPropertyFlags mappable = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    Buffer buffer = create_in(gpu, count, usage, mappable);
    void *mapped;
    VK(vkMapMemory(gpu->device, buffer.memory, buffer.memory_offset, VK_WHOLE_SIZE, 0, &mapped));
    buffer.words = mapped;
    fill_buffer(&buffer, seed);
    return buffer;
}

Buffer create_storage(Gpu *gpu, uint32_t count, uint32_t seed) {
    return create_buffer(gpu, count, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, seed);
}

Buffer create_device_local(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage) {
    return create_in(gpu, count, usage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

void fill_buffer(Buffer *buffer, uint32_t seed) {
    uint32_t state = seed * 2654435761u;
    for (uint32_t i = 0; i < buffer->count; i++) {
        state = state * 1664525u + 1013904223u;
        buffer->expected[i] = (state >> 12) % 1000;
        buffer->words[i] = buffer->expected[i];
    }
}

VkDeviceAddress address_of(Gpu *gpu, const Buffer *buffer) {
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, .buffer = buffer->handle};
    return vkGetBufferDeviceAddress(gpu->device, &info);
}

VkDescriptorBufferInfo whole(const Buffer *buffer) {
    return (VkDescriptorBufferInfo){buffer->handle, 0, VK_WHOLE_SIZE};
}

VkDescriptorBufferInfo part(const Buffer *buffer, uint32_t first, uint32_t count) {
    return (VkDescriptorBufferInfo){buffer->handle, first * WORD_BYTES, count * WORD_BYTES};
}
