/* An aclnn library that refuses every call, with a message that says what it was given. At the end it prints
 * how many descriptors were not destroyed. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"

/* Every descriptor is its own description. */
typedef struct text {
    char words[400];
} text;

static text message;
static int descriptors;

static void *new_text(const char *format, double number) {
    text *made = malloc(sizeof *made);
    snprintf(made->words, sizeof made->words, format, number);
    descriptors++;
    return made;
}

static int destroy(const void *descriptor) {
    free((void *)descriptor);
    descriptors--;
    return 0;
}

static const char *words_of(const void *descriptor) {
    return descriptor ? ((const text *)descriptor)->words : "NULL";
}

aclTensor *aclCreateTensor(const int64_t *dims, uint64_t rank, aclDataType dtype, const int64_t *strides,
                           int64_t offset, aclFormat format, const int64_t *storage_dims,
                           uint64_t storage_rank, void *data) {
    return new_text("tensor of %g", rank > 0 ? (double)dims[0] : 1);
}

aclScalar *aclCreateScalar(void *value, aclDataType dtype) {
    if (dtype == ACL_FLOAT)
        return new_text("single %g", *(float *)value);
    if (dtype == ACL_BOOL)
        return new_text("truth %g", *(bool *)value);
    return dtype == ACL_DOUBLE ? new_text("real %g", *(double *)value)
                               : new_text("integer %g", (double)*(int64_t *)value);
}

aclIntArray *aclCreateIntArray(const int64_t *values, uint64_t count) {
    return count > 0 ? new_text("integers to %g", (double)values[count - 1]) : new_text("%g integers", 0);
}
aclFloatArray *aclCreateFloatArray(const float *values, uint64_t count) {
    return new_text("singles to %g", values[count - 1]);
}
aclBoolArray *aclCreateBoolArray(const bool *values, uint64_t count) {
    return new_text("truths to %g", values[count - 1]);
}

aclTensorList *aclCreateTensorList(const aclTensor *const *tensors, uint64_t count) {
    text *list = new_text("%g tensors", (double)count);
    for (uint64_t i = 0; i < count; i++) {
        const size_t length = strlen(list->words);
        snprintf(list->words + length, sizeof list->words - length, ", %s", words_of(tensors[i]));
        destroy(tensors[i]);
    }
    return (aclTensorList *)list;
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor) {
    return destroy(tensor);
}
aclnnStatus aclDestroyScalar(const aclScalar *scalar) {
    return destroy(scalar);
}
aclnnStatus aclDestroyTensorList(const aclTensorList *list) {
    return destroy(list);
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array) {
    return destroy(array);
}
aclnnStatus aclDestroyFloatArray(const aclFloatArray *array) {
    return destroy(array);
}
aclnnStatus aclDestroyBoolArray(const aclBoolArray *array) {
    return destroy(array);
}

/* Opsmith has no such operators. */
aclnnStatus aclnnPlainGetWorkspaceSize(const aclTensor *self, int64_t integer, float single, double real,
                                       bool truth, const char *string, aclDataType dtype,
                                       const aclTensor *out) {
    return snprintf(message.words, sizeof message.words, "%.40s; %lld; %.9g; %.17g; %d; %.40s; %d; %.40s",
                    words_of(self), (long long)integer, single, real, truth, string ? string : "NULL", dtype,
                    words_of(out));
}

aclnnStatus aclnnDescribedGetWorkspaceSize(const aclTensor *self, const void *described,
                                           const aclTensor *out) {
    return snprintf(message.words, sizeof message.words, "%.40s; %.120s; %.40s", words_of(self),
                    words_of(described), words_of(out));
}

aclnnStatus aclnnClampGetWorkspaceSize(const aclTensor *self, const aclScalar *min, const aclScalar *max,
                                       const aclTensor *out) {
    return snprintf(message.words, sizeof message.words, "%.40s; %.40s; %.40s; %.40s", words_of(self),
                    words_of(min), words_of(max), words_of(out));
}

aclnnStatus aclnnCatGetWorkspaceSize(const void *tensors, int64_t dim, const aclTensor *out) {
    return snprintf(message.words, sizeof message.words, "%.120s; %d; %.40s", words_of(tensors), (int)dim,
                    words_of(out));
}

aclnnStatus aclnnArgMaxGetWorkspaceSize(const aclTensor *self, int64_t dim, bool keepdim,
                                        const aclTensor *out) {
    return snprintf(message.words, sizeof message.words, "%.40s; %d; %d; %.40s", words_of(self), (int)dim,
                    keepdim, words_of(out));
}

aclnnStatus aclnnPlain(void) {
    return 0;
}
aclnnStatus aclnnDescribed(void) {
    return 0;
}
aclnnStatus aclnnClamp(void) {
    return 0;
}
aclnnStatus aclnnCat(void) {
    return 0;
}
aclnnStatus aclnnArgMax(void) {
    return 0;
}

const char *aclGetRecentErrMsg(void) {
    return message.words;
}
aclError aclInit(const char *config) {
    return 0;
}
aclError aclFinalize(void) {
    return printf("%d descriptors left\n", descriptors) < 0;
}
aclError aclrtSetDevice(int32_t device) {
    return 0;
}
aclError aclrtCreateStream(aclrtStream *stream) {
    return 0;
}
aclError aclrtSynchronizeStream(aclrtStream stream) {
    return 0;
}
aclError aclrtMalloc(void **memory, size_t bytes, aclrtMemMallocPolicy policy) {
    *memory = malloc(bytes);
    return *memory == NULL;
}
aclError aclrtFree(void *memory) {
    free(memory);
    return 0;
}
aclError aclrtMemcpy(void *dst, size_t room, const void *src, size_t bytes, aclrtMemcpyKind kind) {
    memcpy(dst, src, bytes);
    return 0;
}
