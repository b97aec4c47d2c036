/* Operators as data: list them, read their declarations, and plan or call them by name. */
#ifndef OPSMITH_REGISTRY_H
#define OPSMITH_REGISTRY_H

#include "opsmith/context.h"
#include "opsmith/tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most parameters of one role that an operator declares. */
#define OSM_MAX_OPERANDS 5

/* Declarations, and the strings that they return, live as long as the library. */
typedef struct osm_op osm_op;
typedef struct osm_param osm_param;

typedef enum osm_role {
    OSM_ROLE_INPUT = 0,
    OSM_ROLE_ATTRIBUTE = 1,
    OSM_ROLE_OUTPUT = 2
} osm_role;

typedef enum osm_param_flag {
    OSM_PARAM_OPTIONAL = 1,        /* a tensor that may be NULL, or an attribute that may be left out */
    OSM_PARAM_VARIABLE_LENGTH = 2, /* an output whose first axis is a capacity, used as the data decide */
    OSM_PARAM_COUNT = 4,           /* the rank-0 output that receives that length */
    OSM_PARAM_VIEW = 8,      /* an output whose descriptor is filled in, to point into the first input */
    OSM_PARAM_IN_PLACE = 16, /* an output that may be exactly an input */
    OSM_PARAM_CONVERTS = 32, /* an output that may have any of its declared dtypes */
    OSM_PARAM_DIFFERENTIABLE = 64, /* an input that has a gradient, if it is floating or complex */
    OSM_PARAM_LENGTH_AXIS = 128,   /* an attribute that puts the capacity on that axis of the first input */
    OSM_PARAM_NUMBER = 256,        /* an input that may be an osm_number */
    OSM_PARAM_LIST = 512,          /* the last input, if it takes all the tensors that remain: one or more */
    OSM_PARAM_SAVED = 1024,   /* a differentiable input, or the one output, whose data the gradients read */
    OSM_PARAM_BOOLEAN = 2048, /* an integer attribute that is 0 or 1 */
    OSM_PARAM_MASK = 4096     /* an input that is read as truth values, and so may be an osm_subset_as_mask */
} osm_param_flag;

typedef enum osm_op_trait {
    OSM_OP_POINTWISE = 1, /* the result has the inputs' broadcast shape, and reads one element of each */
    OSM_OP_REDUCTION =
        2,            /* it lacks the axes of attribute 0, or has them with size 1 if attribute 1 is set */
    OSM_OP_LINEAR = 4 /* it is linear in the differentiable inputs together, apart from any fill value */
} osm_op_trait;

/* NULL past the last operator, or if none has that name. */
OSM_API const osm_op *osm_op_at(size_t index);
OSM_API const osm_op *osm_op_find(const char *name);

/* These need a real operator or parameter, not NULL. */
OSM_API const char *osm_op_name(const osm_op *op);
OSM_API const char *osm_op_summary(const osm_op *op);
OSM_API const char *osm_op_details(const osm_op *op);
/* A set of osm_op_trait. */
OSM_API uint32_t osm_op_traits(const osm_op *op);
/* The parameters in signature order; NULL past the last. */
OSM_API const osm_param *osm_op_param(const osm_op *op, size_t index);

OSM_API const char *osm_param_name(const osm_param *param);
OSM_API const char *osm_param_summary(const osm_param *param);
OSM_API osm_role osm_param_role(const osm_param *param);
/* A set of osm_param_flag. */
OSM_API uint32_t osm_param_flags(const osm_param *param);
/* For a tensor or a dtype attribute: bit d is set if it may have dtype d. */
OSM_API uint64_t osm_param_dtypes(const osm_param *param);
/* For an attribute: its kind, and its default (of kind OSM_VALUE_NONE if it has none). */
OSM_API osm_value_kind osm_param_kind(const osm_param *param);
OSM_API osm_value osm_param_default(const osm_param *param);

/* The calls below take the inputs, attributes and outputs as arrays, each in signature order. Optional
 * ones at the end of an array may be left off. An integer is accepted for a real attribute, and stays exact.
 *
 * An output is *blank* if its dtype is OSM_NO_DTYPE, as in a zeroed osm_tensor. */

/* Checks a call as far as that is possible without data; data pointers are ignored and may be NULL. Blank
 * outputs and views receive the result's dtype, shape and strides, and a NULL data pointer. A variable length
 * is given as its upper bound. */
OSM_API OSM_NODISCARD osm_status osm_op_plan(const osm_op *op, const osm_tensor *const *inputs,
                                             size_t input_count, const osm_value *attributes,
                                             size_t attribute_count, osm_tensor *const *outputs,
                                             size_t output_count);

/* The same, by the context's rules of promotion. */
OSM_API OSM_NODISCARD osm_status osm_op_plan_in(const osm_context *context, const osm_op *op,
                                                const osm_tensor *const *inputs, size_t input_count,
                                                const osm_value *attributes, size_t attribute_count,
                                                osm_tensor *const *outputs, size_t output_count);

/* Does what the operator's own function does. */
OSM_API OSM_NODISCARD osm_status osm_op_call(const osm_context *context, const osm_op *op,
                                             const osm_tensor *const *inputs, size_t input_count,
                                             const osm_value *attributes, size_t attribute_count,
                                             osm_tensor *const *outputs, size_t output_count);

/* Returns `bytes` of fresh memory, aligned to the dtype, for output number `index`. `layout` has its exact
 * shape, and strides that leave no gaps. NULL fails the call with OSM_ERR_NO_MEMORY, unless bytes is 0. The
 * memory is the caller's, even if the call fails later. */
typedef void *osm_provide_fn(void *user, size_t index, const osm_tensor *layout, size_t bytes);

/* Like osm_op_call, and fills in each blank output with memory from `provide`. That is called once per blank
 * output, on the calling thread, as soon as the exact size is known. So a selection reads its mask once, and
 * takes no more memory than its result. */
OSM_API OSM_NODISCARD osm_status osm_op_call_providing(const osm_context *context, const osm_op *op,
                                                       const osm_tensor *const *inputs, size_t input_count,
                                                       const osm_value *attributes, size_t attribute_count,
                                                       osm_tensor *const *outputs, size_t output_count,
                                                       osm_provide_fn *provide, void *user);

#ifdef __cplusplus
}
#endif

#endif
