/* A Vulkan driver that is lavapipe, except that its device is lost at the call that LOSE_AT names. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef void *(*Lookup)(void *owner, const char *name);

enum { ERROR_DEVICE_LOST = -4 };

static Lookup device_lookup;

static void *lavapipe(const char *name) {
    return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name);
}

static int32_t lost(void) {
    return ERROR_DEVICE_LOST;
}

static void *look_up_on_device(void *device, const char *name) {
    return strcmp(name, getenv("LOSE_AT")) == 0 ? (void *)lost : device_lookup(device, name);
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)lavapipe("vk_icdGetInstanceProcAddr"))(instance, name);
    if (found == NULL || strcmp(name, "vkGetDeviceProcAddr") != 0) {
        return found;
    }
    device_lookup = (Lookup)found;
    return (void *)look_up_on_device;
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    return ((int32_t (*)(uint32_t *))lavapipe("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
