/* Cases on any library with the aclnn interface. Each tensor travels to the device and back with the memory
 * around it, so the judge sees stray writes and changed inputs as it does on the host. */
#include <ctype.h>
#include <ffi.h>
#include <stdlib.h>
#include <string.h>

#include "aclnn/dtypes.h"
#include "check/target/aclnn_library.h"
#include "check/target/target.h"

enum {
    MAX_ARGUMENTS = 3 * OSM_MAX_OPERANDS + 2,
    USUAL_MAX_RANK = 8,
    WORKSPACE_GUARD = 4096
};

typedef aclnnStatus launch_fn(void *workspace, uint64_t bytes, aclOpExecutor *executor, aclrtStream stream);

typedef struct operand {
    const chk_place *place;
    char *block; /* on the device */
    aclTensor *descriptor;
    bool is_listed; /* if so, the list destroys it */
} operand;

/* One call in the making. */
typedef struct visit {
    const chk_aclnn_library *library;
    chk_text *refusal;
    osm_status status;
    operand operands[CHK_MAX_ENTRIES + OSM_MAX_OPERANDS];
    int operand_count;
    aclTensor *selected;               /* the output whose length the data decide, or NULL */
    aclScalar *scalars[MAX_ARGUMENTS]; /* these two by the number of their argument */
    aclIntArray *lists[MAX_ARGUMENTS];
    void *tensor_list; /* a declaration has at most one */
    union {
        void *pointer;
        int64_t integer;
        int32_t enumerator;
        double real;
        bool truth;
    } values[MAX_ARGUMENTS];
    ffi_type *types[MAX_ARGUMENTS];
    unsigned argument_count;
    char *workspace; /* with a guard zone on each side */
    uint64_t workspace_bytes;
} visit;

/* "aclnnInplaceSqrt", and then the suffix. */
static chk_text entry_name(const chk_call *call, const char *suffix) {
    chk_text name;
    chk_say(&name, "aclnn%s", call->in_place_input >= 0 || call->reference->aclnn.out_first ? "Inplace" : "");
    const char *own = osm_op_name(call->op);
    if (call->reference->aclnn.name)
        chk_append(&name, "%s", call->reference->aclnn.name);
    for (const char *at = own; *at && !call->reference->aclnn.name; at++)
        if (*at != '_')
            chk_append(&name, "%c", at == own || at[-1] == '_' ? toupper(*at) : *at);
    chk_append(&name, "%s", suffix);
    return name;
}

static bool has(const chk_aclnn_library *library, const char *symbol, chk_text *reason) {
    return chk_aclnn_symbol(library, symbol) || chk_say(reason, "the library has no symbol %s", symbol);
}

static bool has_descriptor(const chk_aclnn_library *library, const char *kind, chk_text *reason) {
    CHK_SCOPED_TEXT char *create = chk_format("aclCreate%s", kind);
    CHK_SCOPED_TEXT char *destroy = chk_format("aclDestroy%s", kind);
    return has(library, create, reason) && has(library, destroy, reason);
}

static bool has_descriptors(const chk_aclnn_library *library, const chk_call *call, chk_text *reason) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(call->op, p)); p++) {
        const bool is_scalar =
            osm_param_kind(param) == OSM_VALUE_NUMBER ||
            (chk_param_is(param, OSM_PARAM_NUMBER) && call->reference->aclnn.takes_numbers);
        const char *kind = is_scalar                                 ? "Scalar"
                           : osm_param_kind(param) == OSM_VALUE_INTS ? "IntArray"
                           : chk_param_is(param, OSM_PARAM_LIST)     ? "TensorList"
                                                                     : NULL;
        if (kind && !has_descriptor(library, kind, reason))
            return false;
    }
    return true;
}

