/* One call of a library with the aclnn interface. Each tensor travels to the device and back with the memory
 * around it, so the judge sees stray writes and changed inputs as it does on the host.
 *
 * Arguments are added in order. After a failure, which `status` keeps, nothing more is done. */
#ifndef CHK_ACLNN_CALL_H
#define CHK_ACLNN_CALL_H

#include <ffi.h>

#include "check/reference/bind.h"
#include "check/target/aclnn_library.h"

enum {
    CHK_MOST_ACLNN_ARGUMENTS = 128
};

typedef struct chk_sent_tensor {
    const chk_place *place;
    char *block; /* on the device; NULL if it lies in an earlier tensor's */
    aclTensor *descriptor;
    bool is_listed; /* if so, the list destroys it */
} chk_sent_tensor;

typedef union chk_c_value {
    void *pointer;
    int64_t integer;
    int32_t enumerator;
    double real;
    float single;
    bool truth;
} chk_c_value;

/* Zero all but the first two to start. */
typedef struct chk_aclnn_call {
    const chk_aclnn_library *library;
    chk_text *refusal;
    osm_status status;
    chk_sent_tensor tensors[CHK_MAX_ENTRIES + OSM_MAX_OPERANDS];
    int tensor_count;
    chk_c_value values[CHK_MOST_ACLNN_ARGUMENTS + 2];
    ffi_type *types[CHK_MOST_ACLNN_ARGUMENTS + 2];
    aclnnStatus (*destroy[CHK_MOST_ACLNN_ARGUMENTS + 2])(const void *); /* for an argument that was created */
    unsigned argument_count;
    char *workspace; /* with a guard zone on each side */
    uint64_t workspace_bytes;
} chk_aclnn_call;

/* Whether the library has it, or aclCreate and aclDestroy for a kind such as "Scalar". */
bool chk_has_symbol(const chk_aclnn_library *library, const char *symbol, chk_text *reason);
bool chk_has_descriptor(const chk_aclnn_library *library, const char *kind, chk_text *reason);

/* Whether it has both phases of the entry point, and the runtime. */
bool chk_has_entry_point(const chk_aclnn_library *library, const char *name, chk_text *reason);

/* Fails the call with `otherwise`, unless `code` is 0. */
bool chk_step_succeeded(chk_aclnn_call *v, const char *call, int code, osm_status otherwise);

void chk_add_value(chk_aclnn_call *v, ffi_type *type, chk_c_value value);

/* Copies it to the device, and describes it. That makes no argument yet. */
aclTensor *chk_send_tensor(chk_aclnn_call *v, const osm_tensor *tensor, aclDataType dtype,
                           const chk_place *place);

/* Of the last `count` tensors that were sent. */
void chk_add_tensor_list(chk_aclnn_call *v, int count);
void chk_add_scalar(chk_aclnn_call *v, void *number, osm_dtype dtype);

/* `kind` is "IntArray", "FloatArray" or "BoolArray". */
void chk_add_array(chk_aclnn_call *v, const char *kind, const void *items, size_t count);

/* Runs both phases, and sets the call's seconds and overran_scratch. */
bool chk_run_phases(chk_aclnn_call *v, const char *name, chk_call *call);

/* Copies the tensors back, and frees everything. */
osm_status chk_end_aclnn_call(chk_aclnn_call *v);

#endif
