/* Holds every kernel of every ISA here to the scalar one, at each length up to 300, with each buffer against
 * a guard page at its start, at its end, and at an odd offset. It needs no test library, so that it can run
 * under an emulator. An argument names the ISA that must be the best one, or the test could pass by doing
 * nothing. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/bodies/casts.h"
#include "kernels/order.h"
#include "support.h"

enum {
    MAX_LENGTH = 300,
    LONG_LENGTH = 9001,
    BUFFER_BYTES = 1 << 18,
    FOLDED = MAX_LENGTH / 2 + 2,
    FILLER = 0x5a,
    MARGIN = 256
};
typedef enum placement {
    AT_START,
    AT_END,
    AT_ODD_OFFSET,
    PLACEMENTS
} placement;

static guarded src_pages, dst_pages, bit_pages, operand_pages[OSM_MAX_ARITY];
static guarded fenced_pages; /* between read-only ones */
static char expected[BUFFER_BYTES];
static const osm_kernels *scalar, *tested;
static struct {
    const char *isa;
    size_t n;
    placement where;
    long checks;
} now;

static void check(bool holds, const char *kernel, int variant) {
    now.checks++;
    if (!holds) {
        printf("%s %s (variant %d) is wrong at length %zu, placement %d\n", now.isa, kernel, variant, now.n,
               now.where);
        exit(1);
    }
}

static char *place(guarded pages, size_t bytes, size_t alignment) {
    return now.where == AT_START ? pages.start
           : now.where == AT_END ? pages.end - bytes
                                 : pages.start + MARGIN + alignment * (now.n % 7 * 2 + 1);
}

static char *random_source(size_t bytes, size_t alignment) {
    char *src = place(src_pages, bytes, alignment);
    random_bytes(src, bytes);
    return src;
}

/* A destination, with filler in it and around it. */
typedef struct target {
    char *data, *low, *high;
    size_t bytes;
} target;

static target new_target(size_t bytes, size_t alignment) {
    char *data = place(dst_pages, bytes, alignment);
    const target t = {data, now.where == AT_START ? data : data - MARGIN,
                      data + bytes + (now.where == AT_END ? 0 : MARGIN), bytes};
    memset(t.low, FILLER, (size_t)(t.high - t.low));
    return t;
}

static bool is_filler(const char *start, const char *end) {
    while (start < end && *start == FILLER)
        start++;
    return start == end;
}

static bool margins_kept(target t) {
    return is_filler(t.low, t.data) && is_filler(t.data + t.bytes, t.high);
}

static size_t alignment_of(osm_dtype dtype) {
    return (size_t)osm_width(osm_part_dtype(dtype));
}

/* Random bits seldom hit a zero, an infinity or the edge of a range. */
static void add_special_values(char *src, size_t n, osm_dtype dtype) {
    static const float specials[] = {0.0F, -0.0F, 1, -1, 0.5F, 2, INFINITY, -INFINITY, NAN};
    const osm_dtype part = osm_part_dtype(dtype);
    const size_t width = (size_t)osm_width(part);
    for (size_t i = 0; i < n * (size_t)osm_width(dtype) / width; i += (size_t)random_between(1, 24)) {
        const float special = specials[random_between(0, LENGTH(specials) - 1)];
        if (part == OSM_FP64)
            memcpy(src + i * width, &(double){special}, width);
        else if (osm_dtype_in(part, OSM_SET_FLOAT))
            osm_store_from_fp32(src + i * width, special, part);
        else
            osm_store_bits(src + i * width, (uint64_t)random_between(-2, 2), width);
    }
}

static void test_compare_to_bits(osm_dtype dtype) {
    const size_t n = now.n, width = (size_t)osm_width(dtype), bit_bytes = (n + 63) / 64 * 8;
    const uint64_t all_ones = width >= 8 ? UINT64_MAX : UINT64_MAX >> (64 - 8 * width);
    const osm_predicate predicates[] = {
        {true, {0, 0}, {0, -INFINITY, 0}},
        {false, {UINT64_MAX, 2}, {1, -0.5, 1}},
        {random_bits() % 2 == 0, {random_bits(), random_bits() & all_ones}, {0, 0.5, INFINITY}},
    };
    char *src = random_source(n * width, alignment_of(dtype));
    add_special_values(src, n, dtype);
    for (size_t p = 0; p < LENGTH(predicates); p++) {
        uint64_t reference[LONG_LENGTH / 64 + 1] = {0};
        const target bits = new_target(bit_bytes, 8);
        const size_t passed = scalar->compare_to_bits[dtype](n, src, &predicates[p], reference);
        check(tested->compare_to_bits[dtype](n, src, &predicates[p], (void *)bits.data) == passed &&
                  memcmp(bits.data, reference, bit_bytes) == 0 && margins_kept(bits),
              "compare_to_bits", (int)dtype);
    }
}

/* Bits that are set with a chance of percent / 100, in runs of `run`. */
static size_t random_selection(int percent, size_t run, uint64_t **bits) {
    const size_t bytes = (now.n + 63) / 64 * 8;
    size_t count = 0;
    bool set = false;
    *bits = memset(place(bit_pages, bytes, 8), 0, bytes);
    for (size_t i = 0; i < now.n; i++) {
        if (i % run == 0)
            set = random_between(0, 99) < percent;
        (*bits)[i / 64] |= (uint64_t)set << i % 64;
        count += set;
    }
    return count;
}

