// Cases about images, samplers and texel buffers. An image has only the usage that the program itself needs.
#include "helpers.h"

enum {
    UPLOADED = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    DOWNLOADED = VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    STORED = VK_IMAGE_USAGE_STORAGE_BIT,
    SAMPLED = VK_IMAGE_USAGE_SAMPLED_BIT,
};

static const VkImageLayout GENERAL = VK_IMAGE_LAYOUT_GENERAL;
static const VkImageLayout READ_ONLY = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

static void write_stored(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkImageView view) {
    write_image(gpu, set, binding, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, (VkDescriptorImageInfo){0, view, GENERAL});
}

static void write_sampled(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkImageView view) {
    write_image(gpu, set, binding, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, (VkDescriptorImageInfo){0, view, READ_ONLY});
}

// Creates a kernel, and returns an empty set for it.
static VkDescriptorSet prepare(Gpu *gpu, const char *file, VkDescriptorSetLayout set_layout, Kernel *kernel) {
    *kernel = create_kernel(gpu, (KernelInfo){file, .set_layouts = {set_layout}});
    return allocate_set(gpu, set_layout);
}

// One image is read, one is written that had no contents, and one with three dimensions is both.
void case_storage_images(Gpu *gpu) {
    enum { WIDTH = 12, HEIGHT = 6, TEXELS = WIDTH * HEIGHT };
    Image words = create_image(gpu, (Image){VK_FORMAT_R32_UINT, {WIDTH, HEIGHT}, .usage = STORED | UPLOADED});
    Image colors = create_image(gpu, (Image){VK_FORMAT_R8G8B8A8_UNORM, {WIDTH, HEIGHT}, .usage = STORED | DOWNLOADED});
    Image volume = {VK_FORMAT_R32_UINT, {WIDTH, HEIGHT, 2}, .usage = STORED | UPLOADED | DOWNLOADED};
    volume = create_image(gpu, volume);
    VkDescriptorSetLayoutBinding bindings[3];
    for (uint32_t i = 0; i < LENGTH(bindings); i++) {
        bindings[i] = compute_binding(i, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    }
    Kernel kernel;
    VkDescriptorSet set = prepare(gpu, "images.comp", layout_of(gpu, LENGTH(bindings), bindings), &kernel);
    write_stored(gpu, set, 0, create_view(gpu, &words, VK_IMAGE_VIEW_TYPE_2D, all_levels()));
    write_stored(gpu, set, 1, create_view(gpu, &colors, VK_IMAGE_VIEW_TYPE_2D, all_levels()));
    write_stored(gpu, set, 2, create_view(gpu, &volume, VK_IMAGE_VIEW_TYPE_3D, all_levels()));

    VkCommandBuffer commands = begin_commands(gpu);
    const uint32_t *given_words = upload(gpu, commands, &words, 1, GENERAL);
    const uint32_t *given_volume = upload(gpu, commands, &volume, 2, GENERAL);
    transition(commands, &colors, all_levels(), VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, WIDTH / 4, HEIGHT / 2, 1);
    Buffer final_colors = download(gpu, commands, &colors);
    Buffer final_volume = download(gpu, commands, &volume);
    run(gpu, commands);
    for (uint32_t i = 0; i < TEXELS; i++) {
        final_colors.expected[i] = given_words[i] * 0x01010101;
        final_volume.expected[i] = given_volume[i];
        final_volume.expected[TEXELS + i] = given_volume[i] + given_words[i];
    }
    check_buffer("colors", &final_colors);
    check_buffer("volume", &final_volume);
}

// The sum of the square of `side` by `side` texels that holds (x, y), in a picture 16 texels wide.
static uint32_t square_sum(const uint32_t *texels, uint32_t x, uint32_t y, uint32_t side) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < side * side; i++) {
        sum += texels[(y / side * side + i / side) * 16 + x / side * side + i % side];
    }
    return sum;
}

