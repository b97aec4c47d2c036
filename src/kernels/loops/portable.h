/* Kernels that need no intrinsics: each ISA compiles the same loops, and the compiler vectorises them. The
 * including file defines what loops/halves.h asks for, and calls install_portable. */
#ifndef OSM_KERNELS_PORTABLE_LOOPS_H
#define OSM_KERNELS_PORTABLE_LOOPS_H

#include "kernels/loops/apply.h"
#include "kernels/loops/convert.h"
#include "kernels/loops/fold.h"
#include "kernels/loops/listed.h"

static size_t count_bits(size_t n, const uint64_t *bits) {
    size_t count = n % 64 != 0 ? (size_t)__builtin_popcountll(bits[n / 64] << (64 - n % 64)) : 0;
    for (size_t word = 0; word < n / 64; word++)
        count += (size_t)__builtin_popcountll(bits[word]);
    return count;
}

static void install_portable(osm_kernels *table) {
    table->convert = convert;
    table->apply = apply;
    table->apply_broadcast = apply_broadcast;
    install_folds(table);
    table->take_rows = take_rows;
    table->put_rows = put_rows;
    table->count_bits = count_bits;
}

#endif
