/* What sqrt and rsqrt share. */
#ifndef OSM_OPS_POINTWISE_ROOTS_H
#define OSM_OPS_POINTWISE_ROOTS_H

#include "ops/pointwise/pointwise.h"

osm_status osm_infer_root(osm_call *call);
osm_status osm_root_gradient(const osm_gradient *gradient, osm_function function);

#endif
