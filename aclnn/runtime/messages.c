#include "runtime/messages.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char recent[1024];

void osm_acl_explain(const char *call, const char *format, ...) {
    const size_t used = (size_t)snprintf(recent, sizeof recent, "%.100s: ", call);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(recent + used, sizeof recent - used, format, arguments);
    va_end(arguments);
}

const char *aclGetRecentErrMsg(void) {
    return recent;
}
