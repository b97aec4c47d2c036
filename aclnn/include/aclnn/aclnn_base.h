/* What every operator's header needs. Each operator has two phases: aclnnXGetWorkspaceSize validates and
 * makes an executor, and aclnnX launches it. */
#ifndef OPSMITH_ACLNN_BASE_H
#define OPSMITH_ACLNN_BASE_H

#include "aclnn/acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

aclnnStatus aclnnInit(const char *configPath);
aclnnStatus aclnnFinalize(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
