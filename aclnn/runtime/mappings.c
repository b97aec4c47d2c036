/* Virtual memory. Physical memory is a part of one sparse file, so it keeps its contents while unmapped. */
#include "runtime/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/device.h"
#include "runtime/faults.h"
#include "runtime/memory.h"
#include "runtime/messages.h"
#include "runtime/queue.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

enum {
    GRANULE = 2 << 20
};

typedef struct physical {
    off_t offset;
    size_t bytes;
    int device;
    int references; /* the client's, and one for each mapping */
} physical;

typedef struct mapping {
    uintptr_t start, end;
    char *data;
    physical *memory;
    struct mapping *next;
} mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mapping *mappings; /* by address */
static int file = -1;
static off_t file_bytes;

#define REFUSE(call, ...) OSM_ACL_FAIL(ACL_ERROR_RT_PARAM_INVALID, call, __VA_ARGS__)

static aclError check_granules(const char *call, const char *name, size_t bytes) {
    return bytes % GRANULE == 0
               ? ACL_SUCCESS
               : REFUSE(call, "%s is %zu; expected a multiple of the granularity, %d", name, bytes, GRANULE);
}

static aclError check_size(const char *call, size_t size) {
    if (size >> 46 != 0)
        return OSM_ACL_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, call, "no memory for %zu bytes", size);
    return size > 0 ? ACL_SUCCESS : REFUSE(call, "size is 0");
}

static aclError check_prop(const char *call, const aclrtPhysicalMemProp *prop) {
    OSM_ACL_TRY(osm_acl_require(call, "prop", prop));
    if (prop->location.type != ACL_MEM_LOCATION_TYPE_DEVICE)
        return OSM_ACL_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, call,
                            "prop->location.type is %d; expected ACL_MEM_LOCATION_TYPE_DEVICE",
                            (int)prop->location.type);
    return osm_acl_check_device(call, (int32_t)prop->location.id);
}

static aclError out_of_memory(const char *call, size_t size) {
    return OSM_ACL_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, call, "no memory for %zu bytes: %s", size,
                        strerror(errno));
}

/* The link to the first mapping that ends after an address. */
static mapping **link_after(uintptr_t address) {
    mapping **link = &mappings;
    while (*link && (*link)->end <= address)
        link = &(*link)->next;
    return link;
}

bool osm_acl_narrow_to_mapped(osm_acl_record *range, uintptr_t address) {
    uintptr_t end = 0;
    pthread_mutex_lock(&lock);
    for (const mapping *m = mappings; m; end = m->end, m = m->next) {
        if (m->start == end && m->memory->device == range->device)
            continue;
        if (m->start > address)
            break;
        range->start = m->start;
        range->data = m->data;
        range->device = m->memory->device;
    }
    pthread_mutex_unlock(&lock);
    range->bytes = end - range->start;
    return address <= end;
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop, aclrtMemGranularityOptions option,
                                          size_t *granularity) {
    (void)option;
    OSM_ACL_TRY(check_prop(__func__, prop));
    OSM_ACL_TRY(osm_acl_require(__func__, "granularity", granularity));
    *granularity = GRANULE;
    return ACL_SUCCESS;
}

/* With a granule to spare, so that no two ranges are adjacent. */
static size_t padded(size_t size) {
    return (size + GRANULE - 1) / GRANULE * GRANULE + GRANULE;
}

/* How far a range's data is from its addresses, which the device model leaves to fault. */
static size_t shift_for(size_t size) {
    return osm_acl_models_device() ? padded(size) : 0;
}

static size_t room_for(size_t size) {
    return shift_for(size) + padded(size);
}

aclError aclrtReserveMemAddress(void **address, size_t size, size_t alignment, void *wanted, uint64_t flags) {
    (void)flags;
    OSM_ACL_TRY(osm_acl_require(__func__, "address", address));
    *address = NULL;
    OSM_ACL_TRY(check_size(__func__, size));
    if (wanted || (alignment != 0 && GRANULE % alignment != 0))
        return OSM_ACL_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, __func__,
                            "expected no wanted address, and an alignment that is 0 or divides %d", GRANULE);
    const size_t room = room_for(size);
    char *loose = osm_acl_reserve(NULL, room + GRANULE);
    if (!loose)
        return out_of_memory(__func__, size);
    const size_t skipped = -(uintptr_t)loose % GRANULE;
    char *start = loose + skipped;
    if (skipped > 0)
        munmap(loose, skipped);
    munmap(start + room, GRANULE - skipped);
    if (!osm_acl_register((osm_acl_record){(uintptr_t)start, size, OSM_ACL_ADDRESSES,
                                           .data = start + shift_for(size), .maker = __func__})) {
        munmap(start, room);
        return out_of_memory(__func__, size);
    }
    if (osm_acl_models_device())
        osm_acl_watch_faults();
    *address = start;
    return ACL_SUCCESS;
}

