#include "core/error.h"
#include "engine/cpu.h"

static const osm_engines cpu_engines = {
    .map = osm_cpu_map,
    .copy = osm_cpu_copy,
    .scan = osm_cpu_scan,
    .emit = osm_cpu_emit,
    .release = osm_cpu_release,
    .store_count = osm_cpu_store_count,
};

osm_status osm_engines_for(const char *name, osm_device device, const osm_engines **engines) {
    switch (device.type) {
    case OSM_DEVICE_CPU: *engines = &cpu_engines; return OSM_OK;
    case OSM_DEVICE_CUDA:
        return OSM_FAIL(OSM_ERR_UNSUPPORTED, "%s is on a CUDA device, and this build has no CUDA back end",
                        name);
    }
    return OSM_FAIL(OSM_ERR_ARGUMENT, "%s has device type %d; expected an osm_device_type", name,
                    (int)device.type);
}
