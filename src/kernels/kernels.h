/* The kernels' contracts, and the table that chooses among them.
 *
 * A kernel is a flat loop over pointers. It allocates nothing and cannot fail, n may be 0, pointers need only
 * their dtype's alignment, and no byte outside the stated ranges is read or written. Every ISA's version of a
 * slot gives the same bits, except that a computed NaN may be any NaN. */
#ifndef OSM_KERNELS_KERNELS_H
#define OSM_KERNELS_KERNELS_H

#include "kernels/bodies/functions.h"
#include "kernels/bodies/range_test.h"
#include "kernels/folds.h"
#include "opsmith/context.h"

/* Sets bit i % 64 of bits[i / 64] to whether src[i] passes, clears the rest of the last word, and returns how
 * many passed. Each element is read once. */
typedef size_t osm_compare_to_bits_fn(size_t n, const void *src, const osm_predicate *predicate,
                                      uint64_t *bits);

/* Packs the elements of src whose bits are set into dst, and returns their number. `room` is at least that;
 * dst may receive junk between the two. */
typedef size_t osm_compress_fn(size_t n, const uint64_t *bits, const void *src, void *dst, size_t room);

/* Likewise, as if src[i] were first + i. */
typedef size_t osm_positions_fn(size_t n, const uint64_t *bits, int64_t first, void *dst, size_t room);

/* Likewise for the bits of src. dst has a word more than they fill, and the rest of the last is cleared. */
typedef size_t osm_compress_bits_fn(size_t n, const uint64_t *bits, const uint64_t *src, uint64_t *dst);

/* Likewise for the bytes from each even entry of `edges` up to the next. It may read `src_size` bytes. */
typedef size_t osm_copy_runs_fn(size_t count, const int64_t *edges, const char *src, size_t src_size,
                                char *dst, size_t room);

/* dst[i] is the next element of `packed` if bit i is set, and otherwise fallback[i]. Returns how many it
 * took. `available` is at least that; it may read as many. */
typedef size_t osm_expand_fn(size_t n, const uint64_t *bits, const void *packed, size_t available,
                             const void *fallback, void *dst);

/* Where bit i is set, dst[i] becomes src[i], or the next element of src if that `is_packed`. Returns how many
 * those are. The other elements of dst are neither read nor written, so they may be read-only, or another
 * thread's. The rest of the last word is clear. */
typedef size_t osm_store_fn(size_t n, const uint64_t *bits, const void *src, bool is_packed, void *dst);

/* A function other than the identity, as one of its dtypes. There are OSM_MAX_ARITY pointers, of which it
 * follows as many as it takes. dst may be exactly any whose elements are as wide. */
typedef void osm_apply_fn(size_t n, const char *const *operands, char *dst, osm_function function,
                          osm_dtype dtype);

/* The same for sqrt. With `streams` the kernel may write past the caches, and osm_finish_streaming must
 * follow. */
typedef void osm_sqrt_fn(size_t n, const void *src, void *dst, bool streams);

/* Between real dtypes, or a complex one and its part, by the rules of cast. dst may be exactly src if their
 * elements are equally wide. */
typedef void osm_convert_fn(size_t n, const void *src, osm_dtype from, void *dst, osm_dtype to);

/* Row i of dst is the `bytes` at src + min(indices[i], last) * src_step, with the index taken as unsigned.
 * So an index that changes meanwhile stays within the source. */
typedef struct osm_row_list {
    size_t count;
    const int64_t *indices;
    uint64_t last;
    const char *src;
    int64_t src_step;
    char *dst;
    int64_t dst_step;
    size_t bytes;
} osm_row_list;

typedef struct osm_steps {
    int64_t plane, row, column; /* in bytes */
} osm_steps;

/* Three nested loops of copying, between ranges that do not overlap. No size is 0. */
typedef struct osm_box {
    int64_t planes, rows, columns;
    const char *src;
    char *dst;
    osm_steps from, to;
} osm_box;

typedef void osm_copy_fn(const osm_box *box, int width);

/* In each plane and in order, row sources[i] of src goes to row targets[i] - first of dst, for i below
 * box->rows. NULL sources stand for 0, 1, 2 and so on. */
