#include "meta/descriptors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "meta/dims.h"

enum {
    MAX_LIST = 1 << 20
};

aclnnStatus aclnnInit(const char *configPath) {
    (void)configPath;
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnFinalize(void) {
    return ACLNN_SUCCESS;
}

static bool is_list(const char *call, const char *name, const void *values, uint64_t count) {
    if (count > MAX_LIST)
        return OSM_ACL_FAIL(false, call, "%s has %" PRIu64 " entries; the limit is %d", name, count,
                            MAX_LIST);
    return values || count == 0 ||
           OSM_ACL_FAIL(false, call, "%s is NULL, and should have %" PRIu64 " entries", name, count);
}

static void copy_list(int64_t *to, const int64_t *from, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        to[i] = from[i];
}

static void set_dense(int64_t *strides, const int64_t *dims, uint64_t rank) {
    uint64_t dense = 1; /* a shape that makes it wrap is refused when it is used */
    for (uint64_t axis = rank; axis-- > 0; dense *= dims[axis] > 0 ? (uint64_t)dims[axis] : 1)
        strides[axis] = (int64_t)dense;
}

void osm_acl_set_lengths(aclTensor *tensor, const int64_t *lengths) {
    copy_list(tensor->lengths, lengths, tensor->rank);
    copy_list(tensor->steps, tensor->strides, tensor->rank);
    for (uint64_t axis = 1; axis < tensor->rank; axis++)
        if (lengths[axis] != tensor->dims[axis])
            set_dense(tensor->steps, lengths, tensor->rank);
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t *stride, int64_t offset, aclFormat format,
                           const int64_t *storageDims, uint64_t storageDimsNum, void *data) {
    if (!is_list(__func__, "viewDims", viewDims, viewDimsNum) ||
        !is_list(__func__, "storageDims", storageDims, storageDimsNum))
        return NULL;
    aclTensor *tensor = osm_acl_create(__func__, OSM_ACL_TENSOR,
                                       sizeof *tensor + (4 * viewDimsNum + storageDimsNum) * sizeof(int64_t));
    if (!tensor)
        return NULL;
    *tensor = (aclTensor){1,
                          dataType,
                          format,
                          offset,
                          data,
                          .rank = viewDimsNum,
                          .storage_rank = storageDimsNum,
                          .strides = tensor->dims + viewDimsNum,
                          .storage_dims = tensor->dims + 4 * viewDimsNum,
                          .lengths = tensor->dims + 2 * viewDimsNum,
                          .steps = tensor->dims + 3 * viewDimsNum};
    copy_list(tensor->dims, viewDims, viewDimsNum);
    copy_list(tensor->storage_dims, storageDims, storageDimsNum);
    if (stride)
        copy_list(tensor->strides, stride, viewDimsNum);
    else
        set_dense(tensor->strides, viewDims, viewDimsNum);
    osm_acl_set_lengths(tensor, viewDims);
    return tensor;
}

aclScalar *aclCreateScalar(void *value, aclDataType dataType) {
    if (osm_aclnn_require(__func__, "value", value) != ACLNN_SUCCESS)
        return NULL;
    if (aclDataTypeSize(dataType) == 0)
        return OSM_ACL_FAIL(NULL, __func__, "dataType is %d, which no scalar can have", (int)dataType);
    aclScalar *scalar = osm_acl_create(__func__, OSM_ACL_SCALAR, sizeof *scalar);
    if (scalar) {
        scalar->dtype = dataType;
        memcpy(scalar->bytes, value, aclDataTypeSize(dataType));
    }
    return scalar;
}

aclIntArray *aclCreateIntArray(const int64_t *values, uint64_t count) {
    if (!is_list(__func__, "values", values, count))
        return NULL;
    aclIntArray *array = osm_acl_create(__func__, OSM_ACL_INT_ARRAY, sizeof *array + count * sizeof(int64_t));
    if (array) {
        array->count = count;
        copy_list(array->values, values, count);
    }
    return array;
}

aclBoolArray *aclCreateBoolArray(const bool *values, uint64_t count) {
    if (!is_list(__func__, "values", values, count))
        return NULL;
    aclIntArray *array =
        osm_acl_create(__func__, OSM_ACL_BOOL_ARRAY, sizeof *array + count * sizeof(int64_t));
    for (; array && array->count < count; array->count++)
        array->values[array->count] = values[array->count];
    return (aclBoolArray *)array;
}

aclFloatArray *aclCreateFloatArray(const float *values, uint64_t count) {
    if (!is_list(__func__, "values", values, count))
        return NULL;
    aclFloatArray *array =
        osm_acl_create(__func__, OSM_ACL_FLOAT_ARRAY, sizeof *array + count * sizeof(float));
    for (; array && array->count < count; array->count++)
        array->values[array->count] = values[array->count];
    return array;
}

aclScalarList *aclCreateScalarList(const aclScalar *const *scalars, uint64_t count) {
    if (!is_list(__func__, "scalars", scalars, count))
        return NULL;
    for (uint64_t i = 0; i < count; i++)
        if (!osm_acl_is_live(__func__, "an entry of scalars", OSM_ACL_SCALAR, scalars[i]))
            return NULL;
    aclScalarList *list =
        osm_acl_create(__func__, OSM_ACL_SCALAR_LIST, sizeof *list + count * sizeof *list->entries);
    for (; list && list->count < count; list->count++)
        list->entries[list->count].copy = *(list->entries[list->count].owned = scalars[list->count]);
    return list;
}

aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count) {
    if (!is_list(__func__, "tensors", tensors, count))
        return NULL;
    for (uint64_t i = 0; i < count; i++)
        if (!osm_acl_is_live(__func__, "an entry of tensors", OSM_ACL_TENSOR, tensors[i]))
            return NULL;
    aclTensorList *list =
        osm_acl_create(__func__, OSM_ACL_TENSOR_LIST, sizeof *list + count * sizeof(aclTensor *));
    for (; list && list->count < count; list->count++)
        list->tensors[list->count] = osm_acl_retain(tensors[list->count]);
    return list;
}