aclError aclrtReleaseMemAddress(void *address) {
    OSM_ACL_TRY(osm_acl_require(__func__, "address", address));
    if (!osm_acl_is_live(__func__, "address", OSM_ACL_ADDRESSES, address))
        return ACL_ERROR_RT_MEMORY_FREE;
    const osm_acl_record range = osm_acl_find(address);
    pthread_mutex_lock(&lock);
    const mapping *first = *link_after(range.start);
    const bool is_in_use = first && first->start < range.start + range.bytes;
    pthread_mutex_unlock(&lock);
    if (is_in_use)
        return REFUSE(__func__, "memory is still mapped there; call aclrtUnmapMem first");
    if (!osm_acl_unregister(__func__, "address", OSM_ACL_ADDRESSES, address))
        return ACL_ERROR_RT_MEMORY_FREE;
    munmap(address, room_for(range.bytes));
    return ACL_SUCCESS;
}

static bool poison(const physical *memory) {
    void *data = mmap(NULL, memory->bytes, PROT_WRITE, MAP_SHARED, file, memory->offset);
    return data != MAP_FAILED && munmap(memset(data, OSM_ACL_POISON, memory->bytes), memory->bytes) == 0;
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size, const aclrtPhysicalMemProp *prop,
                             uint64_t flags) {
    (void)flags;
    OSM_ACL_TRY(osm_acl_require(__func__, "handle", handle));
    *handle = NULL;
    OSM_ACL_TRY(check_prop(__func__, prop));
    OSM_ACL_TRY(check_size(__func__, size));
    OSM_ACL_TRY(check_granules(__func__, "size", size));
    pthread_mutex_lock(&lock);
    if (file < 0)
        file = memfd_create("aclrtMallocPhysical", MFD_CLOEXEC);
    const physical made = {file_bytes, size, (int)prop->location.id, 1};
    const bool has_room = file >= 0 && ftruncate(file, file_bytes + (off_t)size) == 0 &&
                          (!osm_acl_models_device() || poison(&made));
    file_bytes += has_room ? (off_t)size : 0;
    pthread_mutex_unlock(&lock);
    physical *memory = has_room ? osm_acl_create(__func__, OSM_ACL_PHYSICAL_MEMORY, sizeof made) : NULL;
    if (!memory)
        return out_of_memory(__func__, size);
    *memory = made;
    *handle = memory;
    return ACL_SUCCESS;
}

static void release(physical *memory) {
    if (--memory->references > 0)
        return;
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, memory->offset, (off_t)memory->bytes);
    free(memory);
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
    OSM_ACL_TRY(osm_acl_require(__func__, "handle", handle));
    if (!osm_acl_unregister(__func__, "handle", OSM_ACL_PHYSICAL_MEMORY, handle))
        return ACL_ERROR_RT_INVALID_HANDLE;
    pthread_mutex_lock(&lock);
    release(handle);
    pthread_mutex_unlock(&lock);
    return ACL_SUCCESS;
}

static aclError map(const char *call, void *address, char *data, size_t size, size_t offset,
                    physical *memory) {
    const uintptr_t start = (uintptr_t)address;
    mapping **link = link_after(start);
    if (*link && (*link)->start < start + size)
        return REFUSE(call, "memory is already mapped in the %zu bytes at %p", size, address);
    mapping *made = malloc(sizeof *made);
    if (!made || mmap(data, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                      memory->offset + (off_t)offset) == MAP_FAILED) {
        free(made);
        return out_of_memory(call, size);
    }
    *made = (mapping){start, start + size, data, memory, *link};
    *link = made;
    memory->references++;
    return ACL_SUCCESS;
}

aclError aclrtMapMem(void *address, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t flags) {
    (void)flags;
    if (!osm_acl_is_live(__func__, "handle", OSM_ACL_PHYSICAL_MEMORY, handle))
        return ACL_ERROR_RT_INVALID_HANDLE;
    physical *memory = handle;
    const osm_acl_record range = osm_acl_find(address);
    const size_t first = (uintptr_t)address - range.start;
    if (range.kind != OSM_ACL_ADDRESSES || size > range.bytes - first)
        return REFUSE(__func__, "the %zu bytes at %p are not within a range from aclrtReserveMemAddress",
                      size, address);
    if (offset > memory->bytes || size > memory->bytes - offset)
        return REFUSE(__func__, "size is %zu and offset is %zu, but handle has only %zu bytes", size, offset,
                      memory->bytes);
    OSM_ACL_TRY(check_size(__func__, size));
    OSM_ACL_TRY(check_granules(__func__, "size", size));
    OSM_ACL_TRY(check_granules(__func__, "offset", offset));
    OSM_ACL_TRY(check_granules(__func__, "the address's place in its range", first));
    pthread_mutex_lock(&lock);
    const aclError status = map(__func__, address, range.data + first, size, offset, memory);
    pthread_mutex_unlock(&lock);
    return status;
}

static aclError unmap(const char *call, const void *address) {
    mapping **link = link_after((uintptr_t)address), *found = *link;
    if (!found || found->start != (uintptr_t)address)
        return REFUSE(call, "no mapping starts at %p", address);
    if (!osm_acl_may_free(call, found->data, found->end - found->start))
        return ACL_ERROR_RT_MEMORY_FREE;
    *link = found->next;
    osm_acl_reserve(found->data, found->end - found->start);
    release(found->memory);
    free(found);
    return ACL_SUCCESS;
}

aclError aclrtUnmapMem(void *address) {
    pthread_mutex_lock(&lock);
    const aclError status = unmap(__func__, address);
    pthread_mutex_unlock(&lock);
    return status;
}
