/* The per-thread error message. */
#ifndef OSM_CORE_ERROR_H
#define OSM_CORE_ERROR_H

#include "opsmith/base.h"

__attribute__((cold, format(printf, 1, 2))) void osm_set_error(const char *format, ...);

/* Puts "subject: " before the message. */
__attribute__((cold)) void osm_prefix_error(const char *subject);

/* Sets the message and yields `status`. A macro, so that static analysis sees which status it is. */
#define OSM_FAIL(status, ...) (osm_set_error(__VA_ARGS__), (status))

#define OSM_TRY(expression)                                                                                  \
    do {                                                                                                     \
        const osm_status tried_ = (expression);                                                              \
        if (tried_ != OSM_OK)                                                                                \
            return tried_;                                                                                   \
    } while (0)

#endif