aclTensor *osm_acl_retain(const aclTensor *tensor) {
    aclTensor *shared = (aclTensor *)tensor;
    shared->references++;
    return shared;
}

void osm_acl_release(aclTensor *tensor) {
    if (--tensor->references == 0)
        free(tensor);
}

static aclnnStatus destroy(const char *call, const char *name, osm_acl_kind kind, const void *object) {
    if (!object)
        return ACLNN_SUCCESS;
    if (!osm_acl_unregister(call, name, kind, object))
        return ACLNN_ERR_PARAM_INVALID;
    if (kind == OSM_ACL_TENSOR)
        osm_acl_release((aclTensor *)object);
    else
        free((void *)object);
    return ACLNN_SUCCESS;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor) {
    return destroy(__func__, "tensor", OSM_ACL_TENSOR, tensor);
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar) {
    return destroy(__func__, "scalar", OSM_ACL_SCALAR, scalar);
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array) {
    return destroy(__func__, "array", OSM_ACL_INT_ARRAY, array);
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray *array) {
    return destroy(__func__, "array", OSM_ACL_BOOL_ARRAY, array);
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray *array) {
    return destroy(__func__, "array", OSM_ACL_FLOAT_ARRAY, array);
}

aclnnStatus aclDestroyScalarList(const aclScalarList *list) {
    if (!list)
        return ACLNN_SUCCESS;
    if (!osm_acl_unregister(__func__, "list", OSM_ACL_SCALAR_LIST, list))
        return ACLNN_ERR_PARAM_INVALID;
    aclnnStatus status = ACLNN_SUCCESS;
    for (uint64_t i = 0; i < list->count; i++)
        if (destroy(__func__, "a scalar that the list owns", OSM_ACL_SCALAR, list->entries[i].owned) !=
            ACLNN_SUCCESS)
            status = ACLNN_ERR_PARAM_INVALID;
    free((void *)list);
    return status;
}

aclnnStatus aclDestroyTensorList(const aclTensorList *list) {
    if (!list)
        return ACLNN_SUCCESS;
    if (!osm_acl_unregister(__func__, "list", OSM_ACL_TENSOR_LIST, list))
        return ACLNN_ERR_PARAM_INVALID;
    aclnnStatus status = ACLNN_SUCCESS;
    for (uint64_t i = 0; i < list->count; i++) {
        if (osm_acl_unregister(__func__, "a tensor that the list owns", OSM_ACL_TENSOR, list->tensors[i]))
            list->tensors[i]->references--;
        else
            status = ACLNN_ERR_PARAM_INVALID;
        osm_acl_release(list->tensors[i]);
    }
    free((void *)list);
    return status;
}

