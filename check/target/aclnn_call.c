#include "check/target/aclnn_call.h"

#include <string.h>

#include "aclnn/dtypes.h"

enum {
    WORKSPACE_GUARD = 4096
};

typedef aclnnStatus launch_fn(void *workspace, uint64_t bytes, aclOpExecutor *executor, aclrtStream stream);

bool chk_has_symbol(const chk_aclnn_library *library, const char *symbol, chk_text *reason) {
    return chk_aclnn_symbol(library, symbol) || chk_say(reason, "the library has no symbol %s", symbol);
}

bool chk_has_descriptor(const chk_aclnn_library *library, const char *kind, chk_text *reason) {
    CHK_SCOPED_TEXT char *create = chk_format("aclCreate%s", kind);
    CHK_SCOPED_TEXT char *destroy = chk_format("aclDestroy%s", kind);
    return chk_has_symbol(library, create, reason) && chk_has_symbol(library, destroy, reason);
}

static bool has_phase(const chk_aclnn_library *library, const char *symbol, chk_text *reason) {
    return chk_has_symbol(library, symbol, reason) &&
           (!chk_is_borrowed(library, symbol) ||
            chk_say(reason, "the library has no symbol %s; only the libopapi that it links to has", symbol));
}

bool chk_has_entry_point(const chk_aclnn_library *library, const char *name, chk_text *reason) {
    CHK_SCOPED_TEXT char *first = chk_format("%sGetWorkspaceSize", name);
    return has_phase(library, first, reason) && has_phase(library, name, reason) &&
           (!library->missing || chk_has_symbol(library, library->missing, reason));
}

bool chk_step_succeeded(chk_aclnn_call *v, const char *call, int code, osm_status otherwise) {
    if (v->status == OSM_OK && !chk_aclnn_succeeded(v->library, call, code, v->refusal))
        v->status = otherwise;
    return v->status == OSM_OK;
}

void chk_add_value(chk_aclnn_call *v, ffi_type *type, chk_c_value value) {
    if (v->status == OSM_OK && v->argument_count == CHK_LENGTH(v->values)) {
        v->status = OSM_ERR_UNSUPPORTED;
        chk_say(v->refusal, "the call has more than %d arguments", CHK_MOST_ACLNN_ARGUMENTS);
    }
    if (v->status != OSM_OK)
        return;
    v->values[v->argument_count] = value;
    v->types[v->argument_count++] = type;
}

aclTensor *chk_send_tensor(chk_aclnn_call *v, const osm_tensor *tensor, aclDataType dtype,
                           const chk_place *place) {
    const chk_aclnn_library *library = v->library;
    if (v->status != OSM_OK)
        return NULL;
    chk_sent_tensor *each = &v->tensors[v->tensor_count++];
    const size_t live = (size_t)(place->live.end - place->live.start);
    const int64_t width = chk_dtype(tensor->dtype)->width, lead = place->storage.start - place->live.start;
    const int64_t stored = (place->storage.end - place->storage.start) / width;
    void *block = NULL;
    each->place = place;
    for (const chk_sent_tensor *other = v->tensors; other < each; other++)
        block = other->place->storage.start == place->storage.start && other->block ? other->block : block;
    const bool is_sent = block != NULL;
    if (!is_sent && !chk_step_succeeded(v, "aclrtMalloc",
                                        library->allocate(&block, (size_t)(stored * width + 2 * lead),
                                                          ACL_MEM_MALLOC_HUGE_FIRST),
                                        OSM_ERR_NO_MEMORY))
        return NULL;
    each->block = is_sent ? NULL : block;
    if (!chk_step_succeeded(v, "aclrtMemcpy",
                            library->copy(block, live, place->live.start, live, ACL_MEMCPY_HOST_TO_DEVICE),
                            OSM_ERR_DEVICE))
        return NULL;
    const int64_t offset = ((char *)tensor->data - place->storage.start) / width;
    const bool whole = chk_is_dense(tensor) && chk_count(tensor) == stored;
    each->descriptor = library->create_tensor(tensor->shape, (uint64_t)tensor->rank, dtype, tensor->strides,
                                              offset, ACL_FORMAT_ND, whole ? tensor->shape : &stored,
                                              whole ? (uint64_t)tensor->rank : 1, (char *)block + lead);
    chk_step_succeeded(v, "aclCreateTensor", each->descriptor ? 0 : -1, OSM_ERR_DEVICE);
    return each->descriptor;
}