/* The scalar kernel shares its outer loop with the others, so both are held to the definition. */
static void test_packing(int slot, int percent, size_t run) {
    const size_t n = now.n, width = (size_t)1 << slot, alignment = width < 8 ? width : width / 2;
    const int64_t first = slot == OSM_X64 ? ((int64_t)1 << 32) - 100 : 1000;
    uint64_t *bits = NULL;
    const size_t count = random_selection(percent, run, &bits);
    const char *src = random_source(n * width, alignment);
    for (int counts = 0; counts <= (tested->positions[slot] != NULL); counts++) {
        for (size_t i = 0, kept = 0; i < n; i++)
            if ((bits[i / 64] >> i % 64 & 1) != 0)
                memcpy(expected + kept++ * width,
                       counts ? (const char *)&(int64_t){first + (int64_t)i} : src + i * width, width);
        for (size_t room = count; room <= count + 100; room += 100) {
            const target dst = new_target(room * width, alignment);
            const size_t written = counts ? tested->positions[slot](n, bits, first, dst.data, room)
                                          : tested->compress[slot](n, bits, src, dst.data, room);
            check(written == count && memcmp(dst.data, expected, count * width) == 0 && margins_kept(dst),
                  counts ? "positions" : "compress", slot * 1000 + percent);
        }
    }
}

static void test_expand(int slot, int percent, size_t run) {
    const size_t n = now.n, width = (size_t)1 << slot, alignment = width < 8 ? width : width / 2;
    uint64_t *bits = NULL;
    const size_t count = random_selection(percent, run, &bits), available = count + n % 3 * 40;
    const char *packed = random_source(available * width, alignment);
    const target dst = new_target(n * width, alignment);
    char *fallback = place(operand_pages[0], n * width, alignment);
    random_bytes(fallback, n * width);
    for (size_t i = 0, next = 0; i < n; i++)
        memcpy(expected + i * width,
               bits[i / 64] >> i % 64 & 1 ? packed + next++ * width : fallback + i * width, width);
    check(tested->expand[slot](n, bits, packed, available, fallback, dst.data) == count &&
              tested->count_bits(n, bits) == count && memcmp(dst.data, expected, n * width) == 0 &&
              margins_kept(dst),
          "expand", slot * 1000 + percent);
}

static void check_store(int slot, const uint64_t *bits, size_t count, bool is_packed, char *dst) {
    const size_t n = now.n, width = (size_t)1 << slot;
    const char *src = random_source((is_packed ? count : n) * width, width < 8 ? width : width / 2);
    for (size_t i = 0, next = 0; i < n; i++)
        memcpy(expected + i * width,
               bits[i / 64] >> i % 64 & 1 ? src + (is_packed ? next++ : i) * width : dst + i * width, width);
    check(tested->store[slot](n, bits, src, is_packed, dst) == count && memcmp(dst, expected, n * width) == 0,
          is_packed ? "packed store" : "store", slot);
}

static void test_store(int slot, int percent, size_t run, bool is_packed) {
    const size_t width = (size_t)1 << slot;
    uint64_t *bits = NULL;
    const size_t count = random_selection(percent, run, &bits);
    const target dst = new_target(now.n * width, width < 8 ? width : width / 2);
    check_store(slot, bits, count, is_packed, dst.data);
    check(margins_kept(dst), "store's margins", slot);
}

/* Some elements at one end lie on a read-only page, and their bits are clear. */
static void test_store_beside_read_only(int slot, int percent, bool is_packed) {
    const size_t n = now.n, width = (size_t)1 << slot, closed = (size_t)random_between(0, (int64_t)n);
    const size_t first = now.where == AT_START ? 0 : n - closed;
    uint64_t *bits = NULL;
    size_t count = random_selection(percent, 1, &bits);
    for (size_t i = first; i < first + closed; i++) {
        count -= bits[i / 64] >> i % 64 & 1;
        bits[i / 64] &= ~((uint64_t)1 << i % 64);
    }
    check_store(slot, bits, count, is_packed,
                now.where == AT_START ? fenced_pages.start - closed * width
                                      : fenced_pages.end - first * width);
}

static void test_compress_bits(int percent, size_t run) {
    uint64_t *bits = NULL, reference[LONG_LENGTH / 64 + 1] = {0};
    const size_t count = random_selection(percent, run, &bits);
    const uint64_t *src = (const void *)random_source((now.n + 63) / 64 * 8, 8);
    for (size_t i = 0, kept = 0; i < now.n; i++)
        if ((bits[i / 64] >> i % 64 & 1) != 0)
            reference[kept / 64] |= (src[i / 64] >> i % 64 & 1) << kept % 64, kept++;
    const target dst = new_target((count / 64 + 1) * 8, 8);
    check(tested->compress_bits(now.n, bits, src, (void *)dst.data) == count &&
              memcmp(dst.data, reference, (count + 63) / 64 * 8) == 0 && margins_kept(dst),
          "compress_bits", percent);
}

