/* The loops of pack.h that read elements, and so need their width. For each_width.h. */

OSM_INLINE UNSIGNED OF_WIDTH(order_key)(const char *elements, size_t i, order_keying keying, bool is_float) {
    const KEY bits = OF_WIDTH(bits_at)(elements, i);
    UNSIGNED key = (UNSIGNED)(is_float ? OF_WIDTH(key_of)(bits, keying.floats, true) : bits);
    if (sizeof(KEY) == 1)
        key = key < (UNSIGNED)keying.most ? key : (UNSIGNED)keying.most;
    return (UNSIGNED)(key ^ (UNSIGNED)keying.flip);
}

OSM_INLINE osm_key_range OF_WIDTH(range_of)(size_t n, const char *elements, order_keying keying,
                                            bool is_float) {
    UNSIGNED low = (UNSIGNED)-1, high = 0;
    for (size_t i = 0; i < n; i++) {
        const UNSIGNED key = OF_WIDTH(order_key)(elements, i, keying, is_float);
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    return (osm_key_range){low, high};
}

static osm_key_range OF_WIDTH(measure)(size_t n, const char *elements, order_keying keying) {
    return sizeof(KEY) > 1 && keying.floats.magnitude != 0 ? OF_WIDTH(range_of)(n, elements, keying, true)
                                                           : OF_WIDTH(range_of)(n, elements, keying, false);
}

OSM_INLINE void OF_WIDTH(pack_as)(size_t n, const char *elements, osm_packing packing, uint64_t first,
                                  char *words, bool is_float, size_t width) {
    const order_keying keying = order_keying_for(&packing);
    const uint64_t mask = ((uint64_t)1 << packing.index_bits) - 1;
    uint32_t narrow_index = (uint32_t)first;
    for (size_t i = 0; i < n; i++) {
        const UNSIGNED above =
            (UNSIGNED)(OF_WIDTH(order_key)(elements, i, keying, is_float) - (UNSIGNED)packing.least);
        const uint32_t narrow = sizeof(KEY) == 8 ? (uint32_t)((uint64_t)above >> packing.dropped)
                                                 : (uint32_t)above >> packing.dropped;
        if (width == 4)
            osm_store_bits(words + 4 * i, narrow << packing.index_bits | (narrow_index++ & (uint32_t)mask),
                           4);
        else
            osm_store_bits(words + 8 * i,
                           (uint64_t)above >> packing.dropped << packing.index_bits | ((first + i) & mask),
                           8);
    }
}

/* Bare keys are what most passes want, and take half the steps. */
OSM_INLINE void OF_WIDTH(key_all)(size_t n, const char *elements, order_keying keying, char *words,
                                  bool is_float) {
    const size_t width = sizeof(KEY) == 8 ? 8 : 4;
    for (size_t i = 0; i < n; i++)
        osm_store_bits(words + width * i, OF_WIDTH(order_key)(elements, i, keying, is_float), width);
}

OSM_INLINE void OF_WIDTH(pack_kind)(size_t n, const char *elements, const osm_packing *packing,
                                    uint64_t first, char *words, bool is_float) {
    if ((packing->least | (uint64_t)(packing->dropped | packing->index_bits)) == 0 &&
        (packing->width == 8) == (sizeof(KEY) == 8))
        OF_WIDTH(key_all)(n, elements, order_keying_for(packing), words, is_float);
    else if (packing->width == 4)
        OF_WIDTH(pack_as)(n, elements, *packing, first, words, is_float, 4);
    else
        OF_WIDTH(pack_as)(n, elements, *packing, first, words, is_float, 8);
}

static void OF_WIDTH(pack)(size_t n, const char *restrict elements, const osm_packing *packing,
                           uint64_t first, char *restrict words) {
    if (sizeof(KEY) > 1 && osm_dtype_in(packing->dtype, OSM_SET_FLOAT))
        OF_WIDTH(pack_kind)(n, elements, packing, first, words, true);
    else
        OF_WIDTH(pack_kind)(n, elements, packing, first, words, false);
}

OSM_INLINE void OF_WIDTH(unkey_as)(size_t n, const char *words, osm_packing packing, char *elements,
                                   size_t width) {
    const order_keying keying = order_keying_for(&packing);
    for (size_t i = 0; i < n; i++) {
        const UNSIGNED above = (UNSIGNED)(osm_load_bits(words + width * i, width) >> packing.index_bits);
        const KEY key = (KEY)((UNSIGNED)(above + (UNSIGNED)packing.least) ^ (UNSIGNED)keying.flip);
        const UNSIGNED turned = key < 0 ? (UNSIGNED)keying.floats.magnitude : 0;
        osm_store_bits(elements + sizeof(KEY) * i, (UNSIGNED)((UNSIGNED)key - (turned & 1)) ^ turned,
                       sizeof(KEY));
    }
}

static void OF_WIDTH(unkey)(size_t n, const char *restrict words, const osm_packing *packing,
                            char *restrict elements) {
    if (packing->width == 4)
        OF_WIDTH(unkey_as)(n, words, *packing, elements, 4);
    else
        OF_WIDTH(unkey_as)(n, words, *packing, elements, 8);
}
