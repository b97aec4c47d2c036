/* Facts about dtypes, and sets of them. */
#ifndef OSM_CORE_DTYPE_H
#define OSM_CORE_DTYPE_H

#include "core/common.h"
#include "opsmith/tensor.h"

enum {
    OSM_DTYPE_SLOTS = OSM_COMPLEX128 + 1,
    OSM_MAX_WIDTH = 16
};

typedef enum osm_dtype_set {
    OSM_SET_BOOL = 1 << OSM_BOOL,
    OSM_SET_SIGNED = 1 << OSM_INT8 | 1 << OSM_INT16 | 1 << OSM_INT32 | 1 << OSM_INT64,
    OSM_SET_UNSIGNED = 1 << OSM_UINT8 | 1 << OSM_UINT16 | 1 << OSM_UINT32 | 1 << OSM_UINT64,
    OSM_SET_FLOAT = 1 << OSM_FP16 | 1 << OSM_BF16 | 1 << OSM_FP32 | 1 << OSM_FP64,
    OSM_SET_COMPLEX = 1 << OSM_COMPLEX64 | 1 << OSM_COMPLEX128,
    OSM_SET_INDEX = 1 << OSM_INT32 | 1 << OSM_INT64,
    OSM_SET_INTEGRAL = OSM_SET_BOOL | OSM_SET_SIGNED | OSM_SET_UNSIGNED,
    OSM_SET_HALF = 1 << OSM_FP16 | 1 << OSM_BF16,
    OSM_SET_LONG = 1 << OSM_INT64 | 1 << OSM_UINT64,
    OSM_SET_WIDE = 1 << OSM_FP64 | 1 << OSM_COMPLEX128,
    OSM_SET_REAL = OSM_SET_INTEGRAL | OSM_SET_FLOAT,
    OSM_SET_INEXACT = OSM_SET_FLOAT | OSM_SET_COMPLEX,
    OSM_SET_NUMERIC = OSM_SET_SIGNED | OSM_SET_UNSIGNED | OSM_SET_INEXACT,
    OSM_SET_ALL = OSM_SET_BOOL | OSM_SET_NUMERIC
} osm_dtype_set;

/* For making each dtype a constant in turn. */
// clang-format off
#define OSM_DTYPES(X) \
    X(OSM_BOOL) X(OSM_INT8) X(OSM_INT16) X(OSM_INT32) X(OSM_INT64) X(OSM_UINT8) X(OSM_UINT16) X(OSM_UINT32) \
    X(OSM_UINT64) X(OSM_FP16) X(OSM_BF16) X(OSM_FP32) X(OSM_FP64) X(OSM_COMPLEX64) X(OSM_COMPLEX128)
// clang-format on

/* False for any value that is no dtype. */
OSM_PURE bool osm_dtype_in(osm_dtype dtype, uint64_t set) {
    return (unsigned)dtype < OSM_DTYPE_SLOTS && (set >> dtype & 1) != 0;
}

/* Bytes per element of a valid dtype. Hex digit d holds one more than dtype d's logarithm; unlike a table,
 * that works in a constant expression and on a GPU. */
#define OSM_WIDTH_OF(dtype)                                                                                  \
    ((1 << (0x5443224321432110 >> 4 * ((unsigned)(dtype) % OSM_DTYPE_SLOTS) & 15)) >> 1)

OSM_PURE int osm_width(osm_dtype dtype) {
    return OSM_WIDTH_OF(dtype);
}

/* The dtype of a complex number's parts; any other dtype is its own. */
OSM_PURE osm_dtype osm_part_dtype(osm_dtype dtype) {
    return dtype == OSM_COMPLEX64 ? OSM_FP32 : dtype == OSM_COMPLEX128 ? OSM_FP64 : dtype;
}

OSM_PURE osm_dtype osm_integer_dtype(int width, bool is_signed) {
    return (osm_dtype)((is_signed ? OSM_INT8 : OSM_UINT8) + (width > 1) + (width > 2) + (width > 4));
}

/* Fails with OSM_ERR_DTYPE, saying what the argument `name` has and what it may have. */
__attribute__((cold)) osm_status osm_refuse_dtype(const char *name, osm_dtype dtype, uint64_t expected);

/* Holds every integer dtype, and every decimal of 38 digits. OSM_HUGE is above them all, and stands for
 * anything larger. */
__extension__ typedef __int128 osm_int128;
#define OSM_HUGE ((osm_int128)7 << 124)

#endif