/* Here the length is that of the source, in bytes. */
static void test_copy_runs(int64_t longest) {
    static int64_t edges[2 * MAX_LENGTH];
    const int64_t n = (int64_t)now.n;
    const char *src = random_source(now.n, 1);
    size_t runs = 0, bytes = 0;
    for (int64_t end = 0; end < n && runs < MAX_LENGTH; runs++) {
        const int64_t gap = random_between(0, 9), length = random_between(0, longest);
        const int64_t begin = edges[2 * runs] = osm_min(end + gap, n);
        end = edges[2 * runs + 1] = osm_min(begin + length, n);
        memcpy(expected + bytes, src + begin, (size_t)(end - begin));
        bytes += (size_t)(end - begin);
    }
    for (size_t room = bytes; room <= bytes + 100; room += 100) {
        const target dst = new_target(room, 1);
        check(tested->copy_runs(runs, edges, src, now.n, dst.data, room) == bytes &&
                  memcmp(dst.data, expected, bytes) == 0 && margins_kept(dst),
              "copy_runs", (int)longest);
    }
}

/* Here the length is that of a row, in bytes. Indices out of range must take the last row. */
static void test_take_rows(void) {
    static const int64_t indices[] = {2, 0, -1, 1, 3}, rows[] = {2, 0, 2, 1, 2};
    const size_t bytes = now.n;
    const char *src = random_source(3 * bytes, 1);
    const target dst = new_target(LENGTH(rows) * bytes, 1);
    for (size_t i = 0; i < LENGTH(rows); i++)
        memcpy(expected + i * bytes, src + (size_t)rows[i] * bytes, bytes);
    tested->take_rows(
        &(osm_row_list){LENGTH(rows), indices, 2, src, (int64_t)bytes, dst.data, (int64_t)bytes, bytes});
    check(memcmp(dst.data, expected, dst.bytes) == 0 && margins_kept(dst), "take_rows", 0);
}

static bool is_nan(const char *element, osm_dtype dtype) {
    return dtype == OSM_FP64 ? isnan(osm_load_fp64(element)) : isnan(osm_load_as_fp32(element, dtype));
}

static bool same_results(const char *a, const char *b, size_t bytes, osm_dtype dtype) {
    const osm_dtype part = osm_part_dtype(dtype);
    const size_t width = (size_t)osm_width(part);
    for (size_t at = 0; at < bytes; at += width)
        if (memcmp(a + at, b + at, width) != 0 &&
            !(osm_dtype_in(part, OSM_SET_FLOAT) && is_nan(a + at, part) && is_nan(b + at, part)))
            return false;
    return true;
}

static void test_sqrt(osm_dtype from, bool streams) {
    const osm_dtype to = osm_resolve(OSM_FLOATING, from);
    const size_t n = now.n, bytes = n * (size_t)osm_width(to);
    char *src = random_source(n * (size_t)osm_width(from), alignment_of(from));
    add_special_values(src, n, from);
    const target dst = new_target(bytes, alignment_of(to));
    scalar->apply(n, (const char *[OSM_MAX_ARITY]){src}, expected, OSM_FUNCTION_SQRT, from);
    tested->sqrt[from](n, src, dst.data, streams);
    osm_finish_streaming();
    check(same_results(dst.data, expected, bytes, to) && margins_kept(dst), "sqrt", (int)from);
    if (osm_width(from) == osm_width(to)) {
        tested->sqrt[from](n, src, src, false);
        check(same_results(src, expected, bytes, to), "sqrt in place", (int)from);
    }
}

/* Random bits cover the whole range of values. Some values are the first operand's, so that ties occur. */
static void test_apply(osm_function function, osm_dtype dtype) {
    const osm_signature *signature = &osm_signatures[function];
    const osm_dtype to = osm_resolve(signature->gives, dtype),
                    first = osm_resolve(signature->takes[0], dtype);
    const size_t n = now.n, bytes = n * (size_t)osm_width(to);
    char *operands[OSM_MAX_ARITY] = {0};
    for (int i = 0; i < osm_arity(signature); i++) {
        const osm_dtype takes = osm_resolve(signature->takes[i], dtype);
        const size_t width = (size_t)osm_width(takes);
        operands[i] = place(operand_pages[i], n * width, alignment_of(takes));
        random_bytes(operands[i], n * width);
        add_special_values(operands[i], n, takes);
        for (size_t at = 0; i > 0 && at < n; at += (size_t)random_between(1, 8))
            osm_cast_any(operands[0] + at * (size_t)osm_width(first), first, operands[i] + at * width, takes);
    }
    const target dst = new_target(bytes, alignment_of(to));
    const int variant = (int)(function * 100 + dtype);
    scalar->apply(n, (const char *const *)operands, expected, function, dtype);
    tested->apply(n, (const char *const *)operands, dst.data, function, dtype);
    check(same_results(dst.data, expected, bytes, to) && margins_kept(dst), "apply", variant);
    if (osm_width(first) == osm_width(to)) {
        tested->apply(n, (const char *const *)operands, operands[0], function, dtype);
        check(same_results(operands[0], expected, bytes, to), "apply in place", variant);
    }
}

