/* From a case's arguments to those of an aclnn entry point's first phase. */
#ifndef CHK_ACLNN_ARGUMENTS_H
#define CHK_ACLNN_ARGUMENTS_H

#include "aclnn/signature.h"
#include "check/target/aclnn_call.h"

typedef struct chk_aclnn_operand {
    int position; /* of its argument */
    const osm_tensor *tensor;
    const chk_place *place;
} chk_aclnn_operand;

typedef struct chk_aclnn_source {
    const chk_case *c;
    uint64_t seed;
    const osm_acl_signature
        *entry; /* if it is NULL, each C type follows from what the file calls the argument */
    chk_aclnn_operand operands[CHK_MAX_ENTRIES + OSM_MAX_OPERANDS]; /* one for each tensor that is passed */
    int operand_count;
} chk_aclnn_source;

/* Adds the argument at that position as the call's next. The entry must have a parameter left for it. */
void chk_add_argument(chk_aclnn_call *v, const chk_aclnn_source *source, int position);

#endif
