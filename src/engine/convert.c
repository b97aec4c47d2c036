#include "engine/convert.h"

void osm_convert(const osm_kernels *kernels, int64_t n, const char *src, osm_dtype from, char *dst,
                 osm_dtype to) {
    enum {
        STEP = OSM_BLOCK_BYTES / OSM_MAX_WIDTH
    };
    const osm_dtype from_part = osm_part_dtype(from), to_part = osm_part_dtype(to);
    if ((from == from_part) == (to == to_part)) {
        kernels->convert((size_t)(from == from_part ? n : 2 * n), src, from_part, dst, to_part);
        return;
    }
    if (from == to_part || to == from_part) {
        kernels->convert((size_t)n, src, from, dst, to);
        return;
    }
    const osm_dtype part = to == to_part ? from_part : to_part;
    const int64_t from_width = osm_width(from), to_width = osm_width(to);
    osm_block parts;
    for (int64_t count; n > 0; n -= count, src += count * from_width, dst += count * to_width) {
        count = osm_min(n, STEP);
        if (to == OSM_BOOL) {
            kernels->convert((size_t)(2 * count), src, from_part, parts.bytes, OSM_BOOL);
            kernels->convert((size_t)count, parts.bytes, OSM_UINT16, dst, OSM_BOOL);
        } else {
            kernels->convert((size_t)count, src, from, parts.bytes, part);
            kernels->convert((size_t)count, parts.bytes, part, dst, to);
        }
    }
}

void osm_scatter_converting(const osm_kernels *kernels, const char *packed, osm_dtype dtype,
                            const osm_view *dst, int64_t begin, int64_t n) {
    if (dtype == dst->dtype) {
        osm_scatter_range(kernels, packed, dst, begin, n);
        return;
    }
    osm_block block;
    for (int64_t done = 0, count; done < n; done += count) {
        count = osm_min(n - done, OSM_BLOCK_BYTES / dst->width);
        osm_convert(kernels, count, packed + done * osm_width(dtype), dtype, block.bytes, dst->dtype);
        osm_scatter_range(kernels, block.bytes, dst, begin + done, count);
    }
}

void osm_gather_converting(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                           void *packed, osm_dtype dtype) {
    if (osm_view_is_flat(src)) {
        osm_convert(kernels, n, src->data + begin * src->width, src->dtype, packed, dtype);
        return;
    }
    osm_block block;
    for (int64_t done = 0, count; done < n; done += count) {
        count = osm_min(n - done, OSM_BLOCK_BYTES / src->width);
        osm_gather_range(kernels, src, begin + done, count, block.bytes);
        osm_convert(kernels, count, block.bytes, src->dtype, (char *)packed + done * osm_width(dtype), dtype);
    }
}

const char *osm_read_as(const osm_kernels *kernels, const osm_view *src, int64_t begin, int64_t n,
                        osm_dtype dtype, osm_block *space) {
    if (src->dtype != dtype)
        osm_gather_converting(kernels, src, begin, n, space->bytes, dtype);
    else if (!osm_view_is_flat(src))
        osm_gather_range(kernels, src, begin, n, space->bytes);
    else
        return src->data + begin * src->width;
    return space->bytes;
}
