#ifndef OPSMITH_ACLNN_MASKED_SCATTER_H
#define OPSMITH_ACLNN_MASKED_SCATTER_H

#include "aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* mask broadcasts to self. The launch fails if source is too short. */
aclnnStatus aclnnInplaceMaskedScatterGetWorkspaceSize(aclTensor *self, const aclTensor *mask,
                                                      const aclTensor *source, uint64_t *workspaceSize,
                                                      aclOpExecutor **executor);
aclnnStatus aclnnInplaceMaskedScatter(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor,
                                      aclrtStream stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
