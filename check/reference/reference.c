#include "check/reference/reference.h"

#include <math.h>
#include <string.h>

int64_t chk_from_either_end(int64_t place, int64_t size) {
    return place < -size || place >= size ? -1 : place < 0 ? place + size : place;
}

int64_t chk_span(const osm_tensor *tensor, int64_t first, int64_t end) {
    int64_t product = 1;
    for (int64_t axis = first; axis < end; axis++)
        product *= tensor->shape[axis];
    return product;
}

void chk_describe_result(chk_call *call, osm_dtype dtype, const chk_shape *shape) {
    call->domain = *shape;
    call->outputs[0] = chk_dense(dtype, shape);
}

bool chk_broadcast_inputs(chk_call *call, int inputs) {
    chk_shape shape = call->domain = chk_shape_of(&call->inputs[0]);
    for (int i = 1; i < inputs; i++) {
        const osm_tensor so_far = chk_dense(OSM_BOOL, &shape);
        if (!chk_broadcast(&so_far, &call->inputs[i], &shape))
            return false;
    }
    call->domain = shape;
    return true;
}

void chk_fetch(const osm_tensor *tensor, int64_t position, int64_t n, void *dst) {
    const int64_t width = chk_dtype(tensor->dtype)->width;
    if (n == 1) {
        memcpy(dst, (const char *)tensor->data + chk_offset(tensor, position) * width, (size_t)width);
    } else if (n > 1) {
        const chk_shape shape = chk_shape_of(tensor);
        chk_block block;
        memcpy(dst, chk_read(tensor, &shape, position, n, &block), (size_t)(n * width));
    }
}

CHK_VECTORISED static void find_truth(osm_dtype dtype, const void *elements, int64_t n, uint8_t *truth) {
    if (chk_dtype(dtype)->width == 1) {
        for (int64_t i = 0; i < n; i++)
            truth[i] = ((const uint8_t *)elements)[i] != 0;
        return;
    }
    const int64_t parts = chk_parts(dtype);
    double values[2 * CHK_BLOCK];
    chk_load(chk_dtype(dtype)->part, elements, n * parts, values);
    for (int64_t i = 0; i < n; i++)
        truth[i] = values[i * parts] != 0 || values[i * parts + parts - 1] != 0;
}

void chk_read_truth(const osm_tensor *tensor, const chk_shape *shape, int64_t begin, int64_t n,
                    uint8_t *truth) {
    chk_block block;
    find_truth(tensor->dtype, chk_read(tensor, shape, begin, n, &block), n, truth);
}

bool chk_is_true(const osm_tensor *tensor, int64_t position) {
    const osm_dtype part = chk_dtype(tensor->dtype)->part;
    const char *element =
        (const char *)tensor->data + chk_offset(tensor, position) * chk_dtype(tensor->dtype)->width;
    return chk_load_one(part, element) != 0 ||
           (part != tensor->dtype && chk_load_one(part, element + chk_dtype(part)->width) != 0);
}

static int64_t count_true(const osm_tensor *mask, const chk_shape *shape, int64_t begin, int64_t n) {
    uint8_t truth[CHK_BLOCK];
    chk_read_truth(mask, shape, begin, n, truth);
    return chk_keep(n, truth, NULL, 0, NULL);
}

void chk_prepass_mask(chk_call *call, const osm_tensor *mask, const chk_shape *shape) {
    const int64_t positions = chk_shape_count(shape);
    int64_t *before = call->notes = chk_allocate((size_t)(positions / CHK_BLOCK + 1), sizeof *before);
    call->count = 0;
    for (int64_t begin = 0; begin < positions; begin += CHK_BLOCK) {
        before[begin / CHK_BLOCK] = call->count;
        call->count += count_true(mask, shape, begin, chk_min(CHK_BLOCK, positions - begin));
    }
}