static aclnnStatus check_query(const char *call, const aclTensor *tensor, const void *answer) {
    OSM_ACL_TRY(osm_aclnn_require_live(call, "tensor", OSM_ACL_TENSOR, tensor));
    return osm_aclnn_require(call, "the pointer to the answer", answer);
}

static aclnnStatus give_list(const char *call, const int64_t *list, uint64_t length, int64_t **values,
                             uint64_t *count) {
    OSM_ACL_TRY(osm_aclnn_require(call, "count", count));
    *values = osm_acl_new_dims(length);
    if (!*values)
        return OSM_ACL_FAIL(ACLNN_ERR_RUNTIME_ERROR, call, "no memory");
    copy_list(*values, list, length);
    *count = length;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetViewShape(const aclTensor *tensor, int64_t **values, uint64_t *count) {
    OSM_ACL_TRY(check_query(__func__, tensor, values));
    return give_list(__func__, tensor->lengths, tensor->rank, values, count);
}

aclnnStatus aclGetViewStrides(const aclTensor *tensor, int64_t **values, uint64_t *count) {
    OSM_ACL_TRY(check_query(__func__, tensor, values));
    return give_list(__func__, tensor->steps, tensor->rank, values, count);
}

aclnnStatus aclGetStorageShape(const aclTensor *tensor, int64_t **values, uint64_t *count) {
    OSM_ACL_TRY(check_query(__func__, tensor, values));
    return give_list(__func__, tensor->storage_dims, tensor->storage_rank, values, count);
}

aclnnStatus aclGetViewOffset(const aclTensor *tensor, int64_t *offset) {
    OSM_ACL_TRY(check_query(__func__, tensor, offset));
    *offset = tensor->offset;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetFormat(const aclTensor *tensor, aclFormat *format) {
    OSM_ACL_TRY(check_query(__func__, tensor, format));
    *format = tensor->format;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetDataType(const aclTensor *tensor, aclDataType *dataType) {
    OSM_ACL_TRY(check_query(__func__, tensor, dataType));
    *dataType = tensor->dtype;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **data) {
    OSM_ACL_TRY(check_query(__func__, tensor, data));
    *data = tensor->data;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetIntArraySize(const aclIntArray *array, uint64_t *count) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "array", OSM_ACL_INT_ARRAY, array));
    OSM_ACL_TRY(osm_aclnn_require(__func__, "count", count));
    *count = array->count;
    return ACLNN_SUCCESS;
}

aclnnStatus aclGetTensorListSize(const aclTensorList *list, uint64_t *count) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "list", OSM_ACL_TENSOR_LIST, list));
    OSM_ACL_TRY(osm_aclnn_require(__func__, "count", count));
    *count = list->count;
    return ACLNN_SUCCESS;
}

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray *shape, aclDataType dtype, uint64_t *bytes) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "shape", OSM_ACL_INT_ARRAY, shape));
    OSM_ACL_TRY(osm_aclnn_require(__func__, "bytes", bytes));
    int64_t total = (int64_t)aclDataTypeSize(dtype);
    if (total == 0)
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, __func__, "dtype is %d, which has no size in bytes",
                            (int)dtype);
    for (uint64_t i = 0; i < shape->count; i++)
        if (shape->values[i] < 0 || __builtin_mul_overflow(total, shape->values[i], &total))
            return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, __func__,
                                "shape has a negative size, or is too large");
    *bytes = (uint64_t)total;
    return ACLNN_SUCCESS;
}

aclnnStatus osmAclSetLength(aclTensor *tensor, int64_t length) {
    OSM_ACL_TRY(osm_aclnn_require_live(__func__, "tensor", OSM_ACL_TENSOR, tensor));
    if (tensor->rank == 0 || length < 0 || length > tensor->dims[0])
        return OSM_ACL_FAIL(ACLNN_ERR_PARAM_INVALID, __func__,
                            "length is %" PRId64 "; expected 0 to the tensor's first dim", length);
    tensor->lengths[0] = length;
    return ACLNN_SUCCESS;
}
