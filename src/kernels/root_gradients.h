/* The gradients of sqrt and rsqrt for one element, from g, that of the result r. */
#ifndef OSM_KERNELS_ROOT_GRADIENTS_H
#define OSM_KERNELS_ROOT_GRADIENTS_H

#include <math.h>

#include "core/common.h"

typedef struct osm_pair {
    double re, im;
} osm_pair;

OSM_INLINE osm_pair osm_times(osm_pair a, osm_pair b) {
    return (osm_pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* g / (2 conj(r)), scaled so that nothing overflows on the way. */
OSM_INLINE osm_pair osm_over_twice_conjugate(osm_pair g, osm_pair r) {
    const double larger = fabs(r.re) > fabs(r.im) ? fabs(r.re) : fabs(r.im);
    if (larger == 0 || isinf(larger))
        return (osm_pair){g.re / (2 * larger), g.im / (2 * larger)};
    const osm_pair unit = {r.re / larger, r.im / larger}, product = osm_times(g, unit);
    const double divisor = 2 * (unit.re * unit.re + unit.im * unit.im);
    return (osm_pair){product.re / divisor / larger, product.im / divisor / larger};
}

OSM_INLINE double osm_real_root_gradient(bool is_sqrt, double g, double r) {
    return is_sqrt ? g / (2 * r) : -0.5 * g * r * r * r;
}

OSM_INLINE osm_pair osm_complex_root_gradient(bool is_sqrt, osm_pair g, osm_pair r) {
    const osm_pair conjugate = {r.re, -r.im}, half = {-0.5 * g.re, -0.5 * g.im};
    return is_sqrt ? osm_over_twice_conjugate(g, r)
                   : osm_times(osm_times(osm_times(half, conjugate), conjugate), conjugate);
}

#endif
