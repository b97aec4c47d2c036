#include "core/error.h"
#include "engine/backend.h"
#include "engine/cpu.h"

static const osm_engines cpu_engines = {
    .map = osm_cpu_map,
    .reduce = osm_cpu_reduce,
    .copy = osm_cpu_copy,
    .index = osm_cpu_index,
    .rank = osm_cpu_rank,
    .group = osm_cpu_group,
    .search = osm_cpu_search,
    .build_selection = osm_cpu_build_selection,
    .compress = osm_cpu_compress,
    .release = osm_cpu_release,
    .truncate = osm_cpu_truncate,
    .list_coordinates = osm_cpu_list_coordinates,
    .expand = osm_cpu_expand,
    .compress_rows = osm_cpu_compress_rows,
    .expand_rows = osm_cpu_expand_rows,
    .select_into = osm_cpu_select_into,
    .store_count = osm_cpu_store_count,
};

osm_status osm_engines_for(const char *name, osm_device device, const osm_engines **engines) {
    switch (device.type) {
    case OSM_DEVICE_CPU: *engines = &cpu_engines; return OSM_OK;
    case OSM_DEVICE_CUDA: return osm_cuda_engines(name, device.index, engines);
    case OSM_DEVICE_SUBSET:
    case OSM_DEVICE_NONE: break;
    }
    return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has device type %d; expected an osm_device_type", name,
                    (int)device.type);
}
