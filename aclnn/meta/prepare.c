/* Phase 1, for every entry point: copies the arguments into an executor, and takes the steps without data. */
#include <inttypes.h>
#include <string.h>

#include "dtypes.h"
#include "meta/executor.h"

enum {
    /* No operator needs a workspace. Asking for one shows up a client that would not pass it. */
    STRICT_WORKSPACE_BYTES = 512,
    SPAN_BITS = 55,
    SCALAR_WORDS = sizeof(aclScalar) / sizeof(int64_t)
};

#define REFUSE(call, ...) OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, call, __VA_ARGS__)

static aclnnStatus read_dtype(const char *call, const char *name, aclDataType number, osm_dtype *dtype) {
    *dtype = osm_from_acl_dtype(number);
    return *dtype != OSM_NO_DTYPE
               ? ACLNN_SUCCESS
               : REFUSE(call, "%s has the aclDataType %d, which it cannot have here", name, (int)number);
}

static bool is_strided_format(aclFormat format) {
    switch (format) {
    case ACL_FORMAT_UNDEFINED:
    case ACL_FORMAT_ND:
    case ACL_FORMAT_NC:
    case ACL_FORMAT_NCL:
    case ACL_FORMAT_NCHW:
    case ACL_FORMAT_NHWC:
    case ACL_FORMAT_HWCN:
    case ACL_FORMAT_NCDHW:
    case ACL_FORMAT_NDHWC: return true;
    default: return false;
    }
}

/* Sets the slot's span. Afterwards no product of a size and a stride, or of sizes, can overflow. */
static aclnnStatus measure(const char *call, const osm_acl_operand *operand, osm_acl_slot *slot) {
    const osm_tensor *layout = &operand->layout;
    const char *name = slot->parameter->name;
    if (slot->offset >> SPAN_BITS != 0)
        return REFUSE(call, "%s has the offset %" PRId64 "; expected one within its storage", name,
                      slot->offset);
    bool is_empty = false;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (layout->shape[axis] < 0)
            return REFUSE(call, "%s has the size %" PRId64 " on axis %d", name, layout->shape[axis], axis);
        is_empty |= layout->shape[axis] == 0;
    }
    int64_t low = slot->offset, high = slot->offset + 1, count = 1, reach = 0;
    for (int axis = 0; axis < layout->rank && !is_empty; axis++) {
        if (__builtin_mul_overflow(count, layout->shape[axis], &count) ||
            __builtin_mul_overflow(layout->shape[axis] - 1, layout->strides[axis], &reach) ||
            (reach < 0 ? ~reach : reach) >> SPAN_BITS != 0)
            return REFUSE(call, "%s is too large on axis %d, whose stride is %" PRId64, name, axis,
                          layout->strides[axis]);
        *(reach < 0 ? &low : &high) += reach;
    }
    const int64_t width = (int64_t)aclDataTypeSize(slot->descriptor->dtype);
    slot->low = is_empty ? 0 : operand->is_int4 ? low >> 1 : low * width;
    slot->high = is_empty ? 0 : operand->is_int4 ? (high + 1) >> 1 : high * width;
    return ACLNN_SUCCESS;
}

static aclnnStatus add_slot(const char *call, aclOpExecutor *executor, const osm_acl_parameter *parameter,
                            const aclTensor *tensor) {
    const char *name = parameter->name;
    const int max_rank = executor->entry->signature->max_rank;
    const bool is_weight = parameter->flags & OSM_ACL_WEIGHT;
    OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_TENSOR, tensor));
    if (tensor->rank > (uint64_t)max_rank)
        return REFUSE(call, "%s has rank %" PRIu64 "; expected at most %d", name, tensor->rank, max_rank);
    if (!is_strided_format(tensor->format) && !(is_weight && tensor->format == ACL_FORMAT_FRACTAL_NZ))
        return REFUSE(call, "%s has the format %d; expected one that is not blocked, such as ACL_FORMAT_ND",
                      name, (int)tensor->format);

    osm_acl_operand *operand = &executor->operands[executor->slot_count];
    osm_tensor *layout = &operand->layout;
    operand->is_int4 = is_weight && tensor->dtype == ACL_INT4;
    operand->has_channels_last = tensor->format == ACL_FORMAT_NHWC || tensor->format == ACL_FORMAT_NDHWC ||
                                 tensor->format == ACL_FORMAT_HWCN;
    operand->first_half = (int)(tensor->offset & 1);
    OSM_ACL_TRY(read_dtype(call, name, operand->is_int4 ? ACL_INT8 : tensor->dtype, &layout->dtype));
    layout->rank = (int32_t)tensor->rank;
    const bool gets_length = parameter->flags & OSM_ACL_GETS_LENGTH;
    const int64_t *strides = gets_length ? tensor->strides : tensor->steps;
    memcpy(layout->shape, gets_length ? tensor->dims : tensor->lengths, tensor->rank * sizeof(int64_t));
    /* Clients leave anything in a stride that is never stepped along. */
    for (int axis = 0; axis < layout->rank; axis++)
        layout->strides[axis] = layout->shape[axis] == 1 ? 0 : strides[axis];

    osm_acl_slot *slot = &executor->slots[executor->slot_count++];
    *slot = (osm_acl_slot){parameter,
                           osm_acl_retain(tensor),
                           tensor->offset,
                           .has_own_address = tensor->data != NULL,
                           .own_address = tensor->data,
                           .moves_seen = tensor->moves};
    return measure(call, operand, slot);
}

