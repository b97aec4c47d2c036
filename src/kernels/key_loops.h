/* The loops of extreme_loops.h for one width. It defines KEY, the signed integer of that width, and OF_WIDTH,
 * which gives a function a name of its own. Compilers choose narrow lanes only for narrow types. */

OSM_INLINE KEY OF_WIDTH(key_at)(const char *terms, size_t i, osm_keying keying, bool finds) {
    const KEY bits = (KEY)osm_load_bits(terms + i * sizeof(KEY), sizeof(KEY)),
              magnitude = sizeof(KEY) == 1 ? 0 : (KEY)keying.magnitude,
              turned = (KEY)((bits < 0 ? -1 : 0) & magnitude);
    const KEY key = (KEY)(((KEY)(bits ^ turned) + (finds ? turned & 1 : 0)) ^ (KEY)keying.flip);
    return (KEY)(bits & magnitude) > (KEY)keying.infinity ? magnitude : key;
}

/* Only the stretch that has the greatest key is searched for it. */
OSM_INLINE void OF_WIDTH(along)(size_t runs, size_t n, const char *terms, int64_t first, osm_totals totals,
                                osm_keying keying, bool finds) {
    const size_t stretch = finds ? INT8_MAX + 1 : n;
    const KEY least = (KEY)(INT64_MIN >> (64 - 8 * sizeof(KEY)));
    for (size_t run = 0; run < runs; run++, terms += n * sizeof(KEY)) {
        KEY best = least, place = INT8_MAX;
        size_t start = 0;
        for (size_t done = 0; done < n; done += stretch) {
            KEY greatest = least;
            for (size_t i = done; i < (n - done < stretch ? n : done + stretch); i++) {
                const KEY key = OF_WIDTH(key_at)(terms, i, keying, finds);
                greatest = key > greatest ? key : greatest;
            }
            start = greatest > best ? done : start;
            best = greatest > best ? greatest : best;
        }
        const int searched = finds ? (int)(n - start < stretch ? n - start : stretch) : 0;
        for (int i = 0; i < searched; i++) {
            const KEY misses = OF_WIDTH(key_at)(terms + start * sizeof(KEY), (size_t)i, keying, finds) == best
                                   ? 0
                                   : INT8_MAX;
            const KEY found = (KEY)(misses | (KEY)i);
            place = found < place ? found : place;
        }
        totals.values[run] = (uint64_t)best;
        totals.extras[run] = (uint64_t)first + start + (uint64_t)place;
    }
}

OSM_INLINE void OF_WIDTH(across)(size_t n, const char *const *row, int64_t first, osm_totals totals,
                                 osm_keying keying, bool finds) {
    OSM_INDEPENDENT
    for (size_t i = 0; i < n; i++) {
        KEY best = OF_WIDTH(key_at)(row[0], i, keying, finds), place = 0;
        for (int r = 1; r < OSM_FOLD_ROWS; r++) {
            const KEY key = OF_WIDTH(key_at)(row[r], i, keying, finds);
            place = key > best ? (KEY)r : place;
            best = key > best ? key : best;
        }
        take_if_better(totals, i, best, (uint64_t)(first + place), finds);
    }
}

static void OF_WIDTH(extremes_along)(size_t runs, size_t n, const char *terms, int64_t first,
                                     osm_totals totals, osm_keying keying, bool finds) {
    if (finds)
        OF_WIDTH(along)(runs, n, terms, first, totals, keying, true);
    else
        OF_WIDTH(along)(runs, n, terms, first, totals, keying, false);
}

static void OF_WIDTH(extremes_across)(int rows, size_t n, const char *const *terms, int64_t first,
                                      osm_totals totals, osm_keying keying, bool finds) {
    /* A row that is taken again changes nothing. */
    const char *const four[OSM_FOLD_ROWS] = {terms[0], terms[1 % rows], terms[2 % rows], terms[3 % rows]};
    if (finds)
        OF_WIDTH(across)(n, four, first, totals, keying, true);
    else
        OF_WIDTH(across)(n, four, first, totals, keying, false);
}

#undef KEY
#undef OF_WIDTH