/* NULL if the call has failed, or fails now for lack of it. */
static chk_any_fn *function_for(chk_aclnn_call *v, const char *verb, const char *kind) {
    CHK_SCOPED_TEXT char *name = chk_format("acl%s%s", verb, kind);
    if (v->status == OSM_OK && !chk_has_descriptor(v->library, kind, v->refusal))
        v->status = OSM_ERR_UNSUPPORTED;
    return v->status == OSM_OK ? chk_aclnn_symbol(v->library, name) : NULL;
}

static void add_created(chk_aclnn_call *v, const char *kind, void *created, osm_status otherwise) {
    CHK_SCOPED_TEXT char *creator = chk_format("aclCreate%s", kind);
    chk_step_succeeded(v, creator, created ? 0 : -1, otherwise);
    chk_add_value(v, &ffi_type_pointer, (chk_c_value){created});
    if (v->status == OSM_OK)
        v->destroy[v->argument_count - 1] = (aclnnStatus(*)(const void *))function_for(v, "Destroy", kind);
}

void chk_add_array(chk_aclnn_call *v, const char *kind, const void *items, size_t count) {
    void *(*create)(const void *, uint64_t) =
        (void *(*)(const void *, uint64_t))function_for(v, "Create", kind);
    if (create)
        add_created(v, kind, create(items, count), count > 0 ? OSM_ERR_DEVICE : OSM_ERR_ARGUMENT);
}

void chk_add_tensor_list(chk_aclnn_call *v, int count) {
    aclTensor *items[CHK_LENGTH(v->tensors)] = {0};
    for (int i = 0; i < count && v->status == OSM_OK; i++)
        items[i] = v->tensors[v->tensor_count - count + i].descriptor;
    chk_add_array(v, "TensorList", items, (size_t)count);
    for (int i = 0; i < count && v->status == OSM_OK; i++)
        v->tensors[v->tensor_count - count + i].is_listed = true;
}

void chk_add_scalar(chk_aclnn_call *v, void *number, osm_dtype dtype) {
    __typeof__(aclCreateScalar) *create = (__typeof__(create))function_for(v, "Create", "Scalar");
    if (create)
        add_created(v, "Scalar", create(number, osm_to_acl_dtype(dtype)), OSM_ERR_DEVICE);
}