/* Where a declaration takes a tensor or a number, an entry point takes only one of them. */
static bool takes_inputs(const chk_binding *binding, chk_text *reason) {
    const chk_call *call = &binding->call;
    const bool wants_numbers = call->reference->aclnn.takes_numbers;
    for (int i = 0; i < call->input_count; i++)
        if (chk_param_is(binding->input_params[i], OSM_PARAM_NUMBER) &&
            (wants_numbers ? chk_is_tensor : chk_is_number)(&call->inputs[i]))
            return chk_say(reason, "%s takes a %s for %s", entry_name(call, "").text,
                           wants_numbers ? "number" : "tensor", osm_param_name(binding->input_params[i]));
    return true;
}

static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    const chk_aclnn_library *library = target->state;
    const chk_call *call = &binding->call;
    if (!has(library, entry_name(call, "GetWorkspaceSize").text, reason) ||
        !has(library, entry_name(call, "").text, reason) ||
        (library->missing && !has(library, library->missing, reason)) ||
        (binding->selects && !has(library, "aclGetViewShape", reason)) ||
        !has_descriptors(library, call, reason))
        return false;
    if (!call->reference->aclnn.name || (call->reference->aclnn.only_in_place && call->in_place_input < 0 &&
                                         !call->reference->aclnn.out_first))
        return chk_say(reason, "the parameters of %s are not known", entry_name(call, "").text);
    if (!takes_inputs(binding, reason))
        return false;
    if (call->in_place_input > 0 || (call->in_place_input == 0 && call->reference->aclnn.out_first))
        return chk_say(reason, "%s cannot write to that input", entry_name(call, "").text);
    const int max_rank =
        call->reference->aclnn.max_rank > 0 ? call->reference->aclnn.max_rank : USUAL_MAX_RANK;
    for (int i = 0; i < call->input_count; i++)
        if (chk_max(call->inputs[i].rank, call->outputs[0].rank) > max_rank && !binding->c->expects_error)
            return chk_say(reason, "%s takes ranks up to %d", entry_name(call, "").text, max_rank);
    if (binding->selects && !binding->c->expects_error &&
        chk_count(&call->outputs[0]) < chk_shape_count(&call->domain))
        return chk_say(reason, "%s needs an output with room for every element", entry_name(call, "").text);
    return true;
}

static bool succeeded(visit *v, const char *call, int code, osm_status otherwise) {
    if (v->status == OSM_OK && !chk_aclnn_succeeded(v->library, call, code, v->refusal))
        v->status = otherwise;
    return v->status == OSM_OK;
}

static void add_pointer(visit *v, void *pointer) {
    v->values[v->argument_count].pointer = pointer;
    v->types[v->argument_count++] = &ffi_type_pointer;
}

static bool send_tensor(visit *v, const osm_tensor *tensor, const chk_place *place) {
    const chk_aclnn_library *library = v->library;
    operand *each = &v->operands[v->operand_count++];
    const size_t live = (size_t)(place->live.end - place->live.start);
    const int64_t width = chk_dtype(tensor->dtype)->width, lead = place->storage.start - place->live.start;
    const int64_t stored = (place->storage.end - place->storage.start) / width;
    void *block = NULL;
    each->place = place;
    if (!succeeded(v, "aclrtMalloc",
                   library->allocate(&block, (size_t)(stored * width + 2 * lead), ACL_MEM_MALLOC_HUGE_FIRST),
                   OSM_ERR_NO_MEMORY))
        return false;
    each->block = block;
    if (!succeeded(v, "aclrtMemcpy",
                   library->copy(block, live, place->live.start, live, ACL_MEMCPY_HOST_TO_DEVICE),
                   OSM_ERR_DEVICE))
        return false;
    const int64_t offset = ((char *)tensor->data - place->storage.start) / width;
    const bool whole = chk_is_dense(tensor) && chk_count(tensor) == stored;
    each->descriptor =
        library->create_tensor(tensor->shape, (uint64_t)tensor->rank, osm_to_acl_dtype(tensor->dtype),
                               tensor->strides, offset, ACL_FORMAT_ND, whole ? tensor->shape : &stored,
                               whole ? (uint64_t)tensor->rank : 1, each->block + lead);

    return succeeded(v, "aclCreateTensor", each->descriptor ? 0 : -1, OSM_ERR_DEVICE);
}