/* How much room the executor needs for copies. */
typedef struct room {
    size_t slots, words;
} room;

static size_t words_of_string(const char *string) {
    return strlen(string) / sizeof(int64_t) + 1;
}

static aclnnStatus make_room(const char *call, const osm_acl_parameter *parameter, osm_acl_given given,
                             room *needed) {
    const char *name = parameter->name;
    const bool is_pointer = osm_acl_is_pointer(parameter->type);
    if (parameter->flags & OSM_ACL_UNSUPPORTED && (is_pointer ? given.pointer != NULL : given.integer != 0))
        return REFUSE(call, "%s is not supported here; expected %s", name, is_pointer ? "NULL" : "0");
    if (!is_pointer || (!given.pointer && parameter->flags & OSM_ACL_OPTIONAL))
        return ACLNN_SUCCESS;
    OSM_ACL_TRY(osm_aclnn_require(call, name, given.pointer));
    switch (parameter->type) {
    case OSM_ACL_TAKES_LIST:
        OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_TENSOR_LIST, given.pointer));
        needed->slots += ((const aclTensorList *)given.pointer)->count;
        break;
    case OSM_ACL_TAKES_SCALAR_LIST:
        OSM_ACL_TRY(osm_aclnn_require_live(call, name, OSM_ACL_SCALAR_LIST, given.pointer));
        needed->words += ((const aclScalarList *)given.pointer)->count * SCALAR_WORDS;
        break;
    case OSM_ACL_TAKES_ARRAY:
    case OSM_ACL_TAKES_BOOL_ARRAY:
        OSM_ACL_TRY(osm_aclnn_require_live(
            call, name, parameter->type == OSM_ACL_TAKES_ARRAY ? OSM_ACL_INT_ARRAY : OSM_ACL_BOOL_ARRAY,
            given.pointer));
        needed->words += ((const aclIntArray *)given.pointer)->count;
        break;
    case OSM_ACL_TAKES_STRING: needed->words += words_of_string(given.pointer); break;
    case OSM_ACL_TAKES_SCALAR: return osm_aclnn_require_live(call, name, OSM_ACL_SCALAR, given.pointer);
    default: needed->slots++;
    }
    return ACLNN_SUCCESS;
}

