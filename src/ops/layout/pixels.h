/* What pixel_shuffle and pixel_unshuffle share: each is the other with source and destination swapped. */
#ifndef OSM_OPS_PIXELS_H
#define OSM_OPS_PIXELS_H

#include "ops/call/op.h"

osm_status osm_check_pixel_arguments(const osm_call *call, const char *factor_name);

/* `deep` is (..., C * factor^2, H, W), and `wide` is (..., C, H * factor, W * factor). */
osm_status osm_move_pixels(const osm_call *call, const osm_tensor *deep, const osm_tensor *wide, bool widens);

#endif
