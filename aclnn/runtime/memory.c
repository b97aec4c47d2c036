/* Allocation. Device memory is host memory that the registry knows. The device model hands out other
 * addresses for it, which fault. */
#include "runtime/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/device.h"
#include "runtime/faults.h"
#include "runtime/messages.h"
#include "runtime/queue.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

char *osm_acl_reserve(void *at, size_t bytes) {
    char *start =
        mmap(at, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0), -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static char *allocate_data(size_t bytes) {
    enum {
        ALIGNMENT = 512,
        HUGE_PAGE = 2 << 20
    };
    const bool large = bytes >= 2 * HUGE_PAGE;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : ALIGNMENT, bytes + 1) != 0)
        return NULL;
    if (large)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

/* Sets the block's data, and returns the client's address. Either may be NULL. */
static char *make_block(osm_acl_record *block) {
    if (!osm_acl_models_device())
        return block->data = allocate_data(block->bytes);
    osm_acl_watch_faults();
    char *address = osm_acl_reserve(NULL, block->bytes + 1);
    if (block->kind == OSM_ACL_DEVICE_MEMORY)
        block->data = allocate_data(block->bytes);
    else if (address && mprotect(address, block->bytes + 1, PROT_READ | PROT_WRITE) == 0)
        block->data = address; /* in pages of its own, which a queued copy can protect */
    if (address && block->data)
        memset(block->data, OSM_ACL_POISON, block->bytes);
    return address;
}

static void free_block(const osm_acl_record *block, void *address) {
    if (osm_acl_models_device() && address)
        munmap(address, block->bytes + 1);
    if (!osm_acl_models_device() || block->data != address)
        free(block->data);
}

static aclError allocate(const char *call, osm_acl_kind kind, void **memory, size_t size) {
    OSM_ACL_TRY(osm_acl_require(call, "the pointer to set", memory));
    *memory = NULL;
    osm_acl_record block = {.bytes = size, .kind = kind, .maker = call};
    OSM_ACL_TRY(osm_acl_require_device(call));
    OSM_ACL_TRY(osm_acl_current_device(call, &block.device));
    char *address = size >> 47 == 0 ? make_block(&block) : NULL;
    block.start = (uintptr_t)address;
    if (!address || !block.data || !osm_acl_register(block)) {
        free_block(&block, address);
        return OSM_ACL_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, call, "no memory for %zu bytes", size);
    }
    *memory = address;
    return ACL_SUCCESS;
}

static aclError release(const char *call, osm_acl_kind kind, void *memory) {
    OSM_ACL_TRY(osm_acl_require(call, "the pointer", memory));
    const osm_acl_record block = osm_acl_find(memory);
    if (!osm_acl_is_live(call, "the pointer", kind, memory) ||
        !osm_acl_may_free(call, block.data, block.bytes) ||
        !osm_acl_unregister(call, "the pointer", kind, memory))
        return ACL_ERROR_RT_MEMORY_FREE;
    free_block(&block, memory);
    return ACL_SUCCESS;
}

aclError aclrtMalloc(void **memory, size_t size, aclrtMemMallocPolicy policy) {
    (void)policy;
    return allocate(__func__, OSM_ACL_DEVICE_MEMORY, memory, size);
}

aclError aclrtMallocAlign32(void **memory, size_t size, aclrtMemMallocPolicy policy) {
    (void)policy;
    return allocate(__func__, OSM_ACL_DEVICE_MEMORY, memory,
                    size <= SIZE_MAX - 31 ? (size + 31) / 32 * 32 : size);
}

aclError aclrtMallocCached(void **memory, size_t size, aclrtMemMallocPolicy policy) {
    (void)policy;
    return allocate(__func__, OSM_ACL_DEVICE_MEMORY, memory, size);
}

aclError aclrtFree(void *memory) {
    return release(__func__, OSM_ACL_DEVICE_MEMORY, memory);
}

aclError aclrtMallocHost(void **memory, size_t size) {
    return allocate(__func__, OSM_ACL_HOST_MEMORY, memory, size);
}

aclError aclrtFreeHost(void *memory) {
    return release(__func__, OSM_ACL_HOST_MEMORY, memory);
}

/* Unlike the unused pages, this includes the page cache that the kernel would give up. */
static size_t available_bytes(size_t page) {
    static const char label[] = "MemAvailable:";
    size_t bytes = (size_t)sysconf(_SC_AVPHYS_PAGES) * page;
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return bytes;
    for (char line[128]; fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            bytes = strtoull(line + strlen(label), NULL, 10) * 1024;
    fclose(file);
    return bytes;
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *freeBytes, size_t *totalBytes) {
    (void)attr;
    OSM_ACL_TRY(osm_acl_require(__func__, "free", freeBytes));
    OSM_ACL_TRY(osm_acl_require(__func__, "total", totalBytes));
    OSM_ACL_TRY(osm_acl_current_device(__func__, &(int){0}));
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *freeBytes = available_bytes(page);
    *totalBytes = (size_t)sysconf(_SC_PHYS_PAGES) * page;
    return ACL_SUCCESS;
}
