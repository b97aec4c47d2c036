#include "core/error.h"
#include "engine/backend.h"
#include "engine/cpu.h"

static const osm_engines cpu_engines = {
    .map = osm_cpu_map,
    .blend = osm_cpu_blend,
    .derive = osm_cpu_derive,
    .copy = osm_cpu_copy,
    .check_indices = osm_cpu_check_indices,
    .take = osm_cpu_take,
    .scan = osm_cpu_scan,
    .emit = osm_cpu_emit,
    .release = osm_cpu_release,
    .truncate = osm_cpu_truncate,
    .emit_coordinates = osm_cpu_emit_coordinates,
    .expand = osm_cpu_expand,
    .emit_rows = osm_cpu_emit_rows,
    .expand_rows = osm_cpu_expand_rows,
    .select_into = osm_cpu_select_into,
    .store_count = osm_cpu_store_count,
    .sum = osm_cpu_sum,
    .add_rows = osm_cpu_add_rows,
};

osm_status osm_engines_for(const char *name, osm_device device, const osm_engines **engines) {
    switch (device.type) {
    case OSM_DEVICE_NONE:
    case OSM_DEVICE_CPU: *engines = &cpu_engines; return OSM_OK;
    case OSM_DEVICE_CUDA: return osm_cuda_engines(name, device.index, engines);
    }
    return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has device type %d; expected an osm_device_type", name,
                    (int)device.type);
}
