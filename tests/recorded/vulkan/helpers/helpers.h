// What the cases share. A helper that fails ends the program, and what one creates lives until `close_gpu`.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define LENGTH(array) ((uint32_t)(sizeof(array) / sizeof *(array)))
#define VK(call) check_result(call, #call)
// Declares a pointer to a function of an extension, under the function's own name.
#define LOAD(gpu, name) PFN_##name name = (PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name)

enum {
    EXIT_USAGE = 64,
    EXIT_UNSUPPORTED = 77,
    WORD_BYTES = 4,
    // The threads in a workgroup of most kernels. So many words also meet every device's alignment of offsets.
    BLOCK = 64,
    BLOCK_BYTES = BLOCK * WORD_BYTES,
};

// ---- gpu.c

// What a case needs of the device. With `VULKAN_1_0` alone it runs on that version, and otherwise on Vulkan 1.3.
typedef enum {
    VULKAN_1_0 = 0,
    VULKAN_1_3 = 1 << 0,
    WAVE_SIZE_CONTROL = 1 << 1,
    DEVICE_ADDRESSES = 1 << 2,
    TIMELINE_SEMAPHORES = 1 << 3,
    SYNCHRONIZATION_2 = 1 << 4,
    UPDATE_AFTER_BIND = 1 << 5,
    INLINE_UNIFORMS = 1 << 6,
    PUSH_DESCRIPTORS = 1 << 7,
    DESCRIPTOR_BUFFERS = 1 << 8,
    DESCRIPTOR_ARRAYS = 1 << 9,
    HALF_FLOATS = 1 << 10,
    PIPELINE_STATISTICS = 1 << 11,
    DEBUG_LABELS = 1 << 12,
    SECOND_QUEUE = 1 << 13,
    SECOND_FAMILY = 1 << 14,
    LINE_STIPPLE = 1 << 15,
} Need;

typedef struct {
    VkQueue handle;
    uint32_t family;
    VkCommandPool pool;
} Queue;

typedef struct Owned Owned;

typedef struct {
    // A combination of `Need`.
    uint32_t needs;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    // This queue can also draw.
    Queue queue;
    // Without `SECOND_QUEUE` or `SECOND_FAMILY`, this is the first queue again.
    Queue second_queue;
    VkDescriptorPool descriptor_pool;
    Owned *owned;
} Gpu;

void fail(const char *what);
void check_result(VkResult result, const char *call);
// Ends the program with `EXIT_UNSUPPORTED` unless the device has a feature.
void require(bool supported, const char *feature);
// Opens the first device that is not a CPU, or else the first one, in an instance of its own.
Gpu open_gpu(uint32_t needs);
void close_gpu(Gpu *gpu);
// Opens another logical device in the same instance.
Gpu open_device(const Gpu *first);
void close_device(Gpu *gpu);

// ---- objects.c

// Gives `gpu` pools of its own and no objects. Each thread needs such a copy.
void create_pools(Gpu *gpu);
void own(Gpu *gpu, VkObjectType type, uint64_t handle);
void destroy_owned(Gpu *gpu);
// Allocates zeroed words on the host.
uint32_t *host_words(Gpu *gpu, uint32_t count);

// ---- buffers.c

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    // Where the buffer starts in its memory, which is never at 0.
    VkDeviceSize memory_offset;
    uint32_t count;
    // The mapped contents, or NULL if the memory is device-local.
    uint32_t *words;
    // What the host has calculated that the buffer must hold.
    uint32_t *expected;
} Buffer;

VkDeviceMemory allocate_memory(Gpu *gpu, VkMemoryRequirements requirements, VkMemoryPropertyFlags properties);
// Creates a buffer that has no memory yet.
VkBuffer create_unbound_buffer(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage);
// Creates a mapped buffer of `count` words, and fills it as `fill_buffer` does.
Buffer create_buffer(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage, uint32_t seed);
Buffer create_storage(Gpu *gpu, uint32_t count, uint32_t seed);
Buffer create_device_local(Gpu *gpu, uint32_t count, VkBufferUsageFlags usage);
// Writes pseudo-random numbers below 1,000 to a mapped buffer and to its expectation.
void fill_buffer(Buffer *buffer, uint32_t seed);
VkDeviceAddress address_of(Gpu *gpu, const Buffer *buffer);
VkDescriptorBufferInfo whole(const Buffer *buffer);
// The range of `count` words that starts at the word `first`.
VkDescriptorBufferInfo part(const Buffer *buffer, uint32_t first, uint32_t count);

// ---- results.c

// Fails unless the device's words equal the host's. Then prints the host's, as "u32 NAME: 1 2 3".
void check_words(const char *name, const uint32_t *actual, const uint32_t *expected, uint32_t count);
void check_buffer(const char *name, const Buffer *buffer);
void print_words(const char *name, const uint32_t *words, uint32_t count);
// The same for floats. `type` is "f32" or "f16", and the tolerance is relative for magnitudes above 1.
void check_floats(const char *type, const char *name, const float *actual, const double *expected, uint32_t count,
                  double tolerance);

// ---- commands.c

// A stage of the pipeline, and how it uses memory.
typedef struct {
    VkPipelineStageFlags stage;
    VkAccessFlags access;
} Use;

extern const Use COMPUTE;
extern const Use TRANSFER;
extern const Use HOST;