static void add_tensor(visit *v, const osm_tensor *tensor, const chk_place *place) {
    if (send_tensor(v, tensor, place))
        add_pointer(v, v->operands[v->operand_count - 1].descriptor);
}

static bool add_scalar(visit *v, void *number, osm_dtype dtype) {
    aclScalar *scalar = v->scalars[v->argument_count] =
        v->library->create_scalar(number, osm_to_acl_dtype(dtype));
    add_pointer(v, scalar);
    return succeeded(v, "aclCreateScalar", scalar ? 0 : -1, OSM_ERR_DEVICE);
}

static void add_tensor_list(visit *v, const chk_call *call, int first) {
    aclTensor *items[CHK_MAX_ENTRIES] = {0};
    const int count = call->input_count - first, start = v->operand_count;
    for (int i = 0; i < count; i++) {
        if (!send_tensor(v, &call->inputs[first + i], &call->input_places[first + i]))
            return;
        items[i] = v->operands[start + i].descriptor;
    }
    v->tensor_list = v->library->create_tensor_list(items, (uint64_t)count);
    for (int i = 0; i < count; i++)
        v->operands[start + i].is_listed = v->tensor_list != NULL;
    add_pointer(v, v->tensor_list);
    succeeded(v, "aclCreateTensorList", v->tensor_list ? 0 : -1,
              count > 0 ? OSM_ERR_DEVICE : OSM_ERR_ARGUMENT);
}

static void add_input(visit *v, const osm_param *param, const chk_call *call, int index) {
    const osm_tensor *input = &call->inputs[index];
    if (chk_param_is(param, OSM_PARAM_LIST))
        add_tensor_list(v, call, index);
    else if (chk_is_tensor(input))
        add_tensor(v, input, &call->input_places[index]);
    else if (chk_is_number(input))
        add_scalar(v, input->data, input->dtype);
    else
        add_pointer(v, NULL);
}

static bool add_list(visit *v, const osm_value *value) {
    aclIntArray *list = v->lists[v->argument_count] =
        v->library->create_list(value->as.ints.items, value->as.ints.count);
    add_pointer(v, list);
    return succeeded(v, "aclCreateIntArray", list ? 0 : -1, OSM_ERR_DEVICE);
}

/* False for what a C call cannot express. */
static bool add_plain(visit *v, const osm_param *param, const osm_value *value) {
    const unsigned at = v->argument_count++;
    const bool is_boolean = chk_param_is(param, OSM_PARAM_BOOLEAN);
    if (value->kind == OSM_VALUE_INT && is_boolean) {
        v->values[at].truth = value->as.i != 0;
        v->types[at] = value->as.i == 0 || value->as.i == 1 ? &ffi_type_uint8 : NULL;
    } else if (value->kind == OSM_VALUE_INT) {
        v->values[at].integer = value->as.i;
        v->types[at] = &ffi_type_sint64;
    } else if (value->kind == OSM_VALUE_REAL) {
        v->values[at].real = value->as.real;
        v->types[at] = &ffi_type_double;
    } else if (value->kind == OSM_VALUE_DTYPE) {
        v->values[at].enumerator = osm_to_acl_dtype(value->as.dtype);
        v->types[at] = &ffi_type_sint32;
    } else if (value->kind == OSM_VALUE_STRING) {
        v->values[at].pointer = (void *)value->as.string;
        v->types[at] = &ffi_type_pointer;
    }
    return v->types[at] != NULL;
}

