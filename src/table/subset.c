/* A subset, and its use on tensors. */
#include "table/subset.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/overlap.h"
#include "ops/call/shapes.h"
#include "table/bits.h"
#include "table/result.h"
#include "table/source.h"

osm_status osm_subset_open(const osm_context *context, int64_t rows, int64_t cost, osm_subset **subset) {
    const size_t bytes = (size_t)osm_words(rows) * sizeof(uint64_t);
    const bool is_small = bytes <= sizeof(*subset)->selection.small_bits;
    *subset = malloc(sizeof **subset + (is_small ? 0 : bytes));
    if (!*subset)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for a subset of %" PRId64 " rows", rows);
    osm_selection *selection = &(*subset)->selection;
    selection->period = selection->before[0] = 0;
    selection->run = 1;
    selection->split = osm_split_work(context, rows, cost, 1024);
    selection->bits = is_small ? selection->small_bits : (uint64_t *)(*subset + 1);
    selection->scratch.memory = NULL;
    return OSM_OK;
}

void osm_subset_add_up(osm_subset *subset) {
    osm_selection *selection = &subset->selection;
    for (int chunk = 0; chunk < selection->split.chunks; chunk++)
        selection->before[chunk + 1] += selection->before[chunk];
    selection->count = selection->before[selection->split.chunks];
}

void osm_subset_release(osm_subset *subset) {
    free(subset);
}

int64_t osm_subset_count(const osm_subset *subset) {
    return subset ? subset->selection.count : 0;
}

int32_t osm_subset_shape(const osm_subset *subset, const int64_t **shape) {
    if (shape)
        *shape = subset ? subset->shape.sizes : NULL;
    return subset ? subset->shape.rank : 0;
}

static osm_status require_subset(const osm_subset *subset) {
    return subset ? OSM_OK : OSM_FAIL(OSM_ERR_ARGUMENT, "subset is NULL; expected one");
}

static osm_status check_out(const osm_tensor *out, const osm_tensor *result, osm_extent *extent) {
    OSM_TRY(osm_check_host_tensor("out", out, (uint64_t)1 << result->dtype, extent));
    if (!osm_same_shape(out, result))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "out has shape %s; expected %s", OSM_SHAPE_TEXT(out),
                        OSM_SHAPE_TEXT(result));
    if (osm_overlaps_itself(out, extent))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "out overlaps itself; expected a separate place for each element");
    return OSM_OK;
}

osm_status osm_subset_compress(const osm_context *context, const osm_subset *subset, const osm_tensor *self,
                               int64_t dim, const osm_tensor *out) {
    osm_extent extent, out_extent;
    OSM_TRY(require_subset(subset));
    OSM_TRY(osm_check_host_tensor("self", self, OSM_SET_ALL, &extent));
    int axis = 0;
    osm_tensor result;
    OSM_TRY(osm_describe_compressed(&result, self, dim, subset->shape.rank, subset->shape.sizes,
                                    subset->selection.count, &axis));
    OSM_TRY(check_out(out, &result, &out_extent));
    if (osm_tensors_overlap(out, &out_extent, self, &extent))
        return OSM_FAIL(OSM_ERR_ARGUMENT, "out overlaps self; expected separate memory");
    osm_view src, dst;
    osm_view_of(&src, self);
    osm_view_of(&dst, out);
    if (self->rank == 1 && subset->shape.rank == 1) /* most of a small call's time would go to the rows */
        return osm_cpu_emit(context, &subset->selection, &src, &dst, NULL);
    return osm_cpu_emit_rows(context, &subset->selection, &src, axis, subset->shape.rank, &dst);
}

static void describe_like_subset(osm_tensor *tensor, const osm_subset *subset) {
    osm_describe_dense(tensor, OSM_BOOL, subset->shape.rank, subset->shape.sizes);
    tensor->data = NULL;
    tensor->device = (osm_device){OSM_DEVICE_CPU, 0};
}

osm_status osm_subset_nonzero(const osm_context *context, const osm_subset *subset, const osm_tensor *out) {
    osm_tensor mask, result;
    osm_extent extent;
    osm_view shape, dst;
    OSM_TRY(require_subset(subset));
    osm_describe_dense(&result, OSM_INT64, 2, (int64_t[]){subset->selection.count, subset->shape.rank});
    OSM_TRY(check_out(out, &result, &extent));
    describe_like_subset(&mask, subset);
    osm_view_of(&shape, &mask);
    osm_view_of(&dst, out);
    return osm_cpu_emit_coordinates(context, &subset->selection, &shape, &dst);
}

osm_status osm_subset_mask(const osm_context *context, const osm_subset *subset, const osm_tensor *out) {
    static const char truths[] = {0, 1};
    osm_tensor result;
    osm_extent extent;
    osm_view dst, zeros, ones;
    OSM_TRY(require_subset(subset));
    describe_like_subset(&result, subset);
    OSM_TRY(check_out(out, &result, &extent));
    osm_view_of(&dst, out);
    osm_view_constant(&zeros, &truths[0], &dst);
    osm_view_constant(&ones, &truths[1], &dst);
    return osm_cpu_expand(context, &subset->selection, &ones, &zeros, &dst);
}

static void release_static_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

osm_status osm_subset_column(const osm_subset *subset, osm_column **column) {
    struct ArrowSchema schema = {"b", "", .release = release_static_schema};
    struct ArrowArray array;
    OSM_TRY(require_subset(subset));
    const int64_t rows = subset->selection.split.total, bytes = 8 * osm_words(rows);
    OSM_TRY(osm_open_result(&array, rows, 2, 0, NULL));
    const osm_status status = osm_add_buffer(&array, 1, bytes);
    if (status != OSM_OK) {
        osm_release_array(&array);
        return status;
    }
    if (bytes > 0)
        memcpy((void *)array.buffers[1], subset->selection.bits, (size_t)bytes);
    return osm_column_from_array(&schema, &array, column);
}
