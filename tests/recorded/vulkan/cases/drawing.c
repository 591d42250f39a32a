// A case that draws between dispatches.
#include "helpers.h"

enum { SIDE = 8 };

static const Use FRAGMENT = {VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT};

// The pass leaves its attachment in the general layout, ready for a dispatch.
static VkRenderPass create_render_pass(Gpu *gpu) {
    VkAttachmentDescription attachment = {
        .format = VK_FORMAT_R32_UINT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &color};
    VkSubpassDependency to_dispatch = {
        .dstSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        .dstStageMask = COMPUTE.stage,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = COMPUTE.access,
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = 1,
        .pDependencies = &to_dispatch,
    };
    VkRenderPass pass;
    VK(vkCreateRenderPass(gpu->device, &info, NULL, &pass));
    own(gpu, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass);
    return pass;
}

static VkPipeline create_graphics_pipeline(Gpu *gpu, VkPipelineLayout layout, VkRenderPass pass) {
    VkStructureType stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    VkPipelineShaderStageCreateInfo stages[] = {
        {stage, NULL, 0, VK_SHADER_STAGE_VERTEX_BIT, create_module(gpu, "screen.vert"), "main"},
        {stage, NULL, 0, VK_SHADER_STAGE_FRAGMENT_BIT, create_module(gpu, "screen.frag"), "main"},
    };
    VkPipelineColorBlendAttachmentState red_only = {.colorWriteMask = VK_COLOR_COMPONENT_R_BIT};
    VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = LENGTH(stages),
        .pStages = stages,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        },
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        },
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1,
            .scissorCount = 1,
        },
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .lineWidth = 1,
        },
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
        },
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = 1,
            .pAttachments = &red_only,
        },
        .pDynamicState = &(VkPipelineDynamicStateCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
            .dynamicStateCount = LENGTH(dynamic),
            .pDynamicStates = dynamic,
        },
        .layout = layout,
        .renderPass = pass,
    };
    VkPipeline pipeline;
    VK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    own(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
    for (uint32_t i = 0; i < LENGTH(stages); i++) {
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    }
    return pipeline;
}

// A layout for both step.comp and screen.frag, each of which has one word of the push constants.
static VkPipelineLayout create_shared_layout(Gpu *gpu, VkDescriptorSetLayout set_layout) {
    VkPushConstantRange ranges[] = {
        {VK_SHADER_STAGE_COMPUTE_BIT, 0, WORD_BYTES},
        {VK_SHADER_STAGE_FRAGMENT_BIT, WORD_BYTES, WORD_BYTES},
    };
    VkPipelineLayoutCreateInfo info = {
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = LENGTH(ranges),
        .pPushConstantRanges = ranges,
    };
    return create_layout(gpu, info);
}

static void draw(Gpu *gpu, VkCommandBuffer commands, VkRenderPass pass, VkImageView view) {
    VkFramebufferCreateInfo info = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, NULL, 0, pass, 1, &view, SIDE, SIDE, 1};
    VkRenderPassBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = pass,
        .renderArea.extent = {SIDE, SIDE},
    };
    VK(vkCreateFramebuffer(gpu->device, &info, NULL, &begin.framebuffer));
    own(gpu, VK_OBJECT_TYPE_FRAMEBUFFER, (uint64_t)begin.framebuffer);
    barrier(commands, COMPUTE, FRAGMENT);
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
    barrier(commands, FRAGMENT, COMPUTE);
}

// Dispatches picture.comp on what was drawn, and returns its output.
static Buffer read_picture(Gpu *gpu, VkCommandBuffer commands, VkImageView view) {
    VkDescriptorType image = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    VkDescriptorSetLayout set_layout = pair_layout(gpu, image, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    Kernel kernel = create_kernel(gpu, (KernelInfo){"picture.comp", .set_layouts = {set_layout}});
    Buffer doubled = create_storage(gpu, SIDE * SIDE, 3);
    VkDescriptorSet set = allocate_set(gpu, set_layout);
    write_image(gpu, set, 0, image, (VkDescriptorImageInfo){0, view, VK_IMAGE_LAYOUT_GENERAL});
    write_storage(gpu, set, 1, whole(&doubled));
    bind_kernel(commands, &kernel, set);
    vkCmdDispatch(commands, 1, 1, 1);
    return doubled;
}

// All state is set before the first dispatch. The draw and the dispatch after it use that state without setting it.
void case_render_pass(Gpu *gpu) {
    VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages},
    };
    VkDescriptorSetLayout set_layout = layout_of(gpu, LENGTH(bindings), bindings);
    VkPipelineLayout layout = create_shared_layout(gpu, set_layout);
    Kernel step = create_kernel(gpu, (KernelInfo){"step.comp", .set_layouts = {set_layout}, .layout = layout});
    Buffer source = create_storage(gpu, SIDE * SIDE, 1);
    Buffer target = create_storage(gpu, SIDE * SIDE, 2);
    VkDescriptorSet graphics_set = pair_set(gpu, &step, whole(&target), whole(&source));
    VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT;
    Image picture = create_image(gpu, (Image){VK_FORMAT_R32_UINT, {SIDE, SIDE}, .usage = usage});
    VkImageView view = create_view(gpu, &picture, VK_IMAGE_VIEW_TYPE_2D, all_levels());
    VkRenderPass pass = create_render_pass(gpu);

    VkCommandBuffer commands = begin_commands(gpu);
    uint32_t step_add = 1;
    uint32_t draw_add = 500;
    bind_kernel(commands, &step, pair_set(gpu, &step, whole(&source), whole(&target)));
    push(commands, &step, &step_add, WORD_BYTES);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, create_graphics_pipeline(gpu, layout, pass));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &graphics_set, 0, NULL);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_FRAGMENT_BIT, WORD_BYTES, WORD_BYTES, &draw_add);
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, SIDE, SIDE, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){.extent = {SIDE, SIDE}});
    vkCmdDispatch(commands, 1, 1, 1);
    draw(gpu, commands, pass, view);
    barrier(commands, COMPUTE, COMPUTE);
    vkCmdDispatch(commands, 1, 1, 1);
    Buffer doubled = read_picture(gpu, commands, view);
    run(gpu, commands);

    expect_step(&target, &source, step_add);
    for (uint32_t i = 0; i < doubled.count; i++) {
        doubled.expected[i] = (target.expected[i] + draw_add) * 2;
    }
    expect_step(&target, &source, step_add);
    check_buffer("target", &target);
    check_buffer("doubled", &doubled);
}