static void test_broadcast(osm_function function, osm_dtype dtype) {
    const size_t n = now.n, width = (size_t)osm_width(dtype);
    char *operands[OSM_MAX_ARITY] = {0};
    for (int i = 0; i < osm_arity(&osm_signatures[function]); i++) {
        const size_t count = i == 0 ? n : 1;
        operands[i] = place(operand_pages[i], count * width, width);
        random_bytes(operands[i], count * width);
        add_special_values(operands[i], count * (random_bits() % 2), dtype);
    }
    for (size_t at = 0; at < n * width; at += width)
        scalar->apply(1, (const char *[OSM_MAX_ARITY]){operands[0] + at, operands[1], operands[2]},
                      expected + at, function, dtype);
    const target dst = new_target(n * width, width);
    tested->apply_broadcast(n, (const char *const *)operands, dst.data, function, dtype);
    check(same_results(dst.data, expected, dst.bytes, dtype) && margins_kept(dst), "apply_broadcast",
          (int)(function * 100 + dtype));
}

/* A run along, the same terms as rows across, and the merger of the two. */
static void fold_every_way(const osm_kernels *kernels, osm_fold fold, osm_dtype dtype, const char *terms,
                           uint64_t *totals) {
    const size_t n = now.n, columns = n / OSM_FOLD_ROWS, row = columns * (size_t)osm_width(dtype);
    const osm_totals along = {totals, totals + FOLDED}, across = osm_totals_from(along, 2);
    for (size_t i = 0; i < FOLDED; i++)
        totals[i] = osm_empty_total(fold), totals[FOLDED + i] = 0;
    const char *const rows[] = {terms, terms + row, terms + 2 * row, terms + 3 * row};
    kernels->folds.along(fold, dtype, 1, n, terms, 7, along);
    kernels->folds.across(fold, dtype, OSM_FOLD_ROWS, columns, rows, 0, across);
    kernels->folds.across(fold, dtype, 1, columns, rows + 1, OSM_FOLD_ROWS, across);
    kernels->folds.merge(fold, dtype, columns / 2, osm_totals_from(across, (int64_t)(columns / 2)), across);
    if (fold == OSM_FOLD_MAXIMUM || fold == OSM_FOLD_MINIMUM)
        kernels->folds.unkey(fold, dtype, columns, across);
}

static void test_fold(osm_fold fold, osm_dtype dtype) {
    uint64_t reference[2 * FOLDED], totals[2 * FOLDED];
    char *terms = random_source(now.n * (size_t)osm_width(dtype), alignment_of(dtype));
    for (size_t i = 0; i < now.n && now.where != AT_START; i++) /* a NaN would hide the order of the rest */
        osm_cast_any(
            (const char *)(double[]){(double)random_between(-9999, 9999) / 77, 1.0 / (double)(i + 3)},
            OSM_COMPLEX128, terms + i * (size_t)osm_width(dtype), dtype);
    fold_every_way(scalar, fold, dtype, terms, reference);
    fold_every_way(tested, fold, dtype, terms, totals);
    const bool is_floating = fold == OSM_FOLD_SUM && osm_dtype_in(dtype, OSM_SET_INEXACT);
    check(same_results((const char *)totals, (const char *)reference, sizeof totals,
                       is_floating ? OSM_FP64 : OSM_INT64),
          "fold", (int)(fold * 100 + dtype));
}

/* There are hundreds of these, so each takes only some of the lengths: the placements share them out. */
static void test_functions_and_folds(osm_dtype dtype) {
    if (tested == scalar ? now.n % 16 != 1 : now.n > 70 && now.n % 16 > 1 && now.n <= MAX_LENGTH)
        return;
    for (osm_function function = OSM_FUNCTION_IDENTITY + 1; function < OSM_FUNCTION_SLOTS; function++)
        if (osm_dtype_in(dtype, (uint64_t)osm_signatures[function].dtypes) &&
            (now.n + function) % PLACEMENTS == now.where)
            test_apply(function, dtype);
    for (osm_function function = OSM_FUNCTION_IDENTITY; function < OSM_FUNCTION_SLOTS; function++)
        if (osm_has_broadcast_loop(osm_signatures[function].traits, dtype))
            test_broadcast(function, dtype);
    if (now.n == 0 || now.n > MAX_LENGTH)
        return;
    if (dtype != OSM_FP16)
        test_fold(OSM_FOLD_SUM, dtype);
    if (osm_dtype_in(dtype, OSM_SET_REAL & ~OSM_SET_BOOL))
        test_fold(OSM_FOLD_MAXIMUM + (osm_fold)(now.n + now.where) % 3, dtype);
}

/* Held to the rules for one element, which go by no carrier. Each length tries another target. */
static void test_convert(osm_dtype from) {
    const osm_dtype to = OSM_BOOL + (osm_dtype)(now.n + now.where * 5) % OSM_FP64;
    const size_t n = now.n, from_width = (size_t)osm_width(from), to_width = (size_t)osm_width(to);
    char *src = random_source(n * from_width, from_width);
    add_special_values(src, n, from);
    const target dst = new_target(n * to_width, to_width);
    for (size_t i = 0; i < n; i++)
        osm_cast_element(src + i * from_width, from, expected + i * to_width, to);
    tested->convert(n, src, from, dst.data, to);
    check(same_results(dst.data, from == to ? src : expected, dst.bytes, to) && margins_kept(dst), "convert",
          (int)(from * 100 + to));
}

