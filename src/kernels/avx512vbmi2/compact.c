#define WITH_VBMI2
#include "kernels/avx512/compact_steps.h"

void osm_install_compact_avx512vbmi2(osm_kernels *table) {
    osm_kernels all = *table;
    install_compact(&all);
    install_store(&all);
    table->compress[OSM_X8] = all.compress[OSM_X8];
    table->compress[OSM_X16] = all.compress[OSM_X16];
    table->expand[OSM_X8] = all.expand[OSM_X8];
    table->expand[OSM_X16] = all.expand[OSM_X16];
    table->store[OSM_X8] = all.store[OSM_X8];
    table->store[OSM_X16] = all.store[OSM_X16];
}