static void add_attribute(visit *v, const osm_param *param, osm_value value) {
    const osm_value_kind kind = osm_param_kind(param);
    if (kind == OSM_VALUE_NUMBER && value.kind >= OSM_VALUE_INT && value.kind <= OSM_VALUE_COMPLEX) {
        add_scalar(v, &value.as, chk_dtype_of_value(&value));
    } else if (kind == OSM_VALUE_INTS && value.kind == kind) {
        add_list(v, &value);
    } else if (value.kind != kind || !add_plain(v, param, &value)) {
        v->status = OSM_ERR_UNSUPPORTED;
        chk_say(v->refusal, "%s is missing or of the wrong kind, which a C call cannot express",
                osm_param_name(param));
    }
}

/* The parameters are the declaration's, less a count, and less the output of an in-place form. */
static bool add_arguments(visit *v, const chk_call *call) {
    const osm_param *param = NULL;
    const bool out_first = call->reference->aclnn.out_first;
    int inputs = 0, attributes = 0, outputs = 0;
    if (out_first)
        add_tensor(v, &call->outputs[0], &call->output_places[0]);
    for (size_t p = 0; v->status == OSM_OK && (param = osm_op_param(call->op, p)); p++) {
        if (osm_param_role(param) == OSM_ROLE_ATTRIBUTE) {
            add_attribute(v, param, call->attributes[attributes++]);
        } else if (osm_param_role(param) == OSM_ROLE_INPUT) {
            add_input(v, param, call, inputs++);
        } else if (call->in_place_input < 0 && !out_first && !(osm_param_flags(param) & OSM_PARAM_COUNT)) {
            add_tensor(v, &call->outputs[outputs], &call->output_places[outputs]);
            outputs++;
            if (osm_param_flags(param) & OSM_PARAM_VARIABLE_LENGTH)
                v->selected = v->operands[v->operand_count - 1].descriptor;
        }
    }
    return v->status == OSM_OK;
}

/* All of it is poisoned, since a kernel must not count on what it finds there. */
static bool make_workspace(visit *v, uint8_t poison) {
    enum {
        PIECE = 1 << 16
    };
    const uint64_t bytes = v->workspace_bytes + 2 * WORKSPACE_GUARD;
    void *block = NULL;
    if (!succeeded(v, "aclrtMalloc",
                   v->workspace_bytes >> 62 != 0
                       ? -1
                       : v->library->allocate(&block, bytes, ACL_MEM_MALLOC_HUGE_FIRST),
                   OSM_ERR_NO_MEMORY))
        return false;
    v->workspace = block;
    char piece[PIECE];
    memset(piece, poison, sizeof piece);
    for (uint64_t done = 0; done < bytes && v->status == OSM_OK; done += PIECE) {
        const size_t count = bytes - done < PIECE ? bytes - done : PIECE;
        succeeded(v, "aclrtMemcpy",
                  v->library->copy(v->workspace + done, count, piece, count, ACL_MEMCPY_HOST_TO_DEVICE),
                  OSM_ERR_DEVICE);
    }
    return v->status == OSM_OK;
}

static bool overran_workspace(visit *v, uint8_t poison) {
    const char *const zones[] = {v->workspace, v->workspace + WORKSPACE_GUARD + v->workspace_bytes};
    char guard[WORKSPACE_GUARD];
    for (size_t i = 0; i < CHK_LENGTH(zones); i++)
        if (succeeded(
                v, "aclrtMemcpy",
                v->library->copy(guard, sizeof guard, zones[i], sizeof guard, ACL_MEMCPY_DEVICE_TO_HOST),
                OSM_ERR_DEVICE) &&
            ((uint8_t)guard[0] != poison || memcmp(guard, guard + 1, sizeof guard - 1) != 0))
            return true;
    return false;
}