static void test_parts(osm_dtype from, osm_dtype to) {
    const size_t n = now.n, from_width = (size_t)osm_width(from), to_width = (size_t)osm_width(to);
    const char *src = random_source(n * from_width, alignment_of(from));
    const target dst = new_target(n * to_width, alignment_of(to));
    memset(expected, 0, dst.bytes);
    for (size_t i = 0; i < n; i++)
        memcpy(expected + i * to_width, src + i * from_width, alignment_of(to));
    tested->convert(n, src, from, dst.data, to);
    check(memcmp(dst.data, expected, dst.bytes) == 0 && margins_kept(dst), "convert", (int)(from * 100 + to));
}

static size_t span_of(const osm_box *box, osm_steps steps, int64_t width) {
    return (size_t)((box->planes - 1) * steps.plane + (box->rows - 1) * steps.row +
                    (box->columns - 1) * steps.column + width);
}

/* `gap` elements are left between the rows of each side. */
static void test_copy(osm_copy_pattern pattern, int64_t width, int64_t rows, int64_t columns, int64_t gap) {
    osm_box box = {.planes = 2, .rows = rows, .columns = columns};
    box.to.column = pattern == OSM_COPY_ANY ? 2 * width : width;
    box.to.row = columns * box.to.column + gap * width;
    box.to.plane = rows * box.to.row;
    box.from = pattern == OSM_COPY_TRANSPOSE
                   ? (osm_steps){columns * (rows + gap) * width, width, (rows + gap) * width}
               : pattern == OSM_COPY_SPLAT
                   ? (osm_steps){rows * width, width, 0}
                   : (osm_steps){rows * (columns + gap) * width, (columns + gap) * width, width};
    const size_t bytes = span_of(&box, box.to, width), alignment = (size_t)(width < 8 ? width : width / 2);
    if (bytes > BUFFER_BYTES - 4 * MARGIN)
        return;
    box.src = random_source(span_of(&box, box.from, width), alignment);
    box.dst = memset(expected, FILLER, bytes);
    scalar->copy[OSM_COPY_ANY](&box, (int)width);
    const target dst = new_target(bytes, alignment);
    box.dst = dst.data;
    tested->copy[pattern](&box, (int)width);
    osm_finish_streaming();
    check(memcmp(dst.data, expected, bytes) == 0 && margins_kept(dst), "copy", (int)(pattern * 100 + width));
}

/* Two planes of three rows, of which one is a target twice and one never. The length is that of a row. */
static void test_pairs(osm_dtype dtype, bool adds, int64_t step) {
    static const int64_t sources[] = {2, 0, 1}, targets[] = {9, 7, 9}, first = 7;
    const osm_dtype to = adds ? osm_resolve(OSM_FACTOR, dtype) : dtype;
    const int64_t n = (int64_t)now.n, width = osm_width(dtype), to_width = osm_width(to);
    osm_box box = {2, 3, n, .from = {3 * n * step * width, n * step * width, step * width},
                   .to = {3 * n * to_width, n * to_width, to_width}};
    const target dst = new_target(span_of(&box, box.to, to_width), alignment_of(to));
    box.src = random_source(span_of(&box, box.from, width), alignment_of(dtype));
    box.dst = dst.data;
    random_bytes(dst.data, dst.bytes);
    memcpy(expected, dst.data, dst.bytes);
    for (int64_t i = 0; i < 6 * n; i++) {
        const int64_t plane = i / n / 3, row = i / n % 3, column = i % n;
        const char *term =
            box.src + plane * box.from.plane + sources[row] * box.from.row + column * box.from.column;
        char *place =
            expected + plane * box.to.plane + (targets[row] - first) * box.to.row + column * to_width;
        if (adds && to == OSM_FP64)
            osm_store_fp64(place, osm_load_fp64(place) + osm_load_fp64(term));
        else if (adds)
            osm_store_from_fp32(place, osm_load_as_fp32(place, OSM_FP32) + osm_load_as_fp32(term, dtype),
                                OSM_FP32);
        else
            memcpy(place, term, (size_t)width);
    }
    if (adds)
        tested->order->accumulate(&box, sources, targets, first, OSM_FOLD_SUM, dtype);
    else
        tested->put_rows(&box, sources, targets, first, (int)width);
    check(same_results(dst.data, expected, dst.bytes, adds ? to : OSM_UINT8) && margins_kept(dst),
          adds ? "accumulate" : "put_rows", (int)(step * 100 + dtype));
}

static void test_gather(int64_t width, int64_t step) {
    const int64_t n = (int64_t)now.n;
    osm_box box = {1, 2, n, .from = {0, n * step * width, step * width}, .to = {0, n * width, width}};
    if (span_of(&box, box.from, width) > BUFFER_BYTES - 4 * MARGIN)
        return;
    box.src = random_source(span_of(&box, box.from, width), 1);
    for (int64_t i = 0; i < 2 * n; i++)
        memcpy(expected + i * width, box.src + i * step * width, (size_t)width);
    const target dst = new_target((size_t)(2 * n * width), 1);
    box.dst = dst.data;
    tested->copy[OSM_COPY_ANY](&box, (int)width);
    check(memcmp(dst.data, expected, dst.bytes) == 0 && margins_kept(dst), "gather",
          (int)(step * 100 + width));
}

