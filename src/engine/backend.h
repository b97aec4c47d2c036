/* How the library loads another device's engines. This is private, so both sides must be of one version. The
 * back end calls nothing in the library by name, since that may be linked statically. */
#ifndef OSM_ENGINE_BACKEND_H
#define OSM_ENGINE_BACKEND_H

#include "engine/engine.h"

typedef struct osm_host {
    __attribute__((format(printf, 1, 2))) void (*set_error)(const char *format, ...);
    void *(*stream_of)(const osm_context *context);
} osm_host;

typedef struct osm_backend {
    const char *version; /* stays first */
    size_t engines_size;
    const osm_engines *engines;
    /* Comes before each call. Says why the device cannot be used, if it cannot. */
    osm_status (*enter)(const osm_host *host, int32_t device);
} osm_backend;

osm_status osm_cuda_engines(const char *name, int32_t device, const osm_engines **engines);

#endif
