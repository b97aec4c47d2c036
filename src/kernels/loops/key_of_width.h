/* An element's signed key, as osm_keying describes it. For each_width.h. */

// NOLINTBEGIN(bugprone-narrowing-conversions): a choice between two narrow keys is an int, but always fits

OSM_INLINE KEY OF_WIDTH(bits_at)(const char *terms, size_t i) {
    return (KEY)osm_load_bits(terms + i * sizeof(KEY), sizeof(KEY));
}

/* With `joins_zeros`, -0 has the key of 0. */
OSM_INLINE KEY OF_WIDTH(key_of)(KEY bits, osm_keying keying, bool joins_zeros) {
    const KEY magnitude = sizeof(KEY) == 1 ? 0 : (KEY)keying.magnitude,
              turned = (KEY)((bits < 0 ? -1 : 0) & magnitude);
    const KEY key = (KEY)(((KEY)(bits ^ turned) + (joins_zeros ? turned & 1 : 0)) ^ (KEY)keying.flip);
    return (KEY)(bits & magnitude) > (KEY)keying.infinity ? magnitude : key;
}

// NOLINTEND(bugprone-narrowing-conversions)