int64_t chk_true_before(const chk_call *call, const osm_tensor *mask, const chk_shape *shape,
                        int64_t position) {
    const int64_t rest = position % CHK_BLOCK;
    const int64_t *before = call->notes;
    return before[position / CHK_BLOCK] + count_true(mask, shape, position - rest, rest);
}

/* For integers, of which a double cannot hold all. */
static void convert_integer(osm_dtype from, const char *src, osm_dtype to, char *dst) {
    const long double value = chk_load_one(from, src);
    const uint64_t wrapped = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    memset(dst, 0, (size_t)chk_dtype(to)->width);
    if (chk_is_floating(to))
        chk_store_one(chk_dtype(to)->part, value, dst);
    else
        memcpy(dst, &wrapped, (size_t)chk_dtype(to)->width);
}

static void convert_floats(osm_dtype from, const void *src, int64_t n, osm_dtype to, void *dst) {
    const int64_t given = chk_parts(from), wanted = chk_parts(to);
    double values[2 * CHK_BLOCK], parts[2 * CHK_BLOCK];
    chk_load(chk_dtype(from)->part, src, n * given, values);
    for (int64_t i = 0; i < n; i++)
        for (int64_t part = 0; part < wanted; part++)
            parts[i * wanted + part] = part < given ? values[i * given + part] : 0;
    chk_store(chk_dtype(to)->part, parts, n * wanted, dst);
}

void chk_convert(osm_dtype from, const void *src, int64_t n, osm_dtype to, void *dst) {
    if (from == to)
        memcpy(dst, src, (size_t)(n * chk_dtype(to)->width));
    else if (to == OSM_BOOL)
        find_truth(from, src, n, dst);
    else if (chk_is_floating(from))
        convert_floats(from, src, n, to, dst);
    else
        for (int64_t i = 0; i < n; i++)
            convert_integer(from, (const char *)src + i * chk_dtype(from)->width, to,
                            (char *)dst + i * chk_dtype(to)->width);
}

static long double part_of(osm_dtype dtype, const void *number, int64_t part) {
    const osm_dtype real = chk_dtype(dtype)->part;
    return part < chk_parts(dtype) ? chk_load_one(real, (const char *)number + part * chk_dtype(real)->width)
                                   : 0;
}

const char *chk_number_problem(osm_dtype from, const void *value, osm_dtype dtype) {
    const chk_dtype_facts *facts = chk_dtype(dtype);
    if (dtype == OSM_BOOL)
        return NULL;
    if (chk_parts(dtype) == 1 && part_of(from, value, 1) != 0)
        return "the value has an imaginary part";
    for (int64_t part = 0; part < chk_parts(dtype); part++) {
        const long double number = part_of(from, value, part);
        uint64_t stored = 0;
        chk_store_one(facts->part, number, &stored);
        const long double held = chk_load_one(facts->part, &stored);
        if (chk_is_floating(dtype) ? isfinite(number) && !isfinite(held) : held != number)
            return "the dtype cannot hold the value";
    }
    return NULL;
}

const char *chk_fill_problem(const osm_value *value, osm_dtype dtype) {
    return chk_number_problem(chk_dtype_of_value(value), &value->as, dtype);
}

void chk_fill(const osm_value *value, osm_dtype dtype, int64_t n, void *dst) {
    _Alignas(8) char element[16] = {0};
    chk_convert(chk_dtype_of_value(value), &value->as, 1, dtype, element);
    const osm_tensor repeated = {element, dtype, .rank = 1, .shape = {n}};
    chk_fetch(&repeated, 0, n, dst);
}

const void *chk_read_as(const osm_tensor *tensor, const chk_shape *shape, int64_t begin, int64_t n,
                        osm_dtype dtype, chk_block *block) {
    if (tensor->dtype == dtype)
        return chk_read(tensor, shape, begin, n, block);
    chk_block own;
    chk_convert(tensor->dtype, chk_read(tensor, shape, begin, n, &own), n, dtype, block->bytes);
    return block->bytes;
}
