#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_BYTES = 1024
};

static _Thread_local char message[MESSAGE_BYTES];

void osm_set_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

void osm_prefix_error(const char *subject) {
    char cause[MESSAGE_BYTES];
    memcpy(cause, message, sizeof cause);
    osm_set_error("%s: %s", subject, cause);
}

const char *osm_last_error(void) {
    return message;
}

const char *osm_status_name(osm_status status) {
    switch (status) {
    case OSM_OK: return "ok";
    case OSM_ERR_DTYPE: return "bad dtype";
    case OSM_ERR_INDEX: return "bad index";
    case OSM_ERR_ARGUMENT: return "bad argument";
    case OSM_ERR_CAPACITY: return "too little capacity";
    case OSM_ERR_NO_MEMORY: return "out of memory";
    case OSM_ERR_UNSUPPORTED: return "unsupported";
    case OSM_ERR_DEVICE: return "device fault";
    }
    return "unknown status";
}

const char *osm_version(void) {
    return OSM_VERSION;
}
