/* How a call of libascendcl, or of a library above it, says why it failed. */
#ifndef OSM_ACL_MESSAGES_H
#define OSM_ACL_MESSAGES_H

#include "acl/acl.h"

#pragma GCC visibility push(default)

/* Sets the recent message to "<call>: ...". */
__attribute__((format(printf, 2, 3))) void osm_acl_explain(const char *call, const char *format, ...);

/* Explains a failure of `call`, and yields its code. */
#define OSM_ACL_FAIL(code, call, ...) (osm_acl_explain(call, __VA_ARGS__), (code))

#define OSM_ACL_TRY(expression)                                                                              \
    do {                                                                                                     \
        const aclError tried_ = (expression);                                                                \
        if (tried_ != ACL_SUCCESS)                                                                           \
            return tried_;                                                                                   \
    } while (0)

static inline aclError osm_acl_require(const char *call, const char *name, const void *pointer) {
    return pointer ? ACL_SUCCESS : OSM_ACL_FAIL(ACL_ERROR_INVALID_PARAM, call, "%s is NULL", name);
}

#pragma GCC visibility pop

#endif
