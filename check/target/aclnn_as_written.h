/* An aclnn call from an outside case. The C type of each argument follows from what the file calls it. */
#ifndef CHK_ACLNN_AS_WRITTEN_H
#define CHK_ACLNN_AS_WRITTEN_H

#include "check/target/target.h"

/* The target's state is a chk_aclnn_library. */
osm_status chk_call_aclnn_as_written(const chk_target *target, chk_binding *binding, chk_text *refusal);

#endif
