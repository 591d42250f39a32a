// Opens instances and devices, with only the features that a case needs.
#include "helpers.h"

enum { MAX_DEVICES = 16, MAX_FAMILIES = 16, MAX_EXTENSIONS = 1024 };

typedef struct {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceDescriptorBufferFeaturesEXT descriptor_buffers;
} Features;

void fail(const char *what) {
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

void check_result(VkResult result, const char *call) {
    if (result != VK_SUCCESS) {
        fprintf(stderr, "Vulkan returned %d\n", result);
        fail(call);
    }
}

void require(bool supported, const char *feature) {
    if (!supported) {
        printf("unsupported: %s\n", feature);
        exit(EXIT_UNSUPPORTED);
    }
}

static VkPhysicalDeviceProperties properties_of(VkPhysicalDevice physical) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    return properties;
}

static VkPhysicalDevice choose_device(VkInstance instance) {
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    VK(vkEnumeratePhysicalDevices(instance, &count, devices));
    if (count == 0) {
        fail("there is no device");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (properties_of(devices[i]).deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
            return devices[i];
        }
    }
    return devices[0];
}

// Returns the name of an extension, if the device has it.
static const char *require_extension(const Gpu *gpu, const char *name) {
    static VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;
    VK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, extensions));
    bool found = false;
    for (uint32_t i = 0; i < count; i++) {
        found |= strcmp(extensions[i].extensionName, name) == 0;
    }
    require(found, name);
    return name;
}

static void link_features(Features *features, uint32_t needs) {
    *features = (Features){
        .core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features->v11},
        .v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features->v12},
        .v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features->v13},
        .v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
        .descriptor_buffers = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT},
    };
    if (needs & DESCRIPTOR_BUFFERS) {
        features->v13.pNext = &features->descriptor_buffers;
    }
}

static void choose_features(const Gpu *gpu, Features *chosen) {
    require(properties_of(gpu->physical).apiVersion >= VK_API_VERSION_1_3, "Vulkan 1.3");
    Features offered;
    link_features(&offered, gpu->needs);
    link_features(chosen, gpu->needs);
    vkGetPhysicalDeviceFeatures2(gpu->physical, &offered.core);
#define ENABLE(need, feature)             \
    if (gpu->needs & need) {              \
        require(offered.feature, #need);  \
        chosen->feature = VK_TRUE;        \
    }
    ENABLE(WAVE_SIZE_CONTROL, v13.subgroupSizeControl)
    ENABLE(WAVE_SIZE_CONTROL, v13.computeFullSubgroups)
    ENABLE(DEVICE_ADDRESSES, v12.bufferDeviceAddress)
    ENABLE(TIMELINE_SEMAPHORES, v12.timelineSemaphore)
    ENABLE(SYNCHRONIZATION_2, v13.synchronization2)
    ENABLE(UPDATE_AFTER_BIND, v12.descriptorBindingStorageBufferUpdateAfterBind)
    ENABLE(UPDATE_AFTER_BIND, v12.descriptorBindingPartiallyBound)
    ENABLE(INLINE_UNIFORMS, v13.inlineUniformBlock)
    ENABLE(DESCRIPTOR_BUFFERS, descriptor_buffers.descriptorBuffer)
    ENABLE(DESCRIPTOR_ARRAYS, core.features.shaderStorageBufferArrayDynamicIndexing)
    ENABLE(HALF_FLOATS, v12.shaderFloat16)
    ENABLE(HALF_FLOATS, v11.storageBuffer16BitAccess)
    ENABLE(PIPELINE_STATISTICS, core.features.pipelineStatisticsQuery)
#undef ENABLE
}

static void choose_families(Gpu *gpu) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    uint32_t first = 0;
    while (first < count && (families[first].queueFlags & both) != both) {
        first++;
    }
    require(first < count, "a queue that draws and computes");
    gpu->queue.family = first;
    gpu->second_queue.family = first;
    if (gpu->needs & SECOND_QUEUE) {
        require(families[first].queueCount > 1, "a second queue");
    }
    if (gpu->needs & SECOND_FAMILY) {
        for (uint32_t i = 0; i < count; i++) {
            if (i != first && (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)) {
                gpu->second_queue.family = i;
            }
        }
        require(gpu->second_queue.family != first, "a second family of queues");
    }
}

Gpu open_device(const Gpu *first) {
    Gpu gpu = {.needs = first->needs, .instance = first->instance, .physical = first->physical};
    choose_families(&gpu);
    uint32_t second_index = gpu.needs & SECOND_QUEUE ? 1 : 0;
    float priorities[] = {1, 1};
    VkDeviceQueueCreateInfo queues[] = {
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, gpu.queue.family, second_index + 1, priorities},
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, gpu.second_queue.family, 1, priorities},
    };
    const char *extensions[3];
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = gpu.needs & SECOND_FAMILY ? 2 : 1,
        .pQueueCreateInfos = queues,
        .ppEnabledExtensionNames = extensions,
    };
    if (gpu.needs & PUSH_DESCRIPTORS) {
        extensions[info.enabledExtensionCount++] = require_extension(&gpu, VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    }
    if (gpu.needs & DESCRIPTOR_BUFFERS) {
        extensions[info.enabledExtensionCount++] = require_extension(&gpu, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME);
    }
    if (gpu.needs & LINE_STIPPLE) {
        extensions[info.enabledExtensionCount++] = require_extension(&gpu, VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME);
    }
    Features features;
    if (gpu.needs != VULKAN_1_0) {
        choose_features(&gpu, &features);
        info.pNext = &features.core;
    }
    VK(vkCreateDevice(gpu.physical, &info, NULL, &gpu.device));
    vkGetDeviceQueue(gpu.device, gpu.queue.family, 0, &gpu.queue.handle);
    vkGetDeviceQueue(gpu.device, gpu.second_queue.family, second_index, &gpu.second_queue.handle);
    create_pools(&gpu);
    return gpu;
}

Gpu open_gpu(uint32_t needs) {
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = needs == VULKAN_1_0 ? VK_API_VERSION_1_0 : VK_API_VERSION_1_3,
    };
    const char *debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = needs & DEBUG_LABELS ? 1 : 0,
        .ppEnabledExtensionNames = &debug_utils,
    };
    Gpu gpu = {.needs = needs};
    VK(vkCreateInstance(&info, NULL, &gpu.instance));
    gpu.physical = choose_device(gpu.instance);
    VkPhysicalDeviceProperties properties = properties_of(gpu.physical);
    printf("device: %s\nVulkan: 1.%u\n", properties.deviceName, VK_API_VERSION_MINOR(properties.apiVersion));
    return open_device(&gpu);
}

void close_device(Gpu *gpu) {
    VK(vkDeviceWaitIdle(gpu->device));
    destroy_owned(gpu);
    vkDestroyDevice(gpu->device, NULL);
}

void close_gpu(Gpu *gpu) {
    close_device(gpu);
    vkDestroyInstance(gpu->instance, NULL);
}
