#include "kernels/loops/portable.h"

OSM_INLINE void widen_fp16(size_t n, const char *src, char *dst) {
    cast_all(n, src, OSM_FP16, dst, OSM_FP32);
}

OSM_INLINE void narrow_to_fp16(size_t n, const char *src, char *dst) {
    cast_all(n, src, OSM_FP32, dst, OSM_FP16);
}

void osm_install_portable_scalar(osm_kernels *table) {
    install_portable(table);
}
