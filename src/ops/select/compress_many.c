/* Several calls of compress that share one selection. */
#include "core/overlap.h"
#include "ops/call/arguments.h"
#include "ops/select/row_selection.h"
#include "ops/select/selection.h"

/* Each output that the caller gives is checked against every other tensor. */
enum {
    MOST_GIVEN_OUTPUTS = 1024
};

typedef struct batch {
    size_t tensors, current;
    const osm_tensor *const *selves;
    osm_tensor *const *outs;
    const osm_tensor *inputs[2];
    osm_tensor *outputs[2];
    osm_value dim;
    osm_provide_fn *provide;
    void *user;
    osm_call call;
} batch;

static void *provide_numbered(void *batch_pointer, size_t index, const osm_tensor *layout, size_t bytes) {
    const batch *b = batch_pointer;
    return b->provide(b->user, index + b->current, layout, bytes);
}

static osm_status turn_to(batch *b, size_t tensor) {
    b->current = tensor;
    b->inputs[0] = b->selves[tensor];
    b->outputs[0] = b->outs[tensor];
    if (!b->outs[tensor])
        return OSM_FAIL(OSM_ERR_ARGUMENT, "outs[%zu] is NULL; expected a tensor", tensor);
    return osm_begin_call(&b->call, &(osm_arguments){b->inputs, 2, &b->dim, 1, b->outputs, 2});
}

static bool overlap(const osm_tensor *a, const osm_tensor *b) {
    osm_extent extents[2];
    return a->dtype != OSM_NO_DTYPE && b->dtype != OSM_NO_DTYPE &&
           osm_tensor_measure("", a, &extents[0]) == OSM_OK &&
           osm_tensor_measure("", b, &extents[1]) == OSM_OK &&
           osm_tensors_overlap(a, &extents[0], b, &extents[1]);
}

static osm_status check_all(batch *b) {
    if (b->tensors < 1 || !b->selves || !b->outs)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "tensors is %zu; expected at least 1, in arrays that are not NULL",
                        b->tensors);
    if (!b->outputs[1] || b->outputs[1]->dtype == OSM_NO_DTYPE)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "count is NULL or blank; expected a tensor");
    for (size_t i = 0; i < b->tensors; i++)
        OSM_TRY(turn_to(b, i));
    for (size_t i = 0, given = 0; i < b->tensors; i++) {
        if (b->outs[i]->dtype == OSM_NO_DTYPE)
            continue;
        if (++given > MOST_GIVEN_OUTPUTS)
            return OSM_FAIL(OSM_ERR_ARGUMENT, "more than %d outs are given; expected the rest to be blank",
                            MOST_GIVEN_OUTPUTS);
        for (size_t other = 0; other < b->tensors; other++)
            if (overlap(b->outs[i], b->selves[other]) || (other < i && overlap(b->outs[i], b->outs[other])))
                return OSM_FAIL(OSM_ERR_ARGUMENT,
                                "outs[%zu] overlaps tensor %zu or its output; expected separate memory", i,
                                other);
    }
    return OSM_OK;
}

static osm_status deliver_all(batch *b, const osm_selection *selection) {
    for (size_t i = 0; i < b->tensors; i++) {
        OSM_TRY(turn_to(b, i));
        OSM_TRY(osm_reserve_output(&b->call, 0, selection->count));
    }
    for (size_t i = 0; i < b->tensors; i++) {
        OSM_TRY(turn_to(b, i));
        OSM_TRY(osm_pack_rows(&b->call, selection, b->selves[i], b->outs[i]));
    }
    return OSM_OK;
}

static osm_status run_all(batch *b) {
    osm_selection selection;
    OSM_TRY(check_all(b));
    OSM_TRY(osm_build_row_selection(&b->call, &selection));
    return osm_finish_selection(&b->call, &selection, 1, deliver_all(b, &selection));
}

osm_status osm_compress_many(const osm_context *context, size_t tensors, const osm_tensor *const *selves,
                             const osm_tensor *mask, int64_t dim, osm_tensor *const *outs,
                             const osm_tensor *count, osm_provide_fn *provide, void *user) {
    batch b = {tensors,
               0,
               selves,
               outs,
               {NULL, mask},
               {NULL, (osm_tensor *)count},
               {OSM_VALUE_INT, .as.i = dim},
               provide,
               user,
               {&osm_op_compress, context, .provide = provide ? provide_numbered : NULL, .provide_user = &b}};
    const osm_status status = run_all(&b);
    if (status != OSM_OK)
        osm_prefix_error(osm_op_compress.name);
    return status;
}
