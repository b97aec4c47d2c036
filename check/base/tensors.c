#include "check/base/tensors.h"

#include <stdlib.h>
#include <string.h>

static const int64_t LIMIT = (int64_t)1 << 62;

chk_shape chk_shape_of(const osm_tensor *tensor) {
    chk_shape shape = {.rank = tensor->rank};
    memcpy(shape.sizes, tensor->shape, (size_t)tensor->rank * sizeof(int64_t));
    return shape;
}

bool chk_same_shape(const osm_tensor *a, const osm_tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof(int64_t)) == 0;
}

int64_t chk_shape_count(const chk_shape *shape) {
    int64_t count = 1;
    bool empty = false;
    for (int axis = 0; axis < shape->rank; axis++) {
        empty |= shape->sizes[axis] == 0;
        if (__builtin_mul_overflow(count, chk_max(shape->sizes[axis], 1), &count) || count >= LIMIT)
            return -1;
    }
    return empty ? 0 : count;
}

int64_t chk_count(const osm_tensor *tensor) {
    const chk_shape shape = chk_shape_of(tensor);
    return chk_shape_count(&shape);
}

bool chk_broadcast(const osm_tensor *a, const osm_tensor *b, chk_shape *shape) {
    const osm_tensor *longer = a->rank >= b->rank ? a : b, *shorter = longer == a ? b : a;
    *shape = chk_shape_of(longer);
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *size = &shape->sizes[axis + longer->rank - shorter->rank];
        if (*size == 1)
            *size = shorter->shape[axis];
        else if (shorter->shape[axis] != 1 && shorter->shape[axis] != *size)
            return false;
    }
    return chk_shape_count(shape) >= 0;
}

osm_tensor chk_dense(osm_dtype dtype, const chk_shape *shape) {
    osm_tensor tensor = {.dtype = dtype, .rank = shape->rank};
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        tensor.shape[axis] = shape->sizes[axis];
        tensor.strides[axis] = stride;
        stride *= chk_max(shape->sizes[axis], 1);
    }
    return tensor;
}

void chk_make_column_major(osm_tensor *tensor) {
    int64_t stride = 1;
    for (int axis = 0; axis < tensor->rank; stride *= chk_max(tensor->shape[axis++], 1))
        tensor->strides[axis] = stride;
}

bool chk_is_dense(const osm_tensor *tensor) {
    int64_t stride = 1;
    for (int axis = tensor->rank - 1; axis >= 0; stride *= tensor->shape[axis--])
        if (tensor->shape[axis] > 1 && tensor->strides[axis] != stride)
            return false;
    return true;
}

bool chk_reach(const osm_tensor *tensor, int64_t *lowest, int64_t *highest) {
    *lowest = *highest = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t reach = 0;
        int64_t *end = tensor->strides[axis] < 0 ? lowest : highest;
        if (__builtin_mul_overflow(tensor->shape[axis] - 1, tensor->strides[axis], &reach) ||
            __builtin_add_overflow(*end, reach, end) || *end >= LIMIT || *end <= -LIMIT)
            return false;
    }
    return true;
}

int64_t chk_offset(const osm_tensor *tensor, int64_t position) {
    int64_t offset = 0;
    for (int axis = tensor->rank - 1; axis >= 0; position /= tensor->shape[axis--])
        offset += position % tensor->shape[axis] * tensor->strides[axis];
    return offset;
}

static inline void copy_run(int64_t n, const char *src, int64_t stride, char *dst, int64_t dst_stride,
                            size_t width) {
    for (int64_t i = 0; i < n; i++)
        memcpy(dst + i * dst_stride * (int64_t)width, src + i * stride * (int64_t)width, width);
}

static void move_run(int64_t n, const char *src, int64_t stride, char *dst, int64_t dst_stride,
                     int64_t width) {
    switch (width) {
    case 1: copy_run(n, src, stride, dst, dst_stride, 1); break;
    case 2: copy_run(n, src, stride, dst, dst_stride, 2); break;
    case 4: copy_run(n, src, stride, dst, dst_stride, 4); break;
    case 8: copy_run(n, src, stride, dst, dst_stride, 8); break;
    default: copy_run(n, src, stride, dst, dst_stride, 16); break;
    }
}

