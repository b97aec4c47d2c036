/* The whole ACL runtime. Link with -lascendcl. */
#ifndef OPSMITH_ACL_H
#define OPSMITH_ACL_H

#include "acl/acl_base.h"
#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* configPath may be NULL or empty. Otherwise the file must be readable, and its settings are ignored. */
aclError aclInit(const char *configPath);
aclError aclFinalize(void);

aclError aclrtGetVersion(int32_t *major, int32_t *minor, int32_t *patch);

/* Explains this thread's latest failure, and stays valid until its next one. Never NULL. */
const char *aclGetRecentErrMsg(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
