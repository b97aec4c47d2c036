/* fp16 with no help from the CPU. */
#ifndef OSM_KERNELS_SCALAR_HALVES_H
#define OSM_KERNELS_SCALAR_HALVES_H

#include "kernels/loops/halves.h"

OSM_INLINE void widen_fp16(size_t n, const char *src, char *dst) {
    cast_all(n, src, OSM_FP16, dst, OSM_FP32);
}

OSM_INLINE void narrow_to_fp16(size_t n, const char *src, char *dst) {
    cast_all(n, src, OSM_FP32, dst, OSM_FP16);
}

#endif
