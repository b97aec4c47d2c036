/* How an operator is declared, and what its two functions are given. */
#ifndef OSM_OPS_OP_H
#define OSM_OPS_OP_H

#include <inttypes.h>

#include "core/error.h"
#include "core/promotion.h"
#include "engine/engine.h"
#include "opsmith/opsmith.h"

enum {
    OSM_MAX_PARAMS = 10
};

struct osm_param {
    osm_role role;
    const char *name, *summary;
    uint64_t dtypes;
    uint32_t flags;
    osm_value_kind kind;
    osm_value fallback;
};

typedef struct osm_call {
    const osm_op *op;
    const osm_context *context;
    const osm_engines *engines;
    osm_device device;
    const char *device_owner; /* the name of the first input that is no number */
    int input_count, output_count;
    const osm_param *input_params[OSM_MAX_OPERANDS], *output_params[OSM_MAX_OPERANDS];
    const osm_tensor
        *inputs[OSM_MAX_OPERANDS]; /* NULL where an optional one is absent; of a list, the first */
    const osm_tensor *const *list;
    size_t list_length; /* 0 if the operator takes none */
    osm_extent input_extents[OSM_MAX_OPERANDS];
    osm_value attributes[OSM_MAX_OPERANDS]; /* with defaults filled in; a number keeps the kind given */
    osm_tensor *outputs[OSM_MAX_OPERANDS];  /* NULL where an optional one is not wanted */
    osm_tensor results[OSM_MAX_OPERANDS];   /* what `infer` says that they are */
    int length_axis;                        /* of a variable length: 0 unless `infer` sets it */
    unsigned reduced_axes;                  /* a reduction's `infer` sets a bit for each */
    osm_provide_fn *provide;
    void *provide_user;
} osm_call;

typedef struct osm_gradient osm_gradient;

struct osm_op {
    const char *name, *summary, *details;
    uint32_t traits;
    osm_param params[OSM_MAX_PARAMS + 1]; /* in signature order, up to the first without a name */

    /* Checks what the declaration cannot say, and describes every result. It must not read data, but for a
     * number's, which may be NULL. Each input has been checked by itself; the outputs have not. */
    osm_status (*infer)(osm_call *call);

    /* Calls the engines. Every output is valid and, unless its length is variable, has memory. NULL for
     * views. */
    osm_status (*run)(osm_call *call);

    /* Calls the engines for the gradient of one input. NULL if none has one. */
    osm_status (*backward)(const osm_gradient *gradient);
};

/* For `infer`: an output that the caller has described, or NULL. */
OSM_INLINE const osm_tensor *osm_given_output(const osm_call *call, int index) {
    const osm_tensor *output = call->outputs[index];
    return output && output->dtype != OSM_NO_DTYPE ? output : NULL;
}

OSM_INLINE osm_promotion osm_rules(const osm_call *call) {
    return osm_context_promotion(call->context);
}

/* Of a variable-length output. One of rank 1 has only that. */
OSM_INLINE int osm_length_axis(const osm_call *call, int index) {
    return call->results[index].rank > 1 ? call->length_axis : 0;
}

/* For `run`: makes a variable-length output ready for `length` entries, or fails. */
osm_status osm_reserve_output(osm_call *call, int index, int64_t length);

/* A copy if the dtypes are the same, so that bits are kept, and otherwise a cast. dst may be exactly src. */
OSM_INLINE osm_status osm_copy_converting(const osm_call *call, osm_view *src, osm_view *dst) {
    if (src->dtype != dst->dtype) {
        const osm_formula identity = osm_formula_of(src);
        return call->engines->map(call->context, &identity, dst);
    }
    return src->data == dst->data ? OSM_OK : call->engines->copy(call->context, src, dst);
}

#define OSM_OPERATOR(name) extern const osm_op osm_op_##name;
#include "ops/operators.def"
#undef OSM_OPERATOR

#endif