const void *chk_read(const osm_tensor *tensor, const chk_shape *shape, int64_t begin, int64_t n,
                     chk_block *block) {
    const int64_t width = chk_dtype(tensor->dtype)->width;
    const char *data = tensor->data;
    if (chk_is_dense(tensor) && chk_count(tensor) == chk_shape_count(shape))
        return data + begin * width;

    const int last = shape->rank - 1;
    int64_t index[OSM_MAX_RANK] = {0}, strides[OSM_MAX_RANK] = {0}, offset = 0;
    for (int axis = last; axis >= 0; begin /= shape->sizes[axis--]) {
        const int own = axis - (shape->rank - tensor->rank);
        strides[axis] = own >= 0 && tensor->shape[own] > 1 ? tensor->strides[own] : 0;
        index[axis] = begin % shape->sizes[axis];
        offset += index[axis] * strides[axis];
    }
    for (int64_t done = 0, run; done < n && last >= 0; done += run) {
        run = chk_min(n - done, shape->sizes[last] - index[last]);
        move_run(run, data + offset * width, strides[last], block->bytes + done * width, 1, width);
        index[last] += run;
        offset += run * strides[last];
        for (int axis = last; axis > 0 && index[axis] == shape->sizes[axis]; axis--) {
            offset += strides[axis - 1] - index[axis] * strides[axis];
            index[axis] = 0;
            index[axis - 1]++;
        }
    }
    return block->bytes;
}

void chk_write(const osm_tensor *tensor, int64_t begin, int64_t n, const void *packed) {
    const int64_t width = chk_dtype(tensor->dtype)->width;
    if (n > 0 && chk_is_dense(tensor)) {
        memcpy((char *)tensor->data + begin * width, packed, (size_t)(n * width));
        return;
    }
    for (int64_t done = 0, run; done < n; done += run) {
        const int64_t length = tensor->shape[tensor->rank - 1];
        run = chk_min(n - done, length - (begin + done) % length);
        move_run(run, (const char *)packed + done * width, 1,
                 (char *)tensor->data + chk_offset(tensor, begin + done) * width,
                 tensor->strides[tensor->rank - 1], width);
    }
}

void chk_set_bytes(const osm_tensor *tensor, uint8_t byte) {
    const int64_t count = chk_count(tensor);
    chk_block block;
    memset(block.bytes, byte, (size_t)(chk_min(CHK_BLOCK, count) * chk_dtype(tensor->dtype)->width));
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK)
        chk_write(tensor, begin, chk_min(CHK_BLOCK, count - begin), block.bytes);
}

void chk_copy_elements(const osm_tensor *from, const osm_tensor *to) {
    const chk_shape shape = chk_shape_of(from);
    const int64_t count = chk_count(from);
    chk_block block;
    for (int64_t begin = 0; begin < count; begin += CHK_BLOCK) {
        const int64_t n = chk_min(CHK_BLOCK, count - begin);
        chk_write(to, begin, n, chk_read(from, &shape, begin, n, &block));
    }
}

/* Without a branch, because masks are random. */
static inline int64_t keep_elements(int64_t n, const uint8_t *keep, const char *src, char *dst,
                                    size_t width) {
    size_t kept = 0;
    for (size_t i = 0; i < (size_t)n; i++) {
        memcpy(dst + kept * width, src + i * width, width);
        kept += keep[i] != 0;
    }
    return (int64_t)kept;
}

CHK_VECTORISED static int64_t count_kept(int64_t n, const uint8_t *keep) {
    uint16_t kept = 0;
    _Static_assert(CHK_BLOCK <= UINT16_MAX, "a block's count must fit");
    for (int64_t i = 0; i < n; i++)
        kept = (uint16_t)(kept + (keep[i] != 0));
    return kept;
}

int64_t chk_keep(int64_t n, const uint8_t *keep, const void *src, int64_t width, chk_block *dst) {
    switch (dst ? width : 0) {
    case 0: return count_kept(n, keep);
    case 1: return keep_elements(n, keep, src, dst->bytes, 1);
    case 2: return keep_elements(n, keep, src, dst->bytes, 2);
    case 4: return keep_elements(n, keep, src, dst->bytes, 4);
    case 8: return keep_elements(n, keep, src, dst->bytes, 8);
    default: return keep_elements(n, keep, src, dst->bytes, 16);
    }
}

bool chk_require_count(int count, int expected, chk_text *problem) {
    return count == expected || chk_say(problem, "the number of results is %d; expected %d", count, expected);
}

bool chk_require_dtype(const char *name, const osm_tensor *result, osm_dtype expected, chk_text *problem) {
    return result->dtype == expected ||
           chk_say(problem, "%s has dtype %s; expected %s", name, chk_dtype(result->dtype)->numpy_name,
                   chk_dtype(expected)->numpy_name);
}

bool chk_require_shape(const char *name, const osm_tensor *result, const osm_tensor *expected,
                       chk_text *problem) {
    return chk_same_shape(result, expected) || chk_say(problem, "%s has shape %s; expected %s", name,
                                                       chk_list_text(result->rank, result->shape).text,
                                                       chk_list_text(expected->rank, expected->shape).text);
}
