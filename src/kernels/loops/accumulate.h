/* Folding listed rows or elements into their places, and moving such elements, in plain loops for every
 * ISA. */
#ifndef OSM_KERNELS_ACCUMULATE_LOOPS_H
#define OSM_KERNELS_ACCUMULATE_LOOPS_H

#include "kernels/loops/halves.h"
#include "kernels/loops/key.h"
#include "kernels/order.h"

/* Floats that are moved as bytes end up in integer registers, where a choice between them is a branch. */
typedef float __attribute__((may_alias)) aliased_fp32;
typedef double __attribute__((may_alias)) aliased_fp64;

typedef struct accumulation {
    osm_box box;
    const int64_t *sources, *targets;
    int64_t first;
    const osm_element_list *elements; /* in place of all those, unless it is NULL */
    bool *are_within;                 /* cleared if one of its indices is outside */
    osm_keying keying;                /* for the extremes of integers and halves, which go by width alone */
} accumulation;

/* The bits of whichever has the greater key, or else of `held`. No choice here may become a branch, which
 * could not be predicted. */
OSM_INLINE uint64_t better_bits(uint64_t x, uint64_t held, osm_keying keying, osm_dtype dtype) {
    const int64_t flip = keying.flip;
    switch (dtype) {
    case OSM_INT8:
        return (uint64_t)(osm_max((int8_t)((int64_t)x ^ flip), (int8_t)((int64_t)held ^ flip)) ^ flip);
    case OSM_INT16:
        return (uint64_t)(osm_max((int16_t)((int64_t)x ^ flip), (int16_t)((int64_t)held ^ flip)) ^ flip);
    case OSM_INT32:
        return (uint64_t)(osm_max((int32_t)((int64_t)x ^ flip), (int32_t)((int64_t)held ^ flip)) ^ flip);
    case OSM_INT64: return (uint64_t)(osm_max((int64_t)x ^ flip, (int64_t)held ^ flip) ^ flip);
    default: return key_of_x16((int16_t)x, keying, true) > key_of_x16((int16_t)held, keying, true) ? x : held;
    }
}

OSM_INLINE void fold_element(const char *term, char *place, osm_keying keying, osm_fold fold,
                             osm_dtype dtype) {
    const size_t width = (size_t)osm_width(dtype);
    if (dtype == OSM_FP64) {
        const double x = *(const aliased_fp64 *)term, held = *(aliased_fp64 *)place,
                     best = fold == OSM_FOLD_MAXIMUM ? (x > held ? x : held) : (x < held ? x : held);
        *(aliased_fp64 *)place = fold == OSM_FOLD_SUM ? held + x : best;
        if (fold != OSM_FOLD_SUM && __builtin_expect(isnan(x), 0))
            *(aliased_fp64 *)place = x;
    } else if (dtype == OSM_FP32 || (fold == OSM_FOLD_SUM && osm_dtype_in(dtype, OSM_SET_HALF))) {
        const float x = dtype == OSM_FP32 ? *(const aliased_fp32 *)term : osm_load_as_fp32(term, dtype),
                    held = *(aliased_fp32 *)place,
                    best = fold == OSM_FOLD_MAXIMUM ? (x > held ? x : held) : (x < held ? x : held);
        *(aliased_fp32 *)place = fold == OSM_FOLD_SUM ? held + x : best;
        if (fold != OSM_FOLD_SUM && __builtin_expect(isnan(x), 0))
            *(aliased_fp32 *)place = x;
    } else {
        const uint64_t x = osm_load_bits(term, width), held = osm_load_bits(place, width);
        osm_store_bits(place, fold == OSM_FOLD_SUM ? held + x : better_bits(x, held, keying, dtype), width);
    }
}

OSM_INLINE int64_t place_width(osm_fold fold, osm_dtype dtype) {
    return osm_width(fold == OSM_FOLD_SUM ? osm_resolve(OSM_FACTOR, dtype) : dtype);
}

/* From `column` on, in vectors of `lanes` while they fit. Returns where it stopped. */
OSM_INLINE int64_t fold_vectors(const accumulation *a, const char *terms, char *places, int64_t column,
                                int64_t lanes, osm_fold fold, osm_dtype dtype) {
    const osm_dtype held = dtype == OSM_FP16 && fold == OSM_FOLD_SUM ? OSM_FP32 : dtype;
    for (; column + lanes <= a->box.columns; column += lanes) {
        _Alignas(float) char widened[16 * sizeof(float)];
        const char *at = terms + column * osm_width(dtype);
        if (held != dtype) {
            widen_fp16((size_t)lanes, at, widened);
            at = widened;
        }
        OSM_INDEPENDENT
        OSM_AS_VECTORS
        for (int64_t lane = 0; lane < lanes; lane++)
            fold_element(at + lane * osm_width(held), places + (column + lane) * place_width(fold, dtype),
                         a->keying, fold, held);
    }
    return column;
}

OSM_INLINE void fold_rows(const accumulation *a, const char *src, char *dst, osm_fold fold, osm_dtype dtype) {
    enum {
        AHEAD = 12,
        FETCHED_BYTES = 256
    };
    const osm_box *box = &a->box;
    const int64_t width = place_width(fold, dtype), fetched = osm_min(box->columns * width, FETCHED_BYTES);
    const bool is_flat = box->from.column == osm_width(dtype) && box->to.column == width;
    for (int64_t i = 0; i < box->rows; i++) {
        const char *terms = src + a->sources[i] * box->from.row;
        char *places = dst + (a->targets[i] - a->first) * box->to.row;
        int64_t column = 0;
        for (int64_t line = 0; i + AHEAD < box->rows && line < fetched; line += 64) {
            __builtin_prefetch(dst + (a->targets[i + AHEAD] - a->first) * box->to.row + line, 1);
            __builtin_prefetch(src + a->sources[i + AHEAD] * box->from.row + line);
        }
        if (is_flat)
            column = fold_vectors(a, terms, places, fold_vectors(a, terms, places, 0, 16, fold, dtype), 4,
                                  fold, dtype);
        for (; column < box->columns; column++)
            fold_element(terms + column * box->from.column, places + column * box->to.column, a->keying, fold,
                         dtype);
    }
}

