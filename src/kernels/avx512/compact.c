#include "kernels/avx512/compact_steps.h"

void osm_install_compact_avx512(osm_kernels *table) {
    /* Narrow lanes need VBMI2. Without it, AVX2's byte shuffles stay. */
    const osm_kernels below = *table;
    install_compact(table);
    table->compress[OSM_X8] = below.compress[OSM_X8];
    table->compress[OSM_X16] = below.compress[OSM_X16];
    table->expand[OSM_X8] = below.expand[OSM_X8];
    table->expand[OSM_X16] = below.expand[OSM_X16];
}
