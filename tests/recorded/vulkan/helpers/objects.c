// Keeps a list of a device's objects, so that no case has to destroy its own.
#include "helpers.h"

enum { MAX_DESCRIPTORS = 64, MAX_INLINE_BYTES = 256 };

struct Owned {
    // `VK_OBJECT_TYPE_UNKNOWN` stands for memory of the host.
    VkObjectType type;
    uint64_t handle;
    Owned *older;
};

static void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count, bytes);
    if (memory == NULL) {
        fail("the host is out of memory");
    }
    return memory;
}

void own(Gpu *gpu, VkObjectType type, uint64_t handle) {
    Owned *owned = allocate(1, sizeof *owned);
    *owned = (Owned){type, handle, gpu->owned};
    gpu->owned = owned;
}

uint32_t *host_words(Gpu *gpu, uint32_t count) {
    uint32_t *words = allocate(count, WORD_BYTES);
    own(gpu, VK_OBJECT_TYPE_UNKNOWN, (uintptr_t)words);
    return words;
}

static void create_command_pool(Gpu *gpu, Queue *queue) {
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = queue->family,
    };
    VK(vkCreateCommandPool(gpu->device, &info, NULL, &queue->pool));
    own(gpu, VK_OBJECT_TYPE_COMMAND_POOL, (uint64_t)queue->pool);
}

static void create_descriptor_pool(Gpu *gpu) {
    VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1];
    VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .flags = gpu->needs & UPDATE_AFTER_BIND ? VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT : 0,
        .maxSets = MAX_DESCRIPTORS,
        .pPoolSizes = sizes,
    };
    for (VkDescriptorType type = VK_DESCRIPTOR_TYPE_SAMPLER; type < VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT; type++) {
        sizes[info.poolSizeCount++] = (VkDescriptorPoolSize){type, MAX_DESCRIPTORS};
    }
    VkDescriptorPoolInlineUniformBlockCreateInfo inline_blocks = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO,
        .maxInlineUniformBlockBindings = 4,
    };
    if (gpu->needs & INLINE_UNIFORMS) {
        sizes[info.poolSizeCount++] = (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, MAX_INLINE_BYTES};
        info.pNext = &inline_blocks;
    }
    VK(vkCreateDescriptorPool(gpu->device, &info, NULL, &gpu->descriptor_pool));
    own(gpu, VK_OBJECT_TYPE_DESCRIPTOR_POOL, (uint64_t)gpu->descriptor_pool);
}

void create_pools(Gpu *gpu) {
    gpu->owned = NULL;
    create_command_pool(gpu, &gpu->queue);
    create_command_pool(gpu, &gpu->second_queue);
    create_descriptor_pool(gpu);
}

static void destroy(VkDevice device, const Owned *owned) {
#define DESTROY(TYPE, Name)                                     \
    case VK_OBJECT_TYPE_##TYPE:                                 \
        vkDestroy##Name(device, (Vk##Name)owned->handle, NULL); \
        break;
    switch (owned->type) {
        DESTROY(BUFFER, Buffer)
        DESTROY(BUFFER_VIEW, BufferView)
        DESTROY(COMMAND_POOL, CommandPool)
        DESTROY(DESCRIPTOR_POOL, DescriptorPool)
        DESTROY(DESCRIPTOR_SET_LAYOUT, DescriptorSetLayout)
        DESTROY(DESCRIPTOR_UPDATE_TEMPLATE, DescriptorUpdateTemplate)
        DESTROY(FENCE, Fence)
        DESTROY(FRAMEBUFFER, Framebuffer)
        DESTROY(IMAGE, Image)
        DESTROY(IMAGE_VIEW, ImageView)
        DESTROY(PIPELINE, Pipeline)
        DESTROY(PIPELINE_LAYOUT, PipelineLayout)
        DESTROY(QUERY_POOL, QueryPool)
        DESTROY(RENDER_PASS, RenderPass)
        DESTROY(SAMPLER, Sampler)
        DESTROY(SEMAPHORE, Semaphore)
    case VK_OBJECT_TYPE_DEVICE_MEMORY:
        vkFreeMemory(device, (VkDeviceMemory)owned->handle, NULL);
        break;
    case VK_OBJECT_TYPE_UNKNOWN:
        free((void *)(uintptr_t)owned->handle);
        break;
    default:
        fail("an object has a type that cannot be destroyed");
    }
#undef DESTROY
}

void destroy_owned(Gpu *gpu) {
    while (gpu->owned != NULL) {
        Owned *newest = gpu->owned;
        gpu->owned = newest->older;
        destroy(gpu->device, newest);
        free(newest);
    }
}