static bool run_phases(visit *v, chk_call *call) {
    const chk_aclnn_library *library = v->library;
    const chk_text first = entry_name(call, "GetWorkspaceSize"), second = entry_name(call, "");
    const uint8_t poison =
        (uint8_t)*call->output_places[0].live.start ^ 8; /* changes with the outputs', and is not theirs */
    aclOpExecutor *executor = NULL;
    add_pointer(v, &v->workspace_bytes);
    add_pointer(v, &executor);
    void *arguments[MAX_ARGUMENTS];
    for (unsigned i = 0; i < v->argument_count; i++)
        arguments[i] = &v->values[i];
    ffi_cif signature;
    ffi_sarg code = 0;
    if (!succeeded(
            v, "ffi_prep_cif",
            (int)ffi_prep_cif(&signature, FFI_DEFAULT_ABI, v->argument_count, &ffi_type_sint32, v->types),
            OSM_ERR_UNSUPPORTED))
        return false;
    ffi_call(&signature, chk_aclnn_symbol(library, first.text), &code, arguments);
    if (!succeeded(v, first.text, (int)code, OSM_ERR_ARGUMENT) ||
        (v->workspace_bytes > 0 && !make_workspace(v, poison)))
        return false;
    launch_fn *launch = (launch_fn *)chk_aclnn_symbol(library, second.text);
    const double start = chk_seconds();
    if (succeeded(v, second.text,
                  launch(v->workspace ? v->workspace + WORKSPACE_GUARD : NULL, v->workspace_bytes, executor,
                         library->stream),
                  OSM_ERR_ARGUMENT))
        succeeded(v, "aclrtSynchronizeStream", library->synchronize(library->stream), OSM_ERR_DEVICE);
    call->seconds = chk_seconds() - start;
    call->overran_scratch = v->workspace && overran_workspace(v, poison);
    return v->status == OSM_OK;
}

static void read_length(visit *v, const osm_tensor *count) {
    int64_t *dims = NULL;
    uint64_t rank = 0;
    if (!succeeded(v, "aclGetViewShape", v->library->view_shape(v->selected, &dims, &rank), OSM_ERR_DEVICE))
        return;
    chk_store_one(count->dtype, rank > 0 ? dims[0] : -1, count->data);
    v->library->free_dims(dims);
}

static void bring_back(visit *v, const operand *each) {
    const chk_aclnn_library *library = v->library;
    const size_t live = (size_t)(each->place->live.end - each->place->live.start);
    if (each->descriptor) {
        succeeded(v, "aclrtMemcpy",
                  library->copy(each->place->live.start, live, each->block, live, ACL_MEMCPY_DEVICE_TO_HOST),
                  OSM_ERR_DEVICE);
        if (!each->is_listed)
            library->destroy_tensor(each->descriptor);
    }
    if (each->block)
        library->release(each->block);
}

static osm_status call_library(const chk_target *target, chk_call *call, chk_text *refusal) {
    visit v = {target->state, refusal};
    if (add_arguments(&v, call) && run_phases(&v, call) && v.selected)
        read_length(&v, &call->outputs[call->output_count - 1]);
    if (v.tensor_list)
        v.library->destroy_tensor_list(v.tensor_list);
    for (int i = 0; i < v.operand_count; i++)
        bring_back(&v, &v.operands[i]);
    for (unsigned i = 0; i < v.argument_count; i++) {
        if (v.scalars[i])
            v.library->destroy_scalar(v.scalars[i]);
        if (v.lists[i])
            v.library->destroy_list(v.lists[i]);
    }
    if (v.workspace)
        v.library->release(v.workspace);
    return v.status;
}

static void close_library(chk_target *target) {
    chk_close_aclnn_library(target->state);
    free(target->state);
}

bool chk_open_aclnn_target(chk_target *target, const char *path, int32_t device, chk_text *problem) {
    chk_aclnn_library *library = chk_allocate(1, sizeof *library);
    if (!chk_open_aclnn_library(library, path, device, problem)) {
        free(library);
        return false;
    }
    const char *soc = library->soc_name ? library->soc_name() : NULL;
    *target = (chk_target){.name = "aclnn",
                           .copies_views = true,
                           .call = call_library,
                           .state = library,
                           .offers = offers,
                           .close = close_library,
                           .copies_on_host = !(soc && strncmp(soc, "Ascend", strlen("Ascend")) == 0)};
    return true;
}
