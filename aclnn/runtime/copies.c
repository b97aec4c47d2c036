/* Copying and filling, with both ends held to their blocks. */
#include <string.h>

#include "runtime/support.h"

/* `height` rows of `width` bytes. A plain copy is one row. */
typedef struct rows {
    size_t width, height;
} rows;

static aclError check_end(const char *call, const char *name, osm_acl_side side, const void *start,
                          size_t pitch, rows size) {
    int64_t span = 0;
    OSM_ACL_TRY(osm_acl_require(call, name, start));
    if (__builtin_mul_overflow(size.height - 1, pitch, &span) ||
        __builtin_add_overflow(span, size.width, &span) || span >> 60 != 0)
        return OSM_ACL_FAIL(ACL_ERROR_RT_PARAM_INVALID, call, "%s would span more bytes than any memory has",
                            name);
    return osm_acl_is_usable(call, name, side, start, 0, span) ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID;
}

static aclError check_within(const char *call, const char *name, size_t bytes, const char *limit_name,
                             size_t limit) {
    return bytes <= limit
               ? ACL_SUCCESS
               : OSM_ACL_FAIL(ACL_ERROR_RT_PARAM_INVALID, call, "%s is %zu, which is more than %s, %zu", name,
                              bytes, limit_name, limit);
}

static aclError copy_rows(const char *call, char *dst, size_t dpitch, const char *src, size_t spitch,
                          rows size, aclrtMemcpyKind kind, aclrtStream stream) {
    static const struct {
        osm_acl_side from, to;
    } sides[] = {[ACL_MEMCPY_HOST_TO_HOST] = {OSM_ACL_ON_HOST, OSM_ACL_ON_HOST},
                 [ACL_MEMCPY_HOST_TO_DEVICE] = {OSM_ACL_ON_HOST, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_DEVICE_TO_HOST] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_HOST},
                 [ACL_MEMCPY_DEVICE_TO_DEVICE] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_DEFAULT] = {OSM_ACL_ON_EITHER, OSM_ACL_ON_EITHER},
                 [ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE] = {OSM_ACL_ON_HOST, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_INNER_DEVICE_TO_DEVICE] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_DEVICE},
                 [ACL_MEMCPY_INTER_DEVICE_TO_DEVICE] = {OSM_ACL_ON_DEVICE, OSM_ACL_ON_DEVICE}};
    if ((unsigned)kind >= sizeof sides / sizeof *sides)
        return OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, call, "kind is %d; expected an aclrtMemcpyKind",
                            (int)kind);
    if (!osm_acl_is_stream(call, stream))
        return ACL_ERROR_RT_INVALID_HANDLE;
    if (size.width == 0 || size.height == 0)
        return ACL_SUCCESS;
    OSM_ACL_TRY(check_end(call, "dst", sides[kind].to, dst, dpitch, size));
    OSM_ACL_TRY(check_end(call, "src", sides[kind].from, src, spitch, size));
    for (size_t row = 0; row < size.height; row++)
        memmove(dst + row * dpitch, src + row * spitch, size.width);
    return ACL_SUCCESS;
}

static aclError copy(const char *call, void *dst, size_t destMax, const void *src, size_t count,
                     aclrtMemcpyKind kind, aclrtStream stream) {
    OSM_ACL_TRY(check_within(call, "count", count, "destMax", destMax));
    return copy_rows(call, dst, 0, src, 0, (rows){count, 1}, kind, stream);
}

static aclError copy_2d(const char *call, void *dst, size_t dpitch, const void *src, size_t spitch, rows size,
                        aclrtMemcpyKind kind, aclrtStream stream) {
    OSM_ACL_TRY(check_within(call, "width", size.width, "dpitch", dpitch));
    OSM_ACL_TRY(check_within(call, "width", size.width, "spitch", spitch));
    return copy_rows(call, dst, dpitch, src, spitch, size, kind, stream);
}

static aclError fill(const char *call, void *dst, size_t maxCount, int32_t value, size_t count,
                     aclrtStream stream) {
    OSM_ACL_TRY(check_within(call, "count", count, "maxCount", maxCount));
    if (!osm_acl_is_stream(call, stream))
        return ACL_ERROR_RT_INVALID_HANDLE;
    if (count == 0)
        return ACL_SUCCESS;
    OSM_ACL_TRY(check_end(call, "dst", OSM_ACL_IN_ANY_BLOCK, dst, 0, (rows){count, 1}));
    memset(dst, value, count);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind) {
    return copy(__func__, dst, destMax, src, count, kind, NULL);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return copy(__func__, dst, destMax, src, count, kind, stream);
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return copy_2d(__func__, dst, dpitch, src, spitch, (rows){width, height}, kind, NULL);
}

aclError aclrtMemcpy2dAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
    return copy_2d(__func__, dst, dpitch, src, spitch, (rows){width, height}, kind, stream);
}

aclError aclrtMemset(void *dst, size_t maxCount, int32_t value, size_t count) {
    return fill(__func__, dst, maxCount, value, count, NULL);
}

aclError aclrtMemsetAsync(void *dst, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return fill(__func__, dst, maxCount, value, count, stream);
}