static void test_copies(int64_t width) {
    static const int64_t other_sizes[] = {1, 2, 3, 4, 8, 17};
    const int64_t n = (int64_t)now.n;
    for (osm_copy_pattern pattern = OSM_COPY_ANY; pattern < OSM_COPY_TRANSPOSE; pattern++)
        test_copy(pattern, width, n > MAX_LENGTH ? 1 : 3, n, n % 2);
    for (size_t i = 0; i < LENGTH(other_sizes); i++)
        test_copy(OSM_COPY_TRANSPOSE, width, n, other_sizes[i], 0);
    test_gather(width, 2 + n % 5);
    test_copy(OSM_COPY_TRANSPOSE, width, 2, n, 0);
    test_copy(OSM_COPY_TRANSPOSE, width, 4, n, 0);
    test_copy(OSM_COPY_TRANSPOSE, width, n, other_sizes[n % 6], 1);
    test_copy(OSM_COPY_TRANSPOSE, width, 16 + n % 3, n, n % 2);
}

/* The order kernels are held to plain code of their own, since the scalar ones share their loops. */
static int compare_words(const void *a, const void *b, void *width) {
    const uint64_t x = osm_load_bits(a, *(size_t *)width), y = osm_load_bits(b, *(size_t *)width);
    return (x > y) - (x < y);
}

static void sort_plainly(char *words, size_t n, size_t width) {
    qsort_r(words, n, width, compare_words, &width);
}

/* Random, with few values, in order, in reverse, or with both ends of the range. */
static void draw_words(char *words, size_t n, size_t width, int64_t kind) {
    for (size_t i = 0; i < n; i++) {
        const uint64_t drawn[] = {random_bits(), random_bits() % 5 << 20, i / 2, ~i, random_bits() % 4 - 2};
        osm_store_bits(words + i * width, drawn[kind], width);
    }
}

static void test_sort(size_t width) {
    const size_t n = now.n, rows = n <= 70 ? 3 : 1, bytes = n * width;
    const size_t first = random_bits() % 2 * (size_t)random_between(0, (int64_t)n),
                 end = random_bits() % 2 ? n : (size_t)random_between((int64_t)first, (int64_t)n);
    const target words = new_target(rows * bytes, width);
    draw_words(words.data, rows * n, width, random_between(0, 4));
    memcpy(expected, words.data, words.bytes);
    tested->order->sort(rows, n, words.data, (int)width, &(osm_wanted){first, end, random_bits() % 2 * 255});
    for (size_t at = 0; at < words.bytes; at += bytes) {
        sort_plainly(expected + at, n, width);
        check(memcmp(words.data + at + first * width, expected + at + first * width, (end - first) * width) ==
                  0,
              "sort", (int)width);
        sort_plainly(words.data + at, n, width);
    }
    check(memcmp(words.data, expected, words.bytes) == 0 && margins_kept(words), "sort's others", (int)width);
}

static void test_keys(osm_dtype dtype) {
    const size_t n = now.n, size = (size_t)osm_width(dtype), width = size == 8 ? 8 : 4;
    const osm_packing bare = {dtype, random_bits() % 2, (int)width},
                      indexed = {dtype, bare.descending, 8, 16, 16, 3};
    char *src = random_source(n * size, size);
    add_special_values(src, n, dtype);
    target words = new_target(n * width, width);
    osm_key_range range = {UINT64_MAX, 0}, plain = range;
    tested->order->pack(n, src, &bare, 0, words.data);
    tested->order->measure(n, src, &bare, &range);
    bool holds = margins_kept(words);
    for (size_t i = 0; i < n; i++) {
        const uint64_t key = osm_load_bits(words.data + i * width, width),
                       other = osm_load_bits(words.data + i / 2 * width, width);
        const double x = osm_load_as_fp64(src + i * size, dtype),
                     y = osm_load_as_fp64(src + i / 2 * size, dtype);
        if (x < y || (isnan(y) && !isnan(x)))
            holds &= bare.descending ? key > other : key < other;
        if (size < 8 && (x == y || (isnan(x) && isnan(y))))
            holds &= key == other;
        osm_widen_range(&plain, (osm_key_range){key, key});
        osm_store_bits(expected + 8 * i, ((key - 3) & UINT64_MAX >> (64 - 8 * size)) >> 16 << 16 | (i + 5),
                       8);
    }
    check(holds && range.low == plain.low && range.high == plain.high, "keys", (int)dtype);
    char *back = place(operand_pages[0], n * size, size);
    tested->order->unkey(n, words.data, &bare, back);
    for (size_t i = 0; i < n; i++) {
        const double x = osm_load_as_fp64(src + i * size, dtype),
                     y = osm_load_as_fp64(back + i * size, dtype);
        holds &= x == y || (isnan(x) && isnan(y));
    }
    check(holds, "unkey", (int)dtype);
    words = new_target(n * 8, 8);
    tested->order->pack(n, src, &indexed, 5, words.data);
    check(memcmp(words.data, expected, n * 8) == 0 && margins_kept(words), "pack", (int)dtype);
    tested->order->unpack(n, words.data, &indexed, n + 4, (int64_t *)words.data);
    for (size_t i = 0; i < n; i++)
        holds &= osm_load_bits(words.data + 8 * i, 8) == i + 5;
    check(holds && margins_kept(words), "unpack", (int)dtype);
}

