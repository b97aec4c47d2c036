/* The two public layouts: a tensor, and a tagged value for attributes. */
#ifndef OPSMITH_TENSOR_H
#define OPSMITH_TENSOR_H

#include <stddef.h>
#include <stdint.h>

#include "opsmith/base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define OSM_MAX_RANK 16

typedef enum osm_dtype {
    OSM_NO_DTYPE = 0, /* what a zeroed tensor has; see "blank" in registry.h */
    OSM_BOOL = 1,     /* one byte; any non-zero byte is true */
    OSM_INT8 = 2,
    OSM_INT16 = 3,
    OSM_INT32 = 4,
    OSM_INT64 = 5,
    OSM_UINT8 = 6,
    OSM_UINT16 = 7,
    OSM_UINT32 = 8,
    OSM_UINT64 = 9,
    OSM_FP16 = 10,
    OSM_BF16 = 11,
    OSM_FP32 = 12,
    OSM_FP64 = 13,
    OSM_COMPLEX64 = 14, /* real part, then imaginary; aligned like one part */
    OSM_COMPLEX128 = 15
} osm_dtype;

typedef enum osm_device_type {
    OSM_DEVICE_SUBSET = -2, /* of packed bits on the CPU; see osm_subset_as_mask */
    OSM_DEVICE_NONE = -1,   /* of a number; see osm_number */
    OSM_DEVICE_CPU = 0,
    OSM_DEVICE_CUDA = 1
} osm_device_type;

typedef struct osm_device {
    osm_device_type type;
    int32_t index;
} osm_device;

/* Describes memory and owns none. Element (i, j, ...) lies i * strides[0] + j * strides[1] + ... elements
 * from data. Strides may have any sign. Entries from `rank` on are never read. data may be NULL if the
 * tensor is empty. */
typedef struct osm_tensor {
    void *data;
    osm_dtype dtype;
    osm_device device;
    int32_t rank;
    int64_t shape[OSM_MAX_RANK];
    int64_t strides[OSM_MAX_RANK];
} osm_tensor;

typedef enum osm_value_kind {
    OSM_VALUE_NONE = 0, /* absent: the attribute takes its default */
    OSM_VALUE_INT = 1,
    OSM_VALUE_UINT = 2,
    OSM_VALUE_REAL = 3,
    OSM_VALUE_COMPLEX = 4,
    OSM_VALUE_NUMBER = 4, /* as an attribute's kind: it takes any of the four above, and keeps it exact */
    OSM_VALUE_STRING = 5,
    OSM_VALUE_DTYPE = 6,
    OSM_VALUE_INTS = 7
} osm_value_kind;

/* Strings and lists are borrowed for the length of a call. */
typedef struct osm_value {
    osm_value_kind kind;
    union {
        int64_t i;
        uint64_t u;
        double real;
        double parts[2];
        const char *string;
        osm_dtype dtype;
        struct {
            const int64_t *items;
            size_t count;
        } ints;
    } as;
} osm_value;

/* Bytes per element, or 0 if `dtype` is none. */
OSM_API size_t osm_dtype_size(osm_dtype dtype);

/* "bool", "int8", "fp32", "complex64" and so on, or NULL if `dtype` is none. */
OSM_API const char *osm_dtype_name(osm_dtype dtype);

/* Row-major CPU tensors over `data`. These cannot fail: an operator refuses a bad rank or shape. */
OSM_API OSM_UNREAD(1) osm_tensor
    osm_dense(const void *data, osm_dtype dtype, int32_t rank, const int64_t *shape);
OSM_API OSM_UNREAD(1) osm_tensor osm_vector(const void *data, osm_dtype dtype, int64_t length);
OSM_API OSM_UNREAD(1) osm_tensor osm_scalar(const void *data, osm_dtype dtype);

/* A number, for an input that is OSM_PARAM_NUMBER. It lies in the host's memory whatever the call's device,
 * and only its kind counts in promotion: bool, integer, real or complex. So 0.5 leaves an fp16 tensor
 * fp16. */
OSM_API OSM_UNREAD(1) osm_tensor osm_number(const void *data, osm_dtype dtype);

#ifdef __cplusplus
}
#endif

#endif
