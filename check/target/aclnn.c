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
} operand;

/* One call in the making. */
typedef struct visit {
    const chk_aclnn_library *library;
    chk_text *refusal;
    osm_status status;
    operand operands[2 * OSM_MAX_OPERANDS];
    int operand_count;
    aclTensor *selected; /* the output whose length the data decide, or NULL */
    aclScalar *scalar;   /* no entry point takes two of either */
    aclIntArray *list;
    union {
        void *pointer;
        int64_t integer;
        int32_t enumerator;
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

static bool has_descriptors(const chk_aclnn_library *library, const osm_op *op, chk_text *reason) {
    const osm_param *param = NULL;
    for (size_t p = 0; (param = osm_op_param(op, p)); p++) {
        if (osm_param_kind(param) == OSM_VALUE_COMPLEX &&
            !(has(library, "aclCreateScalar", reason) && has(library, "aclDestroyScalar", reason)))
            return false;
        if (osm_param_kind(param) == OSM_VALUE_INTS &&
            !(has(library, "aclCreateIntArray", reason) && has(library, "aclDestroyIntArray", reason)))
            return false;
    }
    return true;
}

static bool offers(const chk_target *target, const chk_binding *binding, chk_text *reason) {
    const chk_aclnn_library *library = target->state;
    const chk_call *call = &binding->call;
    if (!has(library, entry_name(call, "GetWorkspaceSize").text, reason) ||
        !has(library, entry_name(call, "").text, reason) ||
        (library->missing && !has(library, library->missing, reason)) ||
        (binding->selects && !has(library, "aclGetViewShape", reason)) ||
        !has_descriptors(library, call->op, reason))
        return false;
    if (!call->reference->aclnn.name || (call->reference->aclnn.only_in_place && call->in_place_input < 0 &&
                                         !call->reference->aclnn.out_first))
        return chk_say(reason, "the parameters of %s are not known", entry_name(call, "").text);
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

static bool add_tensor(visit *v, const osm_tensor *tensor, const chk_place *place) {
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
    add_pointer(v, each->descriptor);
    return succeeded(v, "aclCreateTensor", each->descriptor ? 0 : -1, OSM_ERR_DEVICE);
}

static bool add_scalar(visit *v, osm_value value) {
    static const aclDataType types[] = {[OSM_VALUE_INT] = ACL_INT64,
                                        [OSM_VALUE_UINT] = ACL_UINT64,
                                        [OSM_VALUE_REAL] = ACL_DOUBLE,
                                        [OSM_VALUE_COMPLEX] = ACL_COMPLEX128};
    v->scalar = v->library->create_scalar(&value.as, types[value.kind]);
    add_pointer(v, v->scalar);
    return succeeded(v, "aclCreateScalar", v->scalar ? 0 : -1, OSM_ERR_DEVICE);
}

static bool add_list(visit *v, const osm_value *value) {
    v->list = v->library->create_list(value->as.ints.items, value->as.ints.count);
    add_pointer(v, v->list);
    return succeeded(v, "aclCreateIntArray", v->list ? 0 : -1, OSM_ERR_DEVICE);
}

static bool add_attribute(visit *v, const osm_param *param, const osm_value *value) {
    if (osm_param_kind(param) == OSM_VALUE_COMPLEX && value->kind >= OSM_VALUE_INT &&
        value->kind <= OSM_VALUE_COMPLEX)
        return add_scalar(v, *value);
    if (value->kind != osm_param_kind(param)) {
        v->status = OSM_ERR_UNSUPPORTED;
        return chk_say(v->refusal, "%s is missing or of the wrong kind, which a C call cannot express",
                       osm_param_name(param));
    }
    if (value->kind == OSM_VALUE_INTS)
        return add_list(v, value);
    if (value->kind == OSM_VALUE_DTYPE)
        v->values[v->argument_count].enumerator = osm_to_acl_dtype(value->as.dtype);
    else
        v->values[v->argument_count].integer = value->as.i;
    v->types[v->argument_count++] = value->kind == OSM_VALUE_DTYPE ? &ffi_type_sint32 : &ffi_type_sint64;
    return true;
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
            add_attribute(v, param, &call->attributes[attributes++]);
        } else if (osm_param_role(param) == OSM_ROLE_INPUT) {
            add_tensor(v, &call->inputs[inputs], &call->input_places[inputs]);
            inputs++;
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
        library->destroy_tensor(each->descriptor);
    }
    if (each->block)
        library->release(each->block);
}

static osm_status call_library(const chk_target *target, chk_call *call, chk_text *refusal) {
    visit v = {target->state, refusal};
    if (add_arguments(&v, call) && run_phases(&v, call) && v.selected)
        read_length(&v, &call->outputs[call->output_count - 1]);
    for (int i = 0; i < v.operand_count; i++)
        bring_back(&v, &v.operands[i]);
    if (v.scalar)
        v.library->destroy_scalar(v.scalar);
    if (v.list)
        v.library->destroy_list(v.list);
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
