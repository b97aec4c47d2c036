/* The CPU's entries in the engine table. */
#ifndef OSM_ENGINE_CPU_H
#define OSM_ENGINE_CPU_H

#include "engine/engine.h"

osm_status osm_cpu_map(const osm_context *context, osm_function function, osm_dtype result, osm_view *src,
                       osm_view *dst);
osm_status osm_cpu_copy(const osm_context *context, osm_view *src, osm_view *dst);
osm_status osm_cpu_scan(const osm_context *context, osm_view *src, osm_view *mask,
                        const osm_predicate *predicate, int output_width, osm_selection *selection);
osm_status osm_cpu_emit(const osm_context *context, const osm_selection *selection, osm_view *src,
                        osm_view *values, osm_view *positions);
void osm_cpu_release(const osm_context *context, osm_selection *selection);
osm_status osm_cpu_store_count(const osm_context *context, int64_t count, const osm_tensor *tensor);

OSM_INLINE const osm_kernels *osm_context_kernels(const osm_context *context) {
    return osm_kernels_for(osm_context_isa(context));
}

#endif
