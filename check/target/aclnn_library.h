/* A library with the aclnn interface, loaded by its path. Only public calls are made. */
#ifndef CHK_ACLNN_LIBRARY_H
#define CHK_ACLNN_LIBRARY_H

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "check/base/util.h"

typedef void chk_any_fn(void);

typedef struct chk_aclnn_library {
    void *handle;
    const char *missing; /* the first call that every case needs and the library lacks, or NULL */
    aclrtStream stream;
    __typeof__(aclInit) *init;
    __typeof__(aclFinalize) *finalize;
    __typeof__(aclrtSetDevice) *set_device, *reset_device;
    __typeof__(aclrtCreateStream) *create_stream;
    __typeof__(aclrtSynchronizeStream) *synchronize, *destroy_stream;
    __typeof__(aclrtMalloc) *allocate;
    __typeof__(aclrtFree) *release;
    __typeof__(aclrtMemcpy) *copy;
    __typeof__(aclCreateTensor) *create_tensor;
    __typeof__(aclDestroyTensor) *destroy_tensor;
    /* These may be NULL. */
    __typeof__(aclGetViewShape) *view_shape;
    __typeof__(aclGetRecentErrMsg) *recent_message, *soc_name;
    void (*free_dims)(void *dims);
    int32_t device;
} chk_aclnn_library;

/* Loads it, and unless a call is missing, makes a stream on the device. */
bool chk_open_aclnn_library(chk_aclnn_library *library, const char *path, int32_t device, chk_text *problem);
void chk_close_aclnn_library(chk_aclnn_library *library);

/* In the library or its dependencies. NULL if there is none. */
chk_any_fn *chk_aclnn_symbol(const chk_aclnn_library *library, const char *name);

/* Whether that function is the one in Opsmith's libopapi. */
bool chk_is_opsmiths(const chk_aclnn_library *library, const char *name);

/* Whether that function comes from a libopapi that the library merely links to, and so is not under test. */
bool chk_is_borrowed(const chk_aclnn_library *library, const char *name);

/* True if `code` is 0. Otherwise says which call returned it, with the library's own message. */
bool chk_aclnn_succeeded(const chk_aclnn_library *library, const char *call, int code, chk_text *problem);

#endif
