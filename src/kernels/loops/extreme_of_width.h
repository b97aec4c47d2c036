/* The loops of extreme.h for one width. For each_width.h. */

// NOLINTBEGIN(bugprone-narrowing-conversions): a choice between two narrow keys is an int, but always fits

OSM_INLINE KEY OF_WIDTH(greater)(KEY a, KEY b) {
    return a > b ? a : b;
}

/* The best float's bits are the greatest as a signed integer, or else the greatest or least as an unsigned
 * one. Where each of those is one instruction, finding all three is quicker than keying every term. */
OSM_INLINE KEY OF_WIDTH(best_key)(size_t n, const char *terms, osm_keying keying, bool finds) {
    KEY greatest = OF_WIDTH(bits_at)(terms, 0), best = OF_WIDTH(key_of)(greatest, keying, finds);
    if (keying.magnitude == 0 || sizeof(KEY) == 1) {
        KEY other = (KEY)(OF_WIDTH(bits_at)(terms, n / 2) ^
                          (KEY)keying.flip); /* two halves in step, since each maximum waits for the last */
        for (size_t i = 0; i < n / 2; i++) {
            best = OF_WIDTH(greater)(best, (KEY)(OF_WIDTH(bits_at)(terms, i) ^ (KEY)keying.flip));
            other =
                OF_WIDTH(greater)(other, (KEY)(OF_WIDTH(bits_at)(terms, n - n / 2 + i) ^ (KEY)keying.flip));
        }
        return OF_WIDTH(greater)(best, other);
    }
    if ((sizeof(KEY) == 8 && !HAS_WIDE_MAXIMUM) || n < 16) {
        for (size_t i = 0; i < n; i++)
            best = OF_WIDTH(greater)(best, OF_WIDTH(key_of)(OF_WIDTH(bits_at)(terms, i), keying, finds));
        return best;
    }
    UNSIGNED highest = (UNSIGNED)greatest, lowest = highest;
    OSM_UNROLLED
    for (size_t i = 0; i < n; i++) {
        const KEY bits = OF_WIDTH(bits_at)(terms, i);
        greatest = OF_WIDTH(greater)(greatest, bits);
        highest = (UNSIGNED)bits > highest ? (UNSIGNED)bits : highest;
        lowest = (UNSIGNED)bits < lowest ? (UNSIGNED)bits : lowest;
    }
    const KEY candidates[] = {greatest, (KEY)highest, (KEY)lowest};
    for (size_t i = 0; i < OSM_LENGTH(candidates); i++)
        best = OF_WIDTH(greater)(best, OF_WIDTH(key_of)(candidates[i], keying, finds));
    return best;
}

/* Where the key of a fold that finds first is. Only NaN and zero have several spellings. */
OSM_INLINE size_t OF_WIDTH(place_of)(size_t n, const char *terms, KEY key, osm_keying keying) {
    enum {
        STEP = 256 / sizeof(KEY)
    };
    const KEY ascending = (KEY)(key ^ (KEY)keying.flip);
    const bool is_float = keying.magnitude != 0,
               matches_by_bits = !is_float || (ascending != 0 && key != (KEY)keying.magnitude);
    const KEY below = (KEY)((UNSIGNED)ascending - 1); /* which wraps for NaN, whose bits are not used */
    const KEY bits = (KEY)(is_float && ascending < 0 ? below ^ keying.magnitude : ascending);
    size_t place = 0;
    for (; matches_by_bits && place + STEP < n; place += STEP) {
        KEY found = 0;
        OSM_AS_VECTORS
        for (size_t i = 0; i < STEP; i++)
            found = (KEY)(found | (OF_WIDTH(bits_at)(terms, place + i) == bits ? -1 : 0));
        if (found)
            break;
    }
    while (place + 1 < n &&
           (matches_by_bits ? OF_WIDTH(bits_at)(terms, place) != bits
                            : OF_WIDTH(key_of)(OF_WIDTH(bits_at)(terms, place), keying, true) != key))
        place++;
    return place;
}

static void OF_WIDTH(extremes_along)(size_t runs, size_t n, const char *terms, int64_t first,
                                     osm_totals totals, osm_keying keying, bool finds) {
    for (size_t run = 0; run < runs; run++, terms += n * sizeof(KEY)) {
        const KEY best =
            finds ? OF_WIDTH(best_key)(n, terms, keying, true) : OF_WIDTH(best_key)(n, terms, keying, false);
        if (finds && best >= (int64_t)totals.values[run])
            totals.extras[run] = (uint64_t)first + OF_WIDTH(place_of)(n, terms, best, keying);
        totals.values[run] = (uint64_t)best;
    }
}

OSM_INLINE void OF_WIDTH(across)(size_t n, const char *const *row, int64_t first, osm_totals totals,
                                 osm_keying keying, bool finds) {
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        KEY best = OF_WIDTH(key_of)(OF_WIDTH(bits_at)(row[0], i), keying, finds), place = 0;
        for (int r = 1; r < OSM_FOLD_ROWS; r++) {
            const KEY key = OF_WIDTH(key_of)(OF_WIDTH(bits_at)(row[r], i), keying, finds);
            place = key > best ? (KEY)r : place;
            best = OF_WIDTH(greater)(best, key);
        }
        take_if(best > (int64_t)totals.values[i], totals, i, best, (uint64_t)(first + place), finds);
    }
}

static void OF_WIDTH(extremes_across)(int rows, size_t n, const char *const *terms, int64_t first,
                                      osm_totals totals, osm_keying keying, bool finds) {
    const char *all[OSM_FOLD_ROWS]; /* a row that is taken again changes nothing */
    for (int r = 0; r < OSM_FOLD_ROWS; r++)
        all[r] = terms[r < rows ? r : 0];
    if (finds)
        OF_WIDTH(across)(n, all, first, totals, keying, true);
    else
        OF_WIDTH(across)(n, all, first, totals, keying, false);
}

// NOLINTEND(bugprone-narrowing-conversions)