// Each level is made from the one before, while the two have different layouts. Then one view reads the last two.
void case_mip_views(Gpu *gpu) {
    Image chain = {VK_FORMAT_R32_UINT, {16, 16}, .levels = 3, .usage = STORED | SAMPLED | UPLOADED};
    chain = create_image(gpu, chain);
    VkCommandBuffer commands = begin_commands(gpu);
    const uint32_t *texels = upload(gpu, commands, &chain, 1, READ_ONLY);
    Kernel kernel;
    for (uint32_t level = 1; level < chain.levels; level++) {
        VkDescriptorSetLayout layout =
            pair_layout(gpu, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
        VkDescriptorSet set = prepare(gpu, "halve.comp", layout, &kernel);
        write_sampled(gpu, set, 0, create_view(gpu, &chain, VK_IMAGE_VIEW_TYPE_2D, one_level(level - 1)));
        write_stored(gpu, set, 1, create_view(gpu, &chain, VK_IMAGE_VIEW_TYPE_2D, one_level(level)));
        transition(commands, &chain, one_level(level), READ_ONLY, GENERAL);
        bind_kernel(commands, &kernel, set);
        vkCmdDispatch(commands, 4 >> level, 4 >> level, 1);
        transition(commands, &chain, one_level(level), GENERAL, READ_ONLY);
    }

    Buffer target = create_storage(gpu, BLOCK, 2);
    VkDescriptorSetLayout layout =
        pair_layout(gpu, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    VkDescriptorSet set = prepare(gpu, "levels.comp", layout, &kernel);
    VkImageSubresourceRange last_two = all_levels();
    last_two.baseMipLevel = 1;
    write_sampled(gpu, set, 0, create_view(gpu, &chain, VK_IMAGE_VIEW_TYPE_2D, last_two));
    write_storage(gpu, set, 1, whole(&target));
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    for (uint32_t i = 0; i < BLOCK; i++) {
        uint32_t x = i % 8 * 2;
        uint32_t y = i / 8 * 2;
        target.expected[i] = square_sum(texels, x, y, 2) + square_sum(texels, x, y, 4);
    }
    check_buffer("sums", &target);
}

// A view of layers 1 and 2 is read, and a view of layer 3 is written.
void case_layers(Gpu *gpu) {
    enum { TEXELS = 16 };
    Image image = {VK_FORMAT_R32_UINT, {4, 4}, .layers = 4, .usage = STORED | UPLOADED | DOWNLOADED};
    image = create_image(gpu, image);
    Kernel kernel;
    VkDescriptorSetLayout layout = pair_layout(gpu, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    VkDescriptorSet set = prepare(gpu, "layers.comp", layout, &kernel);
    VkImageSubresourceRange pair = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, .baseArrayLayer = 1, .layerCount = 2};
    VkImageSubresourceRange single = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, .baseArrayLayer = 3, .layerCount = 1};
    write_stored(gpu, set, 0, create_view(gpu, &image, VK_IMAGE_VIEW_TYPE_2D_ARRAY, pair));
    write_stored(gpu, set, 1, create_view(gpu, &image, VK_IMAGE_VIEW_TYPE_2D, single));

    VkCommandBuffer commands = begin_commands(gpu);
    const uint32_t *given = upload(gpu, commands, &image, 1, GENERAL);
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, 1, 1, 1);
    Buffer result = download(gpu, commands, &image);
    run(gpu, commands);
    for (uint32_t i = 0; i < TEXELS; i++) {
        result.expected[i] = given[TEXELS + i] * 1000 + given[2 * TEXELS + i];
    }
    check_words("layer", result.words + 3 * TEXELS, result.expected, TEXELS);
}

static VkSampler create_sampler(Gpu *gpu, VkFilter filter, VkSamplerAddressMode address) {
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter,
        .minFilter = filter,
        .addressModeU = address,
    };
    VkSampler sampler;
    VK(vkCreateSampler(gpu->device, &info, NULL, &sampler));
    own(gpu, VK_OBJECT_TYPE_SAMPLER, (uint64_t)sampler);
    return sampler;
}

// The red channel of row 1, with `x` clamped to the picture.
static double red(const uint32_t *texels, int x) {
    int column = x < 0 ? 0 : x;
    return (texels[4 + (column > 3 ? 3 : column)] & 255) / 255.0;
}