/* In a tree of one node under a root, and in a set of that node. */
static void test_lookups(size_t width) {
    const size_t n = now.n, count = n % (OSM_NODE_BYTES / width);
    char *node = operand_pages[0].end - OSM_NODE_BYTES, *root = operand_pages[1].start;
    memset(node, 0xff, OSM_NODE_BYTES);
    memset(root, 0xff, OSM_NODE_BYTES);
    draw_words(node, count, width, 4);
    sort_plainly(node, count, width);
    char *keys = place(src_pages, n * width, width);
    draw_words(keys, n, width, 4);
    const bool right = random_bits() % 2;
    target found = new_target(n * 8, 8);
    tested->order->search(
        &(osm_search_tree){(int)width, 2, (int64_t)count, {node, root}, {(int64_t)count + 1, 1}}, n, keys,
        right, (int64_t *)found.data);
    for (size_t i = 0; i < n; i++) {
        uint64_t below = 0;
        for (size_t j = 0; j < count; j++)
            below += compare_words(node + j * width, keys + i * width, &width) < right;
        osm_store_bits(expected + 8 * i, below, 8);
    }
    check(memcmp(found.data, expected, n * 8) == 0 && margins_kept(found), "search", (int)width);
    memset(node + count * width, 0, OSM_NODE_BYTES - count * width);
    for (osm_set_form form = OSM_SET_LISTED; form <= OSM_SET_HASHED; form++) {
        const bool is_bitmap = form == OSM_SET_BITMAP;
        const osm_word_set set = {form, (int)width,
                                  is_bitmap                ? 2
                                  : form == OSM_SET_HASHED ? 1
                                                           : count + 1,
                                  is_bitmap ? (char *)&(uint64_t){2} : node, 1};
        found = new_target(n, 1);
        tested->order->find_members(&set, n, keys, found.data);
        for (size_t i = 0; i < n; i++) {
            expected[i] = (char)(is_bitmap && osm_load_bits(keys + i * width, width) == 1);
            for (size_t j = 0; !is_bitmap && j <= count; j++)
                expected[i] =
                    (char)(expected[i] | (compare_words(node + j * width, keys + i * width, &width) == 0));
        }
        check(memcmp(found.data, expected, n) == 0 && margins_kept(found), "find_members", (int)form);
    }
}

/* It takes, puts or adds, in a whole of 2 rows of 10, up to the first index that is outside. */
static void test_elements(size_t width, int kind) {
    const size_t n = now.n;
    int64_t *indices = (int64_t *)place(operand_pages[1], n * 8, 8),
            *bases = (int64_t *)place(operand_pages[0], n * 8, 8);
    const target dst = new_target((kind == 0 ? n : 20) * width, 1);
    char *src = random_source((kind == 0 ? 20 : n) * width, 1);
    bool are_inside = true;
    memcpy(expected, dst.data, dst.bytes);
    for (size_t i = 0; i < n; i++) {
        indices[i] = random_bits() % (2 * n) == 0 ? random_between(0, 1) * 11 - 1 : random_between(0, 9);
        bases[i] = random_between(0, 1) * 10 * (int64_t)width;
        are_inside &= (uint64_t)indices[i] <= 9;
        if (!are_inside)
            continue;
        const size_t at = (size_t)bases[i] + (size_t)indices[i] * width;
        if (kind == 2)
            osm_store_bits(expected + at,
                           osm_load_bits(expected + at, width) + osm_load_bits(src + i * width, width),
                           width);
        else
            memcpy(expected + (kind == 0 ? i * width : at), src + (kind == 0 ? at : i * width), width);
    }
    const osm_element_list list = {n,
                                   indices,
                                   bases,
                                   9,
                                   kind == 0 ? src : dst.data,
                                   kind == 0 ? dst.data : src,
                                   (int64_t)width,
                                   (int64_t)width};
    const bool finished =
        kind == 2 ? tested->order->fold_elements(&list, OSM_FOLD_SUM, osm_integer_dtype((int)width, true))
                  : tested->order->move_elements(&list, kind == 0, (int)width);
    check(finished == are_inside && memcmp(dst.data, expected, dst.bytes) == 0 && margins_kept(dst),
          "elements", 100 * kind + (int)width);
}

