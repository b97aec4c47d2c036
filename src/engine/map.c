/* The map engine: a function of one tensor, a choice between two, and the gradients of the roots. */
#include <string.h>

#include "engine/cpu.h"
#include "engine/elementwise.h"
#include "kernels/root_gradients.h"

enum {
    ANY_LENGTH = 1 << 30,
    CONVERTED_LENGTH = OSM_BLOCK_BYTES / OSM_MAX_WIDTH
};

typedef struct map_walk {
    osm_walk walk;
    osm_map_fn *kernel;
    osm_dtype takes, gives, result; /* the kernel's input and output, and what that is rounded to */
} map_walk;

static void apply_directly(const osm_walk *walk, int64_t n, const char *const *inputs, char *results) {
    ((const map_walk *)walk)
        ->kernel((size_t)n, inputs[0], results,
                 walk->streams_itself && walk->dst->streams && osm_view_is_flat(walk->dst));
}

static void apply_converting(const osm_walk *walk, int64_t n, const char *const *inputs, char *results) {
    const map_walk *map = (const map_walk *)walk;
    const osm_dtype given = walk->inputs[0]->dtype;
    osm_block first, second;
    if (map->takes != given)
        osm_convert(walk->kernels, n, inputs[0], given, first.bytes, map->takes);
    map->kernel((size_t)n, map->takes != given ? first.bytes : inputs[0], second.bytes, false);
    const bool rounds_first = map->gives != map->result && map->result != walk->dst->dtype;
    if (rounds_first)
        osm_convert(walk->kernels, n, second.bytes, map->gives, first.bytes, map->result);
    osm_convert(walk->kernels, n, rounds_first ? first.bytes : second.bytes,
                rounds_first ? map->result : map->gives, results, walk->dst->dtype);
}

static void only_convert(const osm_walk *walk, int64_t n, const char *const *inputs, char *results) {
    osm_convert(walk->kernels, n, inputs[0], walk->inputs[0]->dtype, results, walk->dst->dtype);
}

osm_status osm_cpu_map(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
                       osm_view *dst) {
    const osm_kernels *kernels = osm_context_kernels(context);
    map_walk map = {{kernels, only_convert, ANY_LENGTH, false, src->width + dst->width, 1, dst, {src}}};
    if (function != OSM_FUNCTION_IDENTITY) {
        /* A dtype without a kernel of its own goes through fp32's. */
        const bool has_own = kernels->map[function][src->dtype] != NULL;
        map.takes = has_own ? src->dtype : OSM_FP32;
        map.gives = has_own ? result : OSM_FP32;
        map.result = result;
        map.kernel = kernels->map[function][map.takes];
        const bool converts = !has_own || dst->dtype != result;
        map.walk.compute = converts ? apply_converting : apply_directly;
        map.walk.most = converts ? CONVERTED_LENGTH : ANY_LENGTH;
        map.walk.streams_itself = function == OSM_FUNCTION_SQRT && !converts;
        if (function != OSM_FUNCTION_SIGNBIT) /* a root takes about as long as moving four times its bytes */
            map.walk.cost = 4 * (int)osm_max(osm_width(result), 4);
    }
    return osm_walk_elements(context, &map.walk);
}

static void choose(const osm_walk *walk, int64_t n, const char *const *inputs, char *results) {
    const osm_view *mask = walk->inputs[0];
    osm_block flags;
    if (mask->width > 1)
        walk->kernels->convert((size_t)n, inputs[0], mask->dtype, flags.bytes, OSM_BOOL);
    walk->kernels->blend((size_t)n, (const uint8_t *)(mask->width > 1 ? flags.bytes : inputs[0]), inputs[1],
                         inputs[2], results, walk->dst->width);
}

osm_status osm_cpu_blend(const osm_context *context, osm_view *mask, osm_view *if_true, osm_view *if_false,
                         osm_view *dst) {
    const osm_walk walk = {
        osm_context_kernels(context), choose, OSM_BLOCK_BYTES, false, mask->width + 3 * dst->width, 3, dst,
        {mask, if_true, if_false}};
    return osm_walk_elements(context, &walk);
}

typedef struct derive_walk {
    osm_walk walk;
    osm_function function;
} derive_walk;

static void derive(const osm_walk *walk, int64_t n, const char *const *inputs, char *results) {
    const bool is_sqrt = ((const derive_walk *)walk)->function == OSM_FUNCTION_SQRT;
    const osm_dtype wide = osm_dtype_in(walk->dst->dtype, OSM_SET_COMPLEX) ? OSM_COMPLEX128 : OSM_FP64;
    double g[2 * CONVERTED_LENGTH], r[2 * CONVERTED_LENGTH];
    osm_convert(walk->kernels, n, inputs[0], walk->inputs[0]->dtype, (char *)g, wide);
    osm_convert(walk->kernels, n, inputs[1], walk->inputs[1]->dtype, (char *)r, wide);
    const bool is_narrow = wide == OSM_FP64 && walk->inputs[0]->dtype != OSM_FP64; /* so none needs scaling */
    for (int64_t i = 0; i < n && is_narrow; i++)
        g[i] = osm_real_gradient(is_sqrt, g[i], r[i], false);
    for (int64_t i = 0; i < n && wide == OSM_FP64 && !is_narrow; i++)
        g[i] = osm_real_root_gradient(is_sqrt, g[i], r[i]);
    for (int64_t i = 0; i < 2 * n && wide != OSM_FP64; i += 2) {
        const osm_pair value =
            osm_complex_root_gradient(is_sqrt, (osm_pair){g[i], g[i + 1]}, (osm_pair){r[i], r[i + 1]});
        memcpy(&g[i], &value, sizeof value);
    }
    osm_convert(walk->kernels, n, (const char *)g, wide, results, walk->dst->dtype);
}

osm_status osm_cpu_derive(const osm_context *context, osm_function function, osm_view *grad, osm_view *result,
                          osm_view *dst) {
    const derive_walk job = {
        {osm_context_kernels(context), derive, CONVERTED_LENGTH, false, 32, 2, dst, {grad, result}},
        function};
    return osm_walk_elements(context, &job.walk);
}