// One picture is sampled through a separate, a combined and an immutable sampler, which all differ.
void case_samplers(Gpu *gpu) {
    enum { SAMPLES = 16 };
    VkSampler repeating = create_sampler(gpu, VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_REPEAT);
    VkSampler linear = create_sampler(gpu, VK_FILTER_LINEAR, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE);
    VkSampler mirroring = create_sampler(gpu, VK_FILTER_NEAREST, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT);
    VkDescriptorType combined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorSetLayoutBinding bindings[] = {
        compute_binding(0, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE),
        compute_binding(1, VK_DESCRIPTOR_TYPE_SAMPLER),
        compute_binding(2, combined),
        {3, combined, 1, VK_SHADER_STAGE_COMPUTE_BIT, &mirroring},
        compute_binding(4, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER),
    };
    Image picture = create_image(gpu, (Image){VK_FORMAT_R8G8B8A8_UNORM, {4, 4}, .usage = SAMPLED | UPLOADED});
    VkImageView view = create_view(gpu, &picture, VK_IMAGE_VIEW_TYPE_2D, all_levels());
    Buffer target = create_storage(gpu, 3 * SAMPLES, 2);
    Kernel kernel;
    VkDescriptorSet set = prepare(gpu, "samplers.comp", layout_of(gpu, LENGTH(bindings), bindings), &kernel);
    write_sampled(gpu, set, 0, view);
    write_image(gpu, set, 1, VK_DESCRIPTOR_TYPE_SAMPLER, (VkDescriptorImageInfo){repeating});
    write_image(gpu, set, 2, combined, (VkDescriptorImageInfo){linear, view, READ_ONLY});
    // Vulkan ignores the sampler of this write.
    write_image(gpu, set, 3, combined, (VkDescriptorImageInfo){linear, view, READ_ONLY});
    write_storage(gpu, set, 4, whole(&target));

    VkCommandBuffer commands = begin_commands(gpu);
    const uint32_t *texels = upload(gpu, commands, &picture, 1, READ_ONLY);
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    double expected[3 * SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        int x = i - 6;
        int in_period = (x + 8) % 8;
        expected[i] = red(texels, in_period % 4);
        expected[SAMPLES + i] = 0.75 * red(texels, x) + 0.25 * red(texels, x + 1);
        expected[2 * SAMPLES + i] = red(texels, in_period < 4 ? in_period : 7 - in_period);
    }
    check_floats("f32", "samples", (const float *)target.words, expected, LENGTH(expected), 1e-2);
}

// Gives a binding a view of the second block of a buffer.
static void write_texels(Gpu *gpu, VkWriteDescriptorSet write, const Buffer *buffer, VkFormat format) {
    VkBufferViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
        .buffer = buffer->handle,
        .format = format,
        .offset = BLOCK_BYTES,
        .range = BLOCK_BYTES,
    };
    VkBufferView view;
    VK(vkCreateBufferView(gpu->device, &info, NULL, &view));
    own(gpu, VK_OBJECT_TYPE_BUFFER_VIEW, (uint64_t)view);
    write.pTexelBufferView = &view;
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void case_texel_buffers(Gpu *gpu) {
    VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
    Buffer bytes = create_buffer(gpu, 3 * BLOCK, VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT, 1);
    Buffer words = create_buffer(gpu, 3 * BLOCK, VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT, 2);
    Kernel kernel;
    VkDescriptorSet set = prepare(gpu, "texels.comp", pair_layout(gpu, uniform, storage), &kernel);
    write_texels(gpu, empty_write(set, 0, uniform), &bytes, VK_FORMAT_R8G8B8A8_UINT);
    write_texels(gpu, empty_write(set, 1, storage), &words, VK_FORMAT_R32_UINT);
    VkCommandBuffer commands = begin_commands(gpu);
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, 1, 1, 1);
    run(gpu, commands);
    for (uint32_t i = BLOCK; i < 2 * BLOCK; i++) {
        words.expected[i] += bytes.expected[i] % 256 + 1000 * (bytes.expected[i] / 256) + BLOCK;
    }
    check_words("words", words.words + BLOCK, words.expected + BLOCK, BLOCK);
}