/* All of it is poisoned, since a kernel must not count on what it finds there. */
static bool make_workspace(chk_aclnn_call *v, uint8_t poison) {
    enum {
        PIECE = 1 << 16
    };
    const uint64_t bytes = v->workspace_bytes + 2 * WORKSPACE_GUARD;
    void *block = NULL;
    if (!chk_step_succeeded(v, "aclrtMalloc",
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
        chk_step_succeeded(
            v, "aclrtMemcpy",
            v->library->copy(v->workspace + done, count, piece, count, ACL_MEMCPY_HOST_TO_DEVICE),
            OSM_ERR_DEVICE);
    }
    return v->status == OSM_OK;
}

static bool overran_workspace(chk_aclnn_call *v, uint8_t poison) {
    const char *const zones[] = {v->workspace, v->workspace + WORKSPACE_GUARD + v->workspace_bytes};
    char guard[WORKSPACE_GUARD];
    for (size_t i = 0; i < CHK_LENGTH(zones); i++)
        if (chk_step_succeeded(
                v, "aclrtMemcpy",
                v->library->copy(guard, sizeof guard, zones[i], sizeof guard, ACL_MEMCPY_DEVICE_TO_HOST),
                OSM_ERR_DEVICE) &&
            ((uint8_t)guard[0] != poison || memcmp(guard, guard + 1, sizeof guard - 1) != 0))
            return true;
    return false;
}

/* Whether a phase's code refuses the call, or reports a fault of the runtime or the device. The runtime's
 * internal errors are numbered from 500000. Those of operators, from 561000, include refusals by tiling. */
static osm_status meaning_of(int code) {
    const bool is_fault = code == ACLNN_ERR_RUNTIME_ERROR || (code >= 500000 && code < 510000);
    return is_fault ? OSM_ERR_DEVICE : OSM_ERR_ARGUMENT;
}

bool chk_run_phases(chk_aclnn_call *v, const char *name, chk_call *call) {
    const uint8_t poison =
        call->poison ^ 8; /* the workspace's changes with the outputs', and is not theirs */
    const chk_aclnn_library *library = v->library;
    CHK_SCOPED_TEXT char *first = chk_format("%sGetWorkspaceSize", name);
    aclOpExecutor *executor = NULL;
    chk_add_value(v, &ffi_type_pointer, (chk_c_value){&v->workspace_bytes});
    chk_add_value(v, &ffi_type_pointer, (chk_c_value){&executor});
    void *arguments[CHK_LENGTH(v->values)];
    for (unsigned i = 0; i < v->argument_count; i++)
        arguments[i] = &v->values[i];
    ffi_cif signature;
    ffi_sarg code = 0;
    if (!chk_step_succeeded(
            v, "ffi_prep_cif",
            (int)ffi_prep_cif(&signature, FFI_DEFAULT_ABI, v->argument_count, &ffi_type_sint32, v->types),
            OSM_ERR_UNSUPPORTED))
        return false;
    ffi_call(&signature, chk_aclnn_symbol(library, first), &code, arguments);
    if (!chk_step_succeeded(v, first, (int)code, meaning_of((int)code)) ||
        (v->workspace_bytes > 0 && !make_workspace(v, poison)))
        return false;
    launch_fn *launch = (launch_fn *)chk_aclnn_symbol(library, name);
    const double start = chk_seconds();
    const int launched = launch(v->workspace ? v->workspace + WORKSPACE_GUARD : NULL, v->workspace_bytes,
                                executor, library->stream);
    if (chk_step_succeeded(v, name, launched, meaning_of(launched))) {
        /* Queued work can refuse its data only at the wait. */
        const int waited = library->synchronize(library->stream);
        chk_step_succeeded(v, "aclrtSynchronizeStream", waited,
                           waited == ACLNN_ERR_PARAM_INVALID ? OSM_ERR_ARGUMENT : OSM_ERR_DEVICE);
    }
    call->seconds = chk_seconds() - start;
    call->overran_scratch = v->workspace && overran_workspace(v, poison);
    if (call->overran_scratch)
        chk_say(v->refusal, "memory just outside the workspace was written");
    return v->status == OSM_OK;
}

static void bring_back(chk_aclnn_call *v, const chk_sent_tensor *each) {
    const chk_aclnn_library *library = v->library;
    const size_t live = (size_t)(each->place->live.end - each->place->live.start);
    if (each->descriptor) {
        if (each->block)
            chk_step_succeeded(
                v, "aclrtMemcpy",
                library->copy(each->place->live.start, live, each->block, live, ACL_MEMCPY_DEVICE_TO_HOST),
                OSM_ERR_DEVICE);
        if (!each->is_listed)
            library->destroy_tensor(each->descriptor);
    }
    if (each->block)
        library->release(each->block);
}

osm_status chk_end_aclnn_call(chk_aclnn_call *v) {
    for (unsigned i = 0; i < v->argument_count; i++)
        if (v->destroy[i])
            v->destroy[i](v->values[i].pointer);
    for (int i = 0; i < v->tensor_count; i++)
        bring_back(v, &v->tensors[i]);
    if (v->workspace)
        v->library->release(v->workspace);
    return v->status;
}
