/* Conversion between dtypes, for every ISA. These are plain loops for the compiler to vectorise.
 *
 * A dtype is first widened, exactly, to a *carrier*: int32, int64, uint64, fp32 or fp64. fp16 and bf16 are
 * reached through an fp32 that is rounded to odd, so that in effect there is one rounding. */
#ifndef OSM_KERNELS_CONVERT_LOOPS_H
#define OSM_KERNELS_CONVERT_LOOPS_H

#include "kernels/kernels.h"
#include "kernels/loops/halves.h"

static void widen(size_t n, const char *src, osm_dtype from, char *dst) {
    switch (from) {
    case OSM_BOOL: cast_all(n, src, OSM_BOOL, dst, OSM_INT32); break;
    case OSM_INT8: cast_all(n, src, OSM_INT8, dst, OSM_INT32); break;
    case OSM_INT16: cast_all(n, src, OSM_INT16, dst, OSM_INT32); break;
    case OSM_UINT8: cast_all(n, src, OSM_UINT8, dst, OSM_INT32); break;
    case OSM_UINT16: cast_all(n, src, OSM_UINT16, dst, OSM_INT32); break;
    case OSM_UINT32: cast_all(n, src, OSM_UINT32, dst, OSM_INT64); break;
    case OSM_BF16: cast_all(n, src, OSM_BF16, dst, OSM_FP32); break;
    default: widen_fp16(n, src, dst); break;
    }
}

OSM_INLINE osm_dtype carrier_of(osm_dtype dtype) {
    if (dtype == OSM_FP16 || dtype == OSM_BF16)
        return OSM_FP32;
    return dtype == OSM_UINT32 ? OSM_INT64 : osm_width(dtype) < 4 ? OSM_INT32 : dtype;
}

/* Between integers only the width counts. For fp16 and bf16 it gives the fp32 that is rounded to odd. */
OSM_INLINE void narrow_from(size_t n, const char *src, osm_dtype from, char *dst, osm_dtype to) {
    const bool wraps = osm_dtype_in(from, OSM_SET_INTEGRAL) && osm_dtype_in(to, OSM_SET_SIGNED);
    switch (wraps ? to + (OSM_UINT8 - OSM_INT8) : to) {
    case OSM_BOOL: cast_all(n, src, from, dst, OSM_BOOL); break;
    case OSM_INT8: cast_all(n, src, from, dst, OSM_INT8); break;
    case OSM_INT16: cast_all(n, src, from, dst, OSM_INT16); break;
    case OSM_INT32: cast_all(n, src, from, dst, OSM_INT32); break;
    case OSM_INT64: cast_all(n, src, from, dst, OSM_INT64); break;
    case OSM_UINT8: cast_all(n, src, from, dst, OSM_UINT8); break;
    case OSM_UINT16: cast_all(n, src, from, dst, OSM_UINT16); break;
    case OSM_UINT32: cast_all(n, src, from, dst, OSM_UINT32); break;
    case OSM_UINT64: cast_all(n, src, from, dst, OSM_UINT64); break;
    case OSM_FP32: cast_all(n, src, from, dst, OSM_FP32); break;
    case OSM_FP64: cast_all(n, src, from, dst, OSM_FP64); break;
    default:
        for (size_t i = 0; i < n; i++)
            osm_store_from_fp32(dst + 4 * i, osm_load_as_odd_fp32(src + i * (size_t)osm_width(from), from),
                                OSM_FP32);
    }
}

static void narrow(size_t n, const char *src, osm_dtype from, char *dst, osm_dtype to) {
    switch (from) {
    case OSM_INT32: narrow_from(n, src, OSM_INT32, dst, to); break;
    case OSM_INT64: narrow_from(n, src, OSM_INT64, dst, to); break;
    case OSM_UINT64: narrow_from(n, src, OSM_UINT64, dst, to); break;
    case OSM_FP32: narrow_from(n, src, OSM_FP32, dst, to); break;
    default: narrow_from(n, src, OSM_FP64, dst, to); break;
    }
}

/* Between a complex dtype and its part, whose bits are only moved. */
OSM_INLINE void resize_all(size_t n, const char *src, char *dst, bool widens, size_t part) {
    for (size_t i = 0; widens && i < n; i++) {
        osm_store_bits(dst + 2 * i * part, osm_load_bits(src + i * part, part), part);
        osm_store_bits(dst + (2 * i + 1) * part, 0, part);
    }
    for (size_t i = 0; !widens && i < n; i++)
        osm_store_bits(dst + i * part, osm_load_bits(src + 2 * i * part, part), part);
}

static void convert(size_t n, const void *src, osm_dtype from, void *dst, osm_dtype to) {
    enum {
        STEP = 512
    };
    const osm_dtype carrier = carrier_of(from);
    const bool to_half = to == OSM_FP16 || to == OSM_BF16;
    if (from == to) {
        memmove(dst, src, n * (size_t)osm_width(to));
        return;
    }
    if (from == OSM_COMPLEX64 || to == OSM_COMPLEX64) {
        resize_all(n, src, dst, to == OSM_COMPLEX64, 4);
        return;
    }
    if (from == OSM_COMPLEX128 || to == OSM_COMPLEX128) {
        resize_all(n, src, dst, to == OSM_COMPLEX128, 8);
        return;
    }
    if (from == OSM_UINT8 && to == OSM_FP32) { /* as for every image, so it gets a single pass */
        cast_all(n, src, OSM_UINT8, dst, OSM_FP32);
        return;
    }
    if (to == OSM_BOOL && osm_width(from) <= 2 && !osm_dtype_in(from, OSM_SET_HALF)) {
        osm_width(from) == 1 ? cast_all(n, src, OSM_UINT8, dst, OSM_BOOL)
                             : cast_all(n, src, OSM_UINT16, dst, OSM_BOOL);
        return;
    }
    _Alignas(64) char wide[8 * STEP], odd[4 * STEP];
    const size_t step = to == carrier || (from == carrier && (!to_half || from == OSM_FP32)) ? n : STEP;
    for (size_t done = 0; done < n; done += step) {
        const size_t count = n - done < step ? n - done : step;
        const char *in = (const char *)src + done * (size_t)osm_width(from);
        char *out = (char *)dst + done * (size_t)osm_width(to);
        if (from != carrier) {
            widen(count, in, from, to == carrier ? out : wide);
            in = wide;
        }
        if (to != carrier && !(to_half && carrier == OSM_FP32)) {
            const bool is_exact = to_half && osm_width(from) < 4; /* as an fp32 */
            narrow(count, in, carrier, to_half ? odd : out, is_exact ? OSM_FP32 : to);
            in = odd;
        }
        if (to == OSM_FP16)
            narrow_to_fp16(count, in, out);
        else if (to == OSM_BF16)
            cast_all(count, in, OSM_FP32, out, OSM_BF16);
    }
}

#endif
