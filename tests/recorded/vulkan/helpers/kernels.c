// Modules and compute pipelines.
#include "helpers.h"
// The script `build` writes this header.
#include "modules.h"

typedef struct {
    const char *file;
    const uint32_t *words;
    size_t bytes;
} Module;

static const Module modules[] = MODULES;

VkShaderModule create_module(Gpu *gpu, const char *file) {
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    for (uint32_t i = 0; i < LENGTH(modules); i++) {
        if (strcmp(modules[i].file, file) == 0) {
            info.pCode = modules[i].words;
            info.codeSize = modules[i].bytes;
        }
    }
    if (info.pCode == NULL) {
        fail(file);
    }
    VkShaderModule module;
    VK(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    return module;
}

VkPipelineLayout create_layout(Gpu *gpu, VkPipelineLayoutCreateInfo info) {
    info.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO;
    VkPipelineLayout layout;
    VK(vkCreatePipelineLayout(gpu->device, &info, NULL, &layout));
    own(gpu, VK_OBJECT_TYPE_PIPELINE_LAYOUT, (uint64_t)layout);
    return layout;
}

static VkPipelineLayout kernel_layout(Gpu *gpu, const KernelInfo *kernel) {
    if (kernel->layout != VK_NULL_HANDLE) {
        return kernel->layout;
    }
    VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel->push_bytes};
    VkPipelineLayoutCreateInfo info = {
        .pSetLayouts = kernel->set_layouts,
        .pushConstantRangeCount = kernel->push_bytes > 0 ? 1 : 0,
        .pPushConstantRanges = &pushed,
    };
    while (info.setLayoutCount < MAX_SETS && kernel->set_layouts[info.setLayoutCount] != VK_NULL_HANDLE) {
        info.setLayoutCount++;
    }
    return create_layout(gpu, info);
}

Kernel create_kernel(Gpu *gpu, KernelInfo info) {
    Kernel kernel = {.set_layout = info.set_layouts[0], .layout = kernel_layout(gpu, &info)};
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .module = create_module(gpu, info.file),
        .pName = info.entry != NULL ? info.entry : "main",
        .pSpecializationInfo = info.constants,
    };
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave_size = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = info.wave_size,
    };
    if (info.wave_size != 0) {
        stage.pNext = &wave_size;
        stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    if (info.module_name != NULL) {
        name_object(gpu, VK_OBJECT_TYPE_SHADER_MODULE, (uint64_t)stage.module, info.module_name);
    }
    VkComputePipelineCreateInfo pipeline = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = info.flags,
        .stage = stage,
        .layout = kernel.layout,
    };
    VK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &kernel.pipeline));
    own(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)kernel.pipeline);
    vkDestroyShaderModule(gpu->device, stage.module, NULL);
    return kernel;
}

Kernel simple_kernel(Gpu *gpu, const char *file, uint32_t buffers, uint32_t push_bytes) {
    KernelInfo info = {file, .set_layouts = {storage_layout(gpu, buffers, 0)}, .push_bytes = push_bytes};
    return create_kernel(gpu, info);
}

void name_object(Gpu *gpu, VkObjectType type, uint64_t handle, const char *name) {
    LOAD(gpu, vkSetDebugUtilsObjectNameEXT);
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type, handle, name};
    VK(vkSetDebugUtilsObjectNameEXT(gpu->device, &info));
}

void bind_kernel(VkCommandBuffer commands, const Kernel *kernel, VkDescriptorSet set) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
    if (set != VK_NULL_HANDLE) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->layout, 0, 1, &set, 0, NULL);
    }
}

void push(VkCommandBuffer commands, const Kernel *kernel, const void *values, uint32_t bytes) {
    vkCmdPushConstants(commands, kernel->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, bytes, values);
}
