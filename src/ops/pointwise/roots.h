/* What sqrt and rsqrt share. */
#ifndef OSM_OPS_ROOTS_H
#define OSM_OPS_ROOTS_H

#include "ops/call/gradient.h"

osm_status osm_infer_root(osm_call *call);
osm_status osm_run_root(osm_call *call, osm_function function);
osm_status osm_root_gradient(const osm_gradient *gradient, osm_function function);

#endif
