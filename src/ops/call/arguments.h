/* Holding a call's arguments to the operator's declaration. */
#ifndef OSM_OPS_ARGUMENTS_H
#define OSM_OPS_ARGUMENTS_H

#include "ops/call/op.h"

typedef struct osm_arguments {
    const osm_tensor *const *inputs;
    size_t input_count;
    const osm_value *attributes;
    size_t attribute_count;
    osm_tensor *const *outputs;
    size_t output_count;
} osm_arguments;

/* Fills in the call's arguments, and checks each input and attribute by itself. Pointers are not looked
 * at. */
osm_status osm_bind_arguments(osm_call *call, const osm_arguments *given);

/* Binds, infers, checks, finds the engines, and provides the blank outputs whose size is known. The call
 * needs its operator, context and provider. */
osm_status osm_begin_call(osm_call *call, const osm_arguments *arguments);

typedef struct osm_entry_name {
    char text[64];
} osm_entry_name;

/* "tensors[2]", for messages about the list. */
__attribute__((cold)) osm_entry_name osm_name_entry(const osm_call *call, size_t entry);

osm_status osm_check_device(const osm_call *call, const char *name, const osm_tensor *tensor);

/* Whether a tensor of a valid rank has a dtype and a shape that output `index` may have. */
osm_status osm_check_like_result(const osm_call *call, int index, const char *name, const osm_tensor *tensor);

/* Checks the outputs that the caller described against the inferred results. With `with_data` it also checks
 * every data pointer, and overlap between tensors. */
osm_status osm_check_outputs(const osm_call *call, bool with_data);

OSM_INLINE bool osm_output_is(const osm_call *call, int index, osm_param_flag flag) {
    return (call->output_params[index]->flags & flag) != 0;
}

#endif
