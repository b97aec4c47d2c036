#include "kernels/neon/vector.h"
#include "kernels/shuffles.h"

typedef uint8x16_t vector;
typedef uint8x16_t lanes;
enum {
    VECTOR_BYTES = 16
};

#include "kernels/loops/row.h"
#include "kernels/loops/transpose.h"

OSM_INLINE vector splat(const char *src, int64_t width) {
    switch (width) {
    case 1: return vdupq_n_u8((uint8_t)*src);
    case 2: return vreinterpretq_u8_u16(vdupq_n_u16((uint16_t)osm_load_bits(src, 2)));
    case 4: return vreinterpretq_u8_u32(vdupq_n_u32((uint32_t)osm_load_bits(src, 4)));
    case 8: return vreinterpretq_u8_u64(vdupq_n_u64(osm_load_bits(src, 8)));
    default: return load128(src);
    }
}

OSM_INLINE lanes zip(lanes a, lanes b, int64_t width, bool high) {
    const uint16x8_t a16 = vreinterpretq_u16_u8(a), b16 = vreinterpretq_u16_u8(b);
    const uint32x4_t a32 = vreinterpretq_u32_u8(a), b32 = vreinterpretq_u32_u8(b);
    const uint64x2_t a64 = vreinterpretq_u64_u8(a), b64 = vreinterpretq_u64_u8(b);
    switch (width) {
    case 1: return high ? vzip2q_u8(a, b) : vzip1q_u8(a, b);
    case 2: return vreinterpretq_u8_u16(high ? vzip2q_u16(a16, b16) : vzip1q_u16(a16, b16));
    case 4: return vreinterpretq_u8_u32(high ? vzip2q_u32(a32, b32) : vzip1q_u32(a32, b32));
    default: return vreinterpretq_u8_u64(high ? vzip2q_u64(a64, b64) : vzip1q_u64(a64, b64));
    }
}

OSM_INLINE lanes interleave3(const lanes *in, int out, int64_t width) {
    lanes result = vdupq_n_u8(0);
    for (int i = 0; i < 3; i++)
        result =
            vqtbx1q_u8(result, in[i], load128(osm_shuffles.interleave3[osm_width_slot((int)width)][out][i]));
    return result;
}

static void transpose(const osm_box *box, int width) {
    with_constant_width(box, width, transpose_box);
}

void osm_install_copy_neon(osm_kernels *table) {
    table->copy[OSM_COPY_ROWS] = table->copy[OSM_COPY_STREAM] = copy_rows;
    table->copy[OSM_COPY_SPLAT] = splat_rows;
    table->copy[OSM_COPY_TRANSPOSE] = transpose;
}
