/* Calls that torch_npu looks up. Their enums' names are not public, so no client's header has them. */
#ifndef OSM_ACL_OPTIONS_H
#define OSM_ACL_OPTIONS_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

aclError aclrtSetSysParamOpt(int option, int64_t value);
aclError aclrtCtxSetSysParamOpt(int option, int64_t value);
aclError aclrtGetSysParamOpt(int option, int64_t *value);
aclError aclSetCompileopt(int option, const char *value);
size_t aclGetCompileoptSize(int option);
aclError aclGetCompileopt(int option, char *value, size_t size);
aclError aclrtSetOpExecuteTimeOut(uint32_t seconds);
aclError aclrtSetOpWaitTimeout(uint32_t seconds);
aclError aclrtSetDeviceSatMode(int mode);

/* The host's processors, for both kinds of core, and its second-level cache. */
aclError aclGetDeviceCapability(uint32_t device, int kind, int64_t *value);

/* The toolkit whose choice of entry points the bridge follows. `version` is the first member of a struct. */
aclError aclsysGetCANNVersion(int package, char *version);

/* Whether collectives are deterministic, which torch_npu says at its start. There are none to heed it. */
int HcclSetConfig(int option, int value);

/* There is no log. */
void aclAppLog(int level, const char *function, const char *file, uint32_t line, const char *format, ...);

/* Refuses. It is torch_npu's first call in capturing a graph. */
aclError aclrtSetStreamAttribute(aclrtStream stream, int attribute, const void *value);

/* These refuse, and name the operator. */
aclError aclopCompileAndExecute(const char *name, ...);
aclError aclopCompileAndExecuteV2(const char *name, ...);

#pragma GCC visibility pop

#endif