/* Advances `words` past what it keeps there. */
static aclnnStatus keep(const char *call, aclOpExecutor *executor, size_t index, osm_acl_given given,
                        int64_t **words) {
    const osm_acl_parameter *parameter = &executor->entry->signature->parameters[index];
    osm_acl_argument *argument = &executor->arguments[index];
    osm_value *value = &argument->value;
    const aclTensorList *list = given.pointer;
    const aclIntArray *array = given.pointer;
    const aclScalarList *scalars = given.pointer;
    argument->first = executor->slot_count;
    if (osm_acl_is_pointer(parameter->type) && !given.pointer)
        return ACLNN_SUCCESS;
    switch (parameter->type) {
    case OSM_ACL_TAKES_TENSOR: argument->count = 1; return add_slot(call, executor, parameter, given.pointer);
    case OSM_ACL_TAKES_LIST:
        for (; argument->count < list->count; argument->count++)
            OSM_ACL_TRY(add_slot(call, executor, parameter, list->tensors[argument->count]));
        break;
    case OSM_ACL_TAKES_SCALAR:
        argument->has_scalar = true;
        argument->scalar = *(const aclScalar *)given.pointer;
        return read_dtype(call, parameter->name, argument->scalar.dtype, &(osm_dtype){OSM_NO_DTYPE});
    case OSM_ACL_TAKES_SCALAR_LIST:
        *value = (osm_value){OSM_VALUE_INTS, .as.ints = {*words, scalars->count}};
        for (uint64_t i = 0; i < scalars->count; i++, *words += SCALAR_WORDS) {
            OSM_ACL_TRY(read_dtype(call, parameter->name, scalars->entries[i].copy.dtype,
                                   &(osm_dtype){OSM_NO_DTYPE}));
            memcpy(*words, &scalars->entries[i].copy, sizeof(aclScalar));
        }
        break;
    case OSM_ACL_TAKES_ARRAY:
    case OSM_ACL_TAKES_BOOL_ARRAY:
        memcpy(*words, array->values, array->count * sizeof(int64_t));
        *value = (osm_value){OSM_VALUE_INTS, .as.ints = {*words, array->count}};
        *words += array->count;
        break;
    case OSM_ACL_TAKES_STRING:
        *value = (osm_value){OSM_VALUE_STRING,
                             .as.string = memcpy(*words, given.pointer, strlen(given.pointer) + 1)};
        *words += words_of_string(given.pointer);
        break;
    case OSM_ACL_TAKES_INTEGER:
    case OSM_ACL_TAKES_BOOL: *value = (osm_value){OSM_VALUE_INT, .as.i = given.integer}; break;
    case OSM_ACL_TAKES_REAL: *value = (osm_value){OSM_VALUE_REAL, .as.real = given.real}; break;
    case OSM_ACL_TAKES_DTYPE:
        value->kind = OSM_VALUE_DTYPE;
        return read_dtype(call, parameter->name, (aclDataType)given.integer, &value->as.dtype);
    }
    return ACLNN_SUCCESS;
}

static aclnnStatus fill_in(const char *call, aclOpExecutor *executor, const osm_acl_given *given,
                           size_t slots) {
    const osm_acl_signature *signature = executor->entry->signature;
    executor->arguments = (osm_acl_argument *)(executor + 1);
    executor->slots = (osm_acl_slot *)(executor->arguments + signature->count);
    executor->operands = (osm_acl_operand *)(executor->slots + slots);
    int64_t *words = (int64_t *)(executor->operands + slots);
    for (size_t i = 0; i < signature->count; i++)
        OSM_ACL_TRY(keep(call, executor, i, given[i], &words));
    osm_acl_pass pass = {call, signature, executor->arguments, executor->operands};
    OSM_ACL_TRY(executor->entry->take(executor->entry->steps, &pass));
    for (size_t i = 0; i < executor->slot_count; i++)
        if (executor->slots[i].has_own_address) /* or else it comes through aclSetTensorAddr */
            OSM_ACL_TRY(osm_acl_locate(call, &executor->slots[i], OSM_ACL_NO_DEVICE, &(char *){NULL}));
    return ACLNN_SUCCESS;
}

aclnnStatus osm_acl_prepare(const osm_acl_entry *entry, const osm_acl_given *given, uint64_t *workspaceSize,
                            aclOpExecutor **executor) {
    const osm_acl_signature *signature = entry->signature;
    const char *call = signature->first_phase;
    OSM_ACL_TRY(osm_aclnn_require(call, "executor", executor));
    *executor = NULL;
    OSM_ACL_TRY(osm_aclnn_require(call, "workspaceSize", workspaceSize));
    room needed = {0};
    for (size_t i = 0; i < signature->count; i++)
        OSM_ACL_TRY(make_room(call, &signature->parameters[i], given[i], &needed));
    aclOpExecutor *made = osm_acl_create(call, OSM_ACL_EXECUTOR,
                                         sizeof *made + signature->count * sizeof(osm_acl_argument) +
                                             needed.slots * (sizeof(osm_acl_slot) + sizeof(osm_acl_operand)) +
                                             needed.words * sizeof(int64_t));
    if (!made)
        return ACLNN_ERR_RUNTIME_ERROR;
    made->references = 1;
    made->entry = entry;
    *workspaceSize = made->workspace_bytes = osm_acl_is_strict() ? STRICT_WORKSPACE_BYTES : 0;
    const aclnnStatus status = fill_in(call, made, given, needed.slots);
    if (status == ACLNN_SUCCESS)
        *executor = made;
    else
        aclDestroyAclOpExecutor(made);
    return status;
}
