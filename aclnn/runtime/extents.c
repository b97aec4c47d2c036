#include "runtime/extents.h"

#include <inttypes.h>

#include "runtime/mappings.h"
#include "runtime/messages.h"
#include "runtime/registry.h"
#include "runtime/settings.h"

char *osm_acl_check_extent(const char *call, osm_acl_extent extent, osm_acl_side side, int device) {
    const char *name = extent.name;
    const void *base = extent.base;
    osm_acl_record block = osm_acl_find(base);
    const bool is_mapped = block.kind == OSM_ACL_ADDRESSES;
    if (is_mapped && !osm_acl_narrow_to_mapped(&block, (uintptr_t)base))
        return OSM_ACL_FAIL(NULL, call, "%s (%p) is a reserved address where nothing is mapped", name, base);
    const bool on_device = is_mapped || block.kind == OSM_ACL_DEVICE_MEMORY;
    const bool misplaced = side == OSM_ACL_IN_ANY_BLOCK
                               ? block.start == 0
                               : side != OSM_ACL_ON_EITHER && on_device != (side == OSM_ACL_ON_DEVICE);
    if (misplaced && osm_acl_is_strict())
        return OSM_ACL_FAIL(NULL, call, "%s (%p) is %s", name, base,
                            on_device ? "device memory; expected host memory"
                                      : "host memory, or was freed; expected device memory from aclrtMalloc");
    if (block.start == 0)
        return (char *)base;
    if (!block.data)
        return OSM_ACL_FAIL(NULL, call, "%s (%p) is of the kind \"%s\"; expected memory for data", name, base,
                            osm_acl_kind_name(block.kind));
    if (on_device && device != OSM_ACL_NO_DEVICE && block.device != device)
        return OSM_ACL_FAIL(NULL, call, "%s (%p) is memory of device %d, and this call is on device %d", name,
                            base, block.device, device);
    const int64_t first = (int64_t)((uintptr_t)base - block.start);
    if (first + extent.low < 0 || first + extent.high > (int64_t)block.bytes)
        return OSM_ACL_FAIL(NULL, call,
                            "%s covers bytes %" PRId64 " to %" PRId64 " of its %s, which has only %zu bytes",
                            name, first + extent.low, first + extent.high,
                            is_mapped ? "aclrtMapMem block" : osm_acl_kind_name(block.kind), block.bytes);
    return block.data + first;
}