static void test_all_kernels(void) {
    static const int percents[] = {0, 2, 15, 50, 97, 100};
    for (osm_dtype dtype = OSM_BOOL; dtype <= OSM_COMPLEX128; dtype++) {
        if (scalar->compare_to_bits[dtype])
            test_compare_to_bits(dtype);
        if (dtype <= OSM_FP64)
            test_convert(dtype);
        if (dtype > OSM_FP64) {
            test_parts(dtype, osm_part_dtype(dtype));
            test_parts(osm_part_dtype(dtype), dtype);
        }
        for (int streams = 0; streams < 2 && tested->sqrt[dtype]; streams++)
            test_sqrt(dtype, streams);
        test_functions_and_folds(dtype);
        if (dtype <= OSM_FP64)
            test_keys(dtype);
    }
    for (size_t width = 4; width <= 8; width += 4) {
        for (int turn = 0; turn < (now.n > MAX_LENGTH ? 8 : 1); turn++)
            test_sort(width);
        test_lookups(width);
    }
    for (int kind = 0; kind < 3; kind++)
        test_elements((size_t)1 << random_between(0, kind == 2 ? 3 : 4), kind);
    for (int slot = 0; slot < OSM_WIDTH_SLOTS; slot++) {
        for (size_t i = 0; i < LENGTH(percents); i++)
            test_packing(slot, percents[i], 1);
        test_packing(slot, 50, 90);
        test_expand(slot, percents[now.n % LENGTH(percents)], 1);
        test_expand(slot, 70, 90);
        for (int is_packed = 0; is_packed <= 1; is_packed++) {
            for (size_t i = 0; i < LENGTH(percents); i++)
                if (now.n > MAX_LENGTH || i == now.n % LENGTH(percents))
                    test_store(slot, percents[i], 1, is_packed);
            test_store(slot, 70, 90, is_packed);
            test_store_beside_read_only(slot, percents[random_bits() % LENGTH(percents)], is_packed);
        }
        if (now.n > 0)
            test_copies(1 << slot);
    }
    for (size_t i = 0; i < LENGTH(percents); i++)
        test_compress_bits(percents[i], i == 3 && now.n % 2 == 0 ? 90 : 1);
    for (int64_t longest = 5; longest <= 5000; longest *= 10)
        test_copy_runs(longest);
    if (now.n > 0)
        test_take_rows();
    for (int64_t step = 1; step <= 2 && now.n > 0 && now.n <= 70; step++) {
        test_pairs(now.where == AT_END ? OSM_UINT8 : (osm_dtype)random_between(OSM_BOOL, OSM_COMPLEX128),
                   false, step);
        for (osm_dtype dtype = OSM_FP16; dtype <= OSM_FP64; dtype++)
            test_pairs(dtype, true, step);
    }
}

static void test_table(const char *name, const osm_kernels *table) {
    tested = table;
    now.isa = name;
    now.checks = 0;
    for (size_t n = 0; n <= MAX_LENGTH + 1; n++)
        for (now.n = n <= MAX_LENGTH ? n : LONG_LENGTH, now.where = 0; now.where < PLACEMENTS; now.where++)
            test_all_kernels();
    printf("%s: %ld checks passed\n", name, now.checks);
}

static void test_isa(osm_isa isa, bool is_emulated) {
#if defined(__x86_64__)
    const bool is_foreign = isa == OSM_ISA_NEON;
#else
    const bool is_foreign = isa == OSM_ISA_AVX2 || isa == OSM_ISA_AVX512;
#endif
    if (is_foreign)
        return;
    if (!context_for(isa, 1)) {
        if (!is_emulated)
            say_skipped(osm_isa_name(isa), "the CPU lacks it, or OPSMITH_ISA rules it out");
        return;
    }
    for (osm_isa other = OSM_ISA_SCALAR; other < isa; other++) {
        if (memcmp(osm_kernels_for(isa), osm_kernels_for(other), sizeof *scalar) == 0) {
            printf("%s has only the kernels of %s\n", osm_isa_name(isa), osm_isa_name(other));
            exit(1);
        }
    }
    test_table(osm_isa_name(isa), osm_kernels_for(isa));
}

#if defined(__x86_64__)
/* The table for CPUs without VBMI2, which no setting selects. When the AVX-512 kernels are compiled through
 * SIMDe, this is also how they are reached. */
static void test_avx512_parts(void) {
#ifdef THROUGH_SIMDE
    const bool emulated = true;
#else
    const bool emulated = false;
#endif
    if (!context_for(emulated ? OSM_ISA_AVX2 : OSM_ISA_AVX512, 1))
        return;
    osm_kernels table = *osm_kernels_for(OSM_ISA_AVX2);
    osm_install_compact_avx512(&table);
    osm_install_copy_avx512(&table);
    osm_install_sqrt_avx512(&table);
    osm_install_portable_avx512(&table);
    osm_install_order_avx512(&table);
    test_table(emulated ? "avx512 without vbmi2, through SIMDe" : "avx512 without vbmi2", &table);
    if (emulated) {
        osm_install_compact_avx512vbmi2(&table);
        test_table("avx512, through SIMDe", &table);
    }
}
#endif

int main(int argc, char **argv) {
    const char *best = osm_isa_name(osm_context_isa(NULL));
    if (argc > 1 && strcmp(argv[1], best) != 0) {
        printf("the best ISA here is %s; expected %s\n", best, argv[1]);
        return 1;
    }
    src_pages = map_guarded(BUFFER_BYTES);
    dst_pages = map_guarded(BUFFER_BYTES);
    bit_pages = map_guarded(BUFFER_BYTES);
    for (int i = 0; i < OSM_MAX_ARITY; i++)
        operand_pages[i] = map_guarded(BUFFER_BYTES);
    const guarded fences = map_guarded(3 * BUFFER_BYTES);
    fenced_pages = (guarded){fences.start + BUFFER_BYTES, fences.end - BUFFER_BYTES};
    set_writable(fences.start, BUFFER_BYTES, false);
    set_writable(fenced_pages.end, BUFFER_BYTES, false);
    scalar = osm_kernels_for(OSM_ISA_SCALAR);
    for (osm_isa isa = OSM_ISA_SCALAR; osm_isa_name(isa); isa++)
        test_isa(isa, argc > 1);
#if defined(__x86_64__)
    test_avx512_parts();
#endif
    return 0;
}
