#include "ops/layout/pixels.h"

osm_status osm_check_pixel_arguments(const osm_call *call, const char *factor_name) {
    const int64_t factor = call->attributes[0].as.i;
    if (call->inputs[0]->rank < 3)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "self has shape %s; expected rank 3 or more",
                        OSM_SHAPE_TEXT(call->inputs[0]));
    if (factor <= 0 || factor > INT32_MAX)
        return OSM_FAIL(OSM_ERR_ARGUMENT, "%s is %" PRId64 "; expected a positive number below 2^31",
                        factor_name, factor);
    return OSM_OK;
}

osm_status osm_move_pixels(const osm_call *call, const osm_tensor *deep, const osm_tensor *wide,
                           bool widens) {
    const int64_t factor = call->attributes[0].as.i;
    const int channels = deep->rank - 3;
    osm_view by_channel, by_pixel;
    osm_view_of(&by_channel, deep);
    osm_view_of(&by_pixel, wide);
    if (by_pixel.count == 0)
        return OSM_OK;
    osm_view_split_axis(&by_pixel, channels + 2, factor);
    osm_view_split_axis(&by_pixel, channels + 1, factor); /* C, H, down, W, across */
    osm_view_split_axis(&by_channel, channels, factor);
    osm_view_split_axis(&by_channel, channels, factor); /* C, down, across, H, W */
    osm_view_swap_axes(&by_channel, channels + 2, channels + 3);
    osm_view_swap_axes(&by_channel, channels + 1, channels + 2);
    osm_view_swap_axes(&by_channel, channels + 3, channels + 4);
    return call->engines->copy(call->context, widens ? &by_channel : &by_pixel,
                               widens ? &by_pixel : &by_channel);
}