typedef void osm_put_fn(const osm_box *box, const int64_t *sources, const int64_t *targets, int64_t first,
                        int width);

typedef enum osm_copy_pattern {
    OSM_COPY_ANY,
    OSM_COPY_ROWS,      /* from.column and to.column are the width */
    OSM_COPY_STREAM,    /* the same, past the caches where possible; osm_finish_streaming must follow */
    OSM_COPY_SPLAT,     /* from.column is 0, and to.column the width */
    OSM_COPY_TRANSPOSE, /* from.row and to.column are the width */
    OSM_COPY_SLOTS
} osm_copy_pattern;

/* Streamed stores are not ordered with others, so a thread must call this before it reports its work done. */
OSM_INLINE void osm_finish_streaming(void) {
#if defined(__x86_64__)
    __builtin_ia32_sfence();
#endif
}

/* Kernels that only move data go by width: 1, 2, 4, 8 or 16 bytes. */
enum {
    OSM_X8,
    OSM_X16,
    OSM_X32,
    OSM_X64,
    OSM_X128,
    OSM_WIDTH_SLOTS
};

OSM_INLINE int osm_width_slot(int width) {
    return __builtin_ctz((unsigned)width);
}

/* For a loop that reads in order, at base + offset. The CPU's own prefetcher stops at each page, and the
 * distance is what a core reads while it waits for memory once. Asking beyond an array's end is harmless. */
OSM_INLINE void osm_fetch_ahead(const void *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset + 6144)); // NOLINT(performance-no-int-to-ptr)
}

typedef struct osm_kernels {
    osm_compare_to_bits_fn
        *compare_to_bits[OSM_DTYPE_SLOTS]; /* complex ones test only whether both parts are 0 */
    osm_compress_fn *compress[OSM_WIDTH_SLOTS];
    osm_positions_fn *positions[OSM_WIDTH_SLOTS]; /* 32 and 64 bits */
    osm_compress_bits_fn *compress_bits;
    osm_copy_runs_fn *copy_runs;
    osm_expand_fn *expand[OSM_WIDTH_SLOTS];
    osm_store_fn *store[OSM_WIDTH_SLOTS];
    size_t (*count_bits)(size_t n, const uint64_t *bits); /* of the first n */
    osm_convert_fn *convert;
    osm_apply_fn *apply;
    osm_apply_fn
        *apply_broadcast; /* where osm_has_broadcast_loop; operands after the first are one element each */
    osm_sqrt_fn *sqrt[OSM_DTYPE_SLOTS]; /* NULL where `apply` does as well */
    osm_fold_kernels folds;
    void (*take_rows)(const osm_row_list *list);
    osm_put_fn *put_rows;
    osm_copy_fn *copy[OSM_COPY_SLOTS];
    const struct osm_order_kernels *order; /* see order.h */
} osm_kernels;

/* `isa` must be one that the CPU has. */
const osm_kernels *osm_kernels_for(osm_isa isa);

/* Each overwrites the slots that it has a kernel for. */
void osm_install_compact_scalar(osm_kernels *table);
void osm_install_copy_scalar(osm_kernels *table);
void osm_install_portable_scalar(osm_kernels *table);
void osm_install_order_scalar(osm_kernels *table);
void osm_install_compact_avx2(osm_kernels *table);
void osm_install_copy_avx2(osm_kernels *table);
void osm_install_sqrt_avx2(osm_kernels *table);
void osm_install_portable_avx2(osm_kernels *table);
void osm_install_order_avx2(osm_kernels *table);
void osm_install_compact_avx512(osm_kernels *table);
void osm_install_copy_avx512(osm_kernels *table);
void osm_install_sqrt_avx512(osm_kernels *table);
void osm_install_portable_avx512(osm_kernels *table);
void osm_install_order_avx512(osm_kernels *table);
void osm_install_compact_neon(osm_kernels *table);
void osm_install_copy_neon(osm_kernels *table);
void osm_install_sqrt_neon(osm_kernels *table);
void osm_install_portable_neon(osm_kernels *table);
void osm_install_compact_avx512vbmi2(osm_kernels *table);

#endif