VkCommandBuffer allocate_commands(Gpu *gpu, const Queue *queue, VkCommandBufferLevel level);
void begin_with(VkCommandBuffer commands, VkCommandBufferUsageFlags flags);
// Begins a new command buffer for the first queue.
VkCommandBuffer begin_commands(Gpu *gpu);
void barrier(VkCommandBuffer commands, Use before, Use after);
// Makes the results visible to the host, and ends the command buffer.
void end_commands(VkCommandBuffer commands);
void submit(const Queue *queue, VkCommandBuffer commands, VkFence fence);
VkFence create_fence(Gpu *gpu);
// Waits for a fence, and resets it.
void wait_for(Gpu *gpu, VkFence fence);
// Ends a command buffer, submits it to the first queue, and waits for it.
void run(Gpu *gpu, VkCommandBuffer commands);

// ---- kernels.c

enum { MAX_SETS = 3 };

typedef struct {
    // The name of a file in the folder `kernels`.
    const char *file;
    // The default is "main".
    const char *entry;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    uint32_t push_bytes;
    // If this is given, it takes the place of the two fields above.
    VkPipelineLayout layout;
    const VkSpecializationInfo *constants;
    // The required wave size, or 0 for any.
    uint32_t wave_size;
    VkPipelineCreateFlags flags;
    // The debug name of the module.
    const char *module_name;
} KernelInfo;

typedef struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Kernel;

VkShaderModule create_module(Gpu *gpu, const char *file);
VkPipelineLayout create_layout(Gpu *gpu, VkPipelineLayoutCreateInfo info);
Kernel create_kernel(Gpu *gpu, KernelInfo info);
// Creates a kernel whose bindings are `buffers` storage buffers.
Kernel simple_kernel(Gpu *gpu, const char *file, uint32_t buffers, uint32_t push_bytes);
void name_object(Gpu *gpu, VkObjectType type, uint64_t handle, const char *name);
// Binds the pipeline, and set 0 unless that is null.
void bind_kernel(VkCommandBuffer commands, const Kernel *kernel, VkDescriptorSet set);
void push(VkCommandBuffer commands, const Kernel *kernel, const void *values, uint32_t bytes);

// ---- descriptors.c

VkDescriptorSetLayoutBinding compute_binding(uint32_t number, VkDescriptorType type);
VkDescriptorSetLayout create_set_layout(Gpu *gpu, VkDescriptorSetLayoutCreateInfo info);
VkDescriptorSetLayout layout_of(Gpu *gpu, uint32_t count, const VkDescriptorSetLayoutBinding *bindings);
// A layout whose two bindings, 0 and 1, have these types.
VkDescriptorSetLayout pair_layout(Gpu *gpu, VkDescriptorType first, VkDescriptorType second);
VkDescriptorSetLayout storage_layout(Gpu *gpu, uint32_t buffers, VkDescriptorSetLayoutCreateFlags flags);
VkDescriptorSet allocate_set(Gpu *gpu, VkDescriptorSetLayout layout);
// A write of one descriptor, which still lacks the descriptor.
VkWriteDescriptorSet empty_write(VkDescriptorSet set, uint32_t binding, VkDescriptorType type);
void write_buffer(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type, VkDescriptorBufferInfo range);
void write_storage(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorBufferInfo range);
void write_image(Gpu *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type, VkDescriptorImageInfo image);
// A set for a kernel whose bindings are two storage buffers.
VkDescriptorSet pair_set(Gpu *gpu, const Kernel *kernel, VkDescriptorBufferInfo first, VkDescriptorBufferInfo second);

// ---- images.c

// An image with four bytes to a texel.
typedef struct {
    VkFormat format;
    VkExtent3D extent;
    uint32_t levels;
    uint32_t layers;
    VkImageUsageFlags usage;
    VkImage handle;
} Image;

// Creates the image that `image` describes, in device-local memory. Counts that are 0 stand for 1.
Image create_image(Gpu *gpu, Image image);
VkImageSubresourceRange all_levels(void);
VkImageSubresourceRange one_level(uint32_t level);
VkImageView create_view(Gpu *gpu, const Image *image, VkImageViewType type, VkImageSubresourceRange range);
// Changes the layout, between any of the transfers and dispatches before and after.
void transition(VkCommandBuffer commands, const Image *image, VkImageSubresourceRange range, VkImageLayout from,
                VkImageLayout to);
// Fills level 0 of a new image with pseudo-random words, and gives every level `layout`. Returns the words.
const uint32_t *upload(Gpu *gpu, VkCommandBuffer commands, const Image *image, uint32_t seed, VkImageLayout layout);
// Copies level 0 of an image in the general layout to a new buffer.
Buffer download(Gpu *gpu, VkCommandBuffer commands, const Image *image);

// ---- jobs.c

enum { JOB_WORDS = 2 * BLOCK };

// step.comp with its two buffers, which is the work of every case that is not about a kernel.
typedef struct {
    Kernel kernel;
    Buffer source;
    Buffer target;
    VkDescriptorSet set;
} Job;

Kernel step_kernel(Gpu *gpu, VkDescriptorSetLayout set_layout);
Job create_job(Gpu *gpu, uint32_t seed);
// What step.comp does, on the host.
void host_step(uint32_t *target, uint32_t target_count, const uint32_t *source, uint32_t source_count, uint32_t add);
// Applies a step to the expectation of `target`.
void expect_step(Buffer *target, const Buffer *source, uint32_t add);
// Dispatches step.comp, which must be bound, on `JOB_WORDS` words. It waits for earlier dispatches.
void dispatch_step(VkCommandBuffer commands, const Kernel *kernel, uint32_t add);
// Binds and dispatches a job, and leaves its expectation as it is.
void record_job(VkCommandBuffer commands, const Job *job, uint32_t add);
// The same for a command buffer that runs once and in order, so that the expectation can follow at once.
void step_job(VkCommandBuffer commands, Job *job, uint32_t add);
// Runs one step of a job in a submission of its own.
void run_job(Gpu *gpu, Job *job, uint32_t add);