/* False if the index is outside. */
OSM_INLINE bool find_element(const osm_element_list *list, size_t i, char **place) {
    const uint64_t index = (uint64_t)((const volatile int64_t *)list->indices)[i];
    if (__builtin_expect(index > list->last, 0))
        return false;
    *place = list->whole + list->bases[i] + (int64_t)index * list->step;
    return true;
}

OSM_INLINE void fold_all(accumulation a, osm_fold fold, osm_dtype dtype) {
    if (a.elements && place_width(fold, dtype) == osm_width(dtype)) {
        osm_element_list list = *a.elements;
        char *place = NULL;
        OSM_UNROLLED
        for (size_t i = 0; i < list.count; i++, list.listed += list.listed_step) {
            if (!find_element(&list, i, &place)) {
                *a.are_within = false;
                return;
            }
            fold_element(list.listed, place, a.keying, fold, dtype);
        }
    }
    for (int64_t plane = 0; plane < a.box.planes; plane++) {
        const char *src = a.box.src + plane * a.box.from.plane;
        char *dst = a.box.dst + plane * a.box.to.plane;
        if (a.box.columns > 1)
            fold_rows(&a, src, dst, fold, dtype);
        for (int64_t i = 0; a.box.columns == 1 && i < a.box.rows; i++)
            fold_element(src + a.sources[i] * a.box.from.row, dst + (a.targets[i] - a.first) * a.box.to.row,
                         a.keying, fold, dtype);
    }
}

OSM_INLINE void fold_integers(accumulation a, osm_fold fold, int width) {
    switch (width) {
    case 1: fold_all(a, fold, OSM_INT8); break;
    case 2: fold_all(a, fold, OSM_INT16); break;
    case 4: fold_all(a, fold, OSM_INT32); break;
    default: fold_all(a, fold, OSM_INT64); break;
    }
}

OSM_INLINE void add_all(const accumulation *a, osm_dtype dtype) {
    switch (dtype) {
    case OSM_FP16: fold_all(*a, OSM_FOLD_SUM, OSM_FP16); break;
    case OSM_BF16: fold_all(*a, OSM_FOLD_SUM, OSM_BF16); break;
    case OSM_FP32: fold_all(*a, OSM_FOLD_SUM, OSM_FP32); break;
    case OSM_FP64: fold_all(*a, OSM_FOLD_SUM, OSM_FP64); break;
    default: fold_integers(*a, OSM_FOLD_SUM, osm_width(dtype)); break;
    }
}

OSM_INLINE void fold_any(accumulation a, osm_fold fold, osm_dtype dtype) {
    a.keying = osm_keying_for(fold, dtype == OSM_BOOL ? OSM_UINT8 : dtype);
    const bool is_least = fold == OSM_FOLD_MINIMUM;
    if (fold == OSM_FOLD_SUM && dtype != OSM_BOOL) /* a sum of truth values is their greatest */
        add_all(&a, dtype);
    else if (dtype == OSM_FP32)
        is_least ? fold_all(a, OSM_FOLD_MINIMUM, OSM_FP32) : fold_all(a, OSM_FOLD_MAXIMUM, OSM_FP32);
    else if (dtype == OSM_FP64)
        is_least ? fold_all(a, OSM_FOLD_MINIMUM, OSM_FP64) : fold_all(a, OSM_FOLD_MAXIMUM, OSM_FP64);
    else if (osm_dtype_in(dtype, OSM_SET_HALF))
        fold_all(a, OSM_FOLD_MAXIMUM, OSM_BF16);
    else
        fold_integers(a, OSM_FOLD_MAXIMUM, osm_width(dtype));
}

static void accumulate(const osm_box *box, const int64_t *sources, const int64_t *targets, int64_t first,
                       osm_fold fold, osm_dtype dtype) {
    fold_any((accumulation){*box, sources, targets, first}, fold, dtype);
}

static bool fold_elements(const osm_element_list *list, osm_fold fold, osm_dtype dtype) {
    bool are_within = true;
    fold_any((accumulation){.elements = list, .are_within = &are_within}, fold, dtype);
    return are_within;
}

OSM_INLINE bool move_each(osm_element_list list, bool takes, size_t width) {
    char *place = NULL;
    OSM_UNROLLED
    for (size_t i = 0; i < list.count; i++, list.listed += list.listed_step) {
        if (!find_element(&list, i, &place))
            return false;
        memcpy(takes ? list.listed : place, takes ? place : list.listed, width);
    }
    return true;
}

OSM_INLINE bool move_of_width(const osm_element_list *list, bool takes, int width) {
    switch (width) {
    case 1: return move_each(*list, takes, 1);
    case 2: return move_each(*list, takes, 2);
    case 4: return move_each(*list, takes, 4);
    case 8: return move_each(*list, takes, 8);
    default: return move_each(*list, takes, 16);
    }
}

static bool move_elements(const osm_element_list *list, bool takes, int width) {
    return takes ? move_of_width(list, true, width) : move_of_width(list, false, width);
}

#endif
