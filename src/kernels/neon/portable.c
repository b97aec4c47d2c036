#include "kernels/neon/vector.h"

#include "kernels/loops/portable.h"

OSM_INLINE void widen_fp16(size_t n, const char *src, char *dst) {
    for (; n >= 4; n -= 4, src += 8, dst += 16)
        store128(dst, vreinterpretq_u8_f32(load_as_fp32x4(src, OSM_FP16)));
    cast_all(n, src, OSM_FP16, dst, OSM_FP32);
}

OSM_INLINE void narrow_to_fp16(size_t n, const char *src, char *dst) {
    for (; n >= 4; n -= 4, src += 16, dst += 8)
        store64(dst, vreinterpret_u8_f16(vcvt_f16_f32(load_as_fp32x4(src, OSM_FP32))));
    cast_all(n, src, OSM_FP32, dst, OSM_FP16);
}

void osm_install_portable_neon(osm_kernels *table) {
    install_portable(table);
}
