/* Descriptors and executors. Link with -lnnopbase. */
#ifndef OPSMITH_ACL_META_H
#define OPSMITH_ACL_META_H

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int32_t aclnnStatus;
typedef struct aclTensor aclTensor;
typedef struct aclTensorList aclTensorList;
typedef struct aclScalar aclScalar;
typedef struct aclIntArray aclIntArray;
typedef struct aclBoolArray aclBoolArray;
typedef struct aclFloatArray aclFloatArray;
typedef struct aclScalarList aclScalarList;
typedef struct aclOpExecutor aclOpExecutor;

#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
#define ACLNN_ERR_RUNTIME_ERROR 361001

/* These copy their dims, strides and values, and give NULL on failure. Strides and the offset count elements
 * from `data`, the base of the storage. NULL strides mean dense. */
aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t *stride, int64_t offset, aclFormat format,
                           const int64_t *storageDims, uint64_t storageDimsNum, void *data);
aclScalar *aclCreateScalar(void *value, aclDataType dataType);
aclIntArray *aclCreateIntArray(const int64_t *values, uint64_t count);
aclBoolArray *aclCreateBoolArray(const bool *values, uint64_t count);
aclFloatArray *aclCreateFloatArray(const float *values, uint64_t count);

/* A list owns its entries: destroying it destroys them. */
aclScalarList *aclCreateScalarList(const aclScalar *const *scalars, uint64_t count);
aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count);

/* NULL is ignored. An executor may outlive the descriptors that it was made from. */
aclnnStatus aclDestroyTensor(const aclTensor *tensor);
aclnnStatus aclDestroyTensorList(const aclTensorList *list);
aclnnStatus aclDestroyScalar(const aclScalar *scalar);
aclnnStatus aclDestroyIntArray(const aclIntArray *array);
aclnnStatus aclDestroyBoolArray(const aclBoolArray *array);
aclnnStatus aclDestroyFloatArray(const aclFloatArray *array);
aclnnStatus aclDestroyScalarList(const aclScalarList *list);

/* The caller frees *values: with delete[] in C++, and with osmAclFreeDims in C. */
aclnnStatus aclGetViewShape(const aclTensor *tensor, int64_t **values, uint64_t *count);
aclnnStatus aclGetViewStrides(const aclTensor *tensor, int64_t **values, uint64_t *count);
aclnnStatus aclGetStorageShape(const aclTensor *tensor, int64_t **values, uint64_t *count);

aclnnStatus aclGetViewOffset(const aclTensor *tensor, int64_t *offset);
aclnnStatus aclGetFormat(const aclTensor *tensor, aclFormat *format);
aclnnStatus aclGetDataType(const aclTensor *tensor, aclDataType *dataType);
aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **data);
aclnnStatus aclGetTensorListSize(const aclTensorList *list, uint64_t *count);
aclnnStatus aclGetIntArraySize(const aclIntArray *array, uint64_t *count);

/* A launch frees its executor, unless that was made repeatable. */
aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor *executor);
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor *executor);

/* Gives a tensor another storage base. `index` counts the operator's tensors, with outputs and lists'
 * entries. With a NULL executor, only the descriptor changes. */
aclnnStatus aclSetTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *data);
aclnnStatus AclSetTensorAddr(aclOpExecutor *executor, size_t index, aclTensor *tensor, void *data);

/* Opsmith's own additions, which no real toolkit has. */
#define OPSMITH_ACL 1

/* delete[], for C. */
void osmAclFreeDims(int64_t *values);

/* For a plug-in operator whose output length depends on the data: sets the first of the view's dims. */
aclnnStatus osmAclSetLength(aclTensor *tensor, int64_t length);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
