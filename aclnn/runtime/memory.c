/* Allocation. Device memory is host memory that the ledger knows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/support.h"

static aclError allocate(const char *call, osm_acl_kind kind, void **memory, size_t size) {
    OSM_ACL_TRY(osm_acl_require(call, "the pointer to set", memory));
    *memory = NULL;
    OSM_ACL_TRY(osm_acl_require_device(call));
    *memory = osm_acl_create(call, kind, size);
    return *memory ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

static aclError release(const char *call, osm_acl_kind kind, void *memory) {
    OSM_ACL_TRY(osm_acl_require(call, "the pointer", memory));
    if (!osm_acl_strike_out(call, "the pointer", kind, memory))
        return ACL_ERROR_RT_MEMORY_FREE;
    free(memory);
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
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *freeBytes = available_bytes(page);
    *totalBytes = (size_t)sysconf(_SC_PHYS_PAGES) * page;
    return ACL_SUCCESS;
}
