// Images, their views, and copies to and from them.
#include "helpers.h"

static uint32_t at_least_one(uint32_t count) {
    return count > 0 ? count : 1;
}

Image create_image(Gpu *gpu, Image image) {
    image.extent.depth = at_least_one(image.extent.depth);
    image.levels = at_least_one(image.levels);
    image.layers = at_least_one(image.layers);
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = image.extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
        .format = image.format,
        .extent = image.extent,
        .mipLevels = image.levels,
        .arrayLayers = image.layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = image.usage,
    };
    VK(vkCreateImage(gpu->device, &info, NULL, &image.handle));
    own(gpu, VK_OBJECT_TYPE_IMAGE, (uint64_t)image.handle);
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(gpu->device, image.handle, &requirements);
    VkDeviceMemory memory = allocate_memory(gpu, requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    VK(vkBindImageMemory(gpu->device, image.handle, memory, 0));
    return image;
}

VkImageSubresourceRange all_levels(void) {
    VkImageSubresourceRange range = one_level(0);
    range.levelCount = VK_REMAINING_MIP_LEVELS;
    return range;
}

VkImageSubresourceRange one_level(uint32_t level) {
    return (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, VK_REMAINING_ARRAY_LAYERS};
}

VkImageView create_view(Gpu *gpu, const Image *image, VkImageViewType type, VkImageSubresourceRange range) {
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->handle,
        .viewType = type,
        .format = image->format,
        .subresourceRange = range,
    };
    VkImageView view;
    VK(vkCreateImageView(gpu->device, &info, NULL, &view));
    own(gpu, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)view);
    return view;
}

void transition(VkCommandBuffer commands, const Image *image, VkImageSubresourceRange range, VkImageLayout from,
                VkImageLayout to) {
    VkImageMemoryBarrier change = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = COMPUTE.access | TRANSFER.access,
        .dstAccessMask = COMPUTE.access | TRANSFER.access,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image->handle,
        .subresourceRange = range,
    };
    VkPipelineStageFlags stages = COMPUTE.stage | TRANSFER.stage;
    vkCmdPipelineBarrier(commands, stages, stages, 0, 0, NULL, 0, NULL, 1, &change);
}

static uint32_t texel_count(const Image *image) {
    return image->extent.width * image->extent.height * image->extent.depth * image->layers;
}

static VkBufferImageCopy first_level(const Image *image) {
    VkImageSubresourceLayers layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, image->layers};
    return (VkBufferImageCopy){.imageSubresource = layers, .imageExtent = image->extent};
}

const uint32_t *upload(Gpu *gpu, VkCommandBuffer commands, const Image *image, uint32_t seed, VkImageLayout layout) {
    Buffer staging = create_buffer(gpu, texel_count(image), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, seed);
    VkBufferImageCopy region = first_level(image);
    transition(commands, image, all_levels(), VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(commands, staging.handle, image->handle, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    transition(commands, image, all_levels(), VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, layout);
    return staging.expected;
}

Buffer download(Gpu *gpu, VkCommandBuffer commands, const Image *image) {
    Buffer staging = create_buffer(gpu, texel_count(image), VK_BUFFER_USAGE_TRANSFER_DST_BIT, 0);
    VkBufferImageCopy region = first_level(image);
    barrier(commands, COMPUTE, TRANSFER);
    vkCmdCopyImageToBuffer(commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, staging.handle, 1, &region);
    barrier(commands, TRANSFER, HOST);
    return staging;
}
