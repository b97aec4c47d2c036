/* The engines, which do all the looping. Operators reach them through one table per device, and hand them
 * only views. An engine may rearrange the views that it is given. Arguments are already valid,
 * outputs overlap nothing, and views may be empty. */
#ifndef OSM_ENGINE_ENGINE_H
#define OSM_ENGINE_ENGINE_H

#include "core/parallel.h"
#include "core/view.h"
#include "kernels/kernels.h"

/* The most positions that are listed at a time, to be fetched one by one. */
enum {
    OSM_MAX_LISTED = 4096
};

/* A mask that has been read once, into bits. Later changes to the mask cannot affect it. */
typedef struct osm_selection {
    int64_t count;                      /* positions selected; the rest is the engine's */
    osm_split split;                    /* of the bits */
    int64_t before[OSM_MAX_CHUNKS + 1]; /* positions selected ahead of each chunk */
    uint64_t *bits;
    bool is_borrowed; /* whether the bits are a subset's, and so not to be changed */
    osm_scratch scratch;
    uint64_t small_bits[1024]; /* enough for a small call not to allocate */
} osm_selection;

/* One value for each position of the operands, which have one shape. */
typedef struct osm_formula {
    osm_function function;
    osm_dtype dtype; /* that it is applied as. Operands are cast to what it then takes */
    osm_view *operands[OSM_MAX_ARITY];
    osm_dtype rounding; /* unless OSM_NO_DTYPE, values are cast to this before their destination's dtype */
} osm_formula;

OSM_INLINE osm_formula osm_formula_of(osm_view *view) {
    return (osm_formula){OSM_FUNCTION_IDENTITY, view->dtype, {view}, OSM_NO_DTYPE};
}

/* A choice between dst itself and something else is a *masked write*, which must store nothing where dst is
 * chosen. This is the operand that dst then is, or 0 for any other formula. */
OSM_INLINE int osm_kept_operand(const osm_formula *formula, const osm_view *dst) {
    if (formula->function != OSM_FUNCTION_CHOOSE || formula->dtype != dst->dtype ||
        (formula->rounding != OSM_NO_DTYPE && formula->rounding != dst->dtype))
        return 0;
    for (int i = 2; i > 0; i--)
        if (formula->operands[i]->data == dst->data && formula->operands[i]->dtype == dst->dtype)
            return i;
    return 0;
}

typedef struct osm_reduction {
    osm_fold fold;
    unsigned axes; /* a bit for each that is folded */
    osm_formula terms;
    /* The rest are for sums, and may be left zero. */
    bool cumulates;     /* whether there is one axis, and a result for each term along it */
    bool averages;      /* whether floating sums are divided by the number of terms */
    osm_view *dividend; /* of dst's shape; it is divided by the sums, which are real */
    /* With a selection, the terms' one operand gives only their shape and dtype: they are the elements of
     * the 1-D `packed` at the positions selected, and 0 at the others. */
    const osm_selection *selection;
    const osm_view *packed;
} osm_reduction;

typedef enum osm_index_move {
    OSM_INDEX_TAKE,      /* listed[i] = whole[indices[i]] */
    OSM_INDEX_TAKE_LAST, /* the same, but 0 if that index comes again later */
    OSM_INDEX_PUT, /* whole = base, which it may exactly be; then whole[indices[i]] = listed[i], in order */
    OSM_INDEX_FOLD /* likewise, but each is folded into its place. Halves are summed in fp32 */
} osm_index_move;

/* Entries along one axis. A NULL base stands for zeros, in a put or a sum. */
typedef struct osm_indexing {
    osm_index_move move;
    int axis;
    osm_view *indices, *whole, *listed, *base;
    osm_fold fold;      /* a sum, or an extreme as osm_accumulate_fn has it */
    bool replaces_base; /* whether a place that has terms leaves the base out of its fold */
    /* Whether each element of listed has an index of its own. Its shape may then be less than the whole's on
     * every axis. */
    bool is_by_element;
    bool may_spoil; /* whether the result may have been written before an index is refused */
} osm_indexing;

/* Entries from `first` on of the stable sort along an axis: as many as `indices` has there. */
typedef struct osm_ranking {
    int axis;
    bool descending;
    int64_t first;
    osm_view *src, *values, *indices; /* values may be NULL */
} osm_ranking;

/* Each may be NULL. All but the inverse have an entry for each group, and all but the values are int64. */
typedef struct osm_groups {
    osm_view *values, *firsts, *inverse, *counts;
} osm_groups;

/* Equal elements, or equal slices along an axis, in ascending order. */
typedef struct osm_grouping {
    osm_view *src;
    int axis;                             /* -1 for elements */
    bool may_want_indices, wants_inverse; /* the first, if there may be firsts or an inverse */
    /* Called once, when the number of groups is known. Nothing has been written yet. */
    osm_status (*provide)(void *user, int64_t count, osm_groups *groups);
    void *user;
} osm_grouping;

/* Where each element of `sought` belongs along the last axis of `sequence`, when both are taken as `dtype`.
 * The sequence's other axes, if it has any, are the first of sought's. */
typedef struct osm_search {
    osm_view *sequence, *sought, *places;
    osm_dtype dtype;
    bool right;
} osm_search;

/* Where a selection of unknown length goes. Each may be NULL. */
typedef struct osm_buffers {
    osm_view *values, *positions;
    osm_view *padding;       /* a constant for the rest of `values` */
    const osm_tensor *count; /* receives the number selected, even if fewer fit */
} osm_buffers;

typedef struct osm_engines {
    /* Whether a count is better left where it is computed. If so, selections into given outputs use
     * select_into. */
    bool keeps_counts;

    /* dst may be exactly any operand; see osm_kept_operand. A function is refused as a dtype that its
     * signature lacks. */
    osm_status (*map)(const osm_context *context, const osm_formula *formula, osm_view *dst);

    /* dst has the terms' shape, but for a size of 1 along the axes folded. Only a sum, or an extreme of bool,
     * may have no terms. */
    osm_status (*reduce)(const osm_context *context, const osm_reduction *reduction, osm_view *dst);

    osm_status (*copy)(const osm_context *context, osm_view *src, osm_view *dst);
    /* Refuses an index outside the axis, before it writes anything. */
    osm_status (*index)(const osm_context *context, const osm_indexing *indexing);

    /* The order engine, for real and bool dtypes. */
    osm_status (*rank)(const osm_context *context, const osm_ranking *ranking);
    osm_status (*group)(const osm_context *context, const osm_grouping *grouping);
    osm_status (*search)(const osm_context *context, const osm_search *search);

    /* Compaction has two steps, so that outputs can be sized between them. `output_width` is the bytes that
     * compress will write per selected position; with 0, it only counts. `src` is NULL, or what compress will
     * read, whose layout then decides where chunks begin. Release each selection that was built. */
    osm_status (*build_selection)(const osm_context *context, osm_view *src, osm_view *mask,
                                  const osm_predicate *predicate, int output_width, osm_selection *selection);
    /* Writes the selected elements of src to the 1-D `values`, and their positions to `positions`. Either may
     * be NULL. Only the first selection->count entries are touched. */
    osm_status (*compress)(const osm_context *context, const osm_selection *selection, osm_view *src,
                           osm_view *values, osm_view *positions);
    void (*release)(const osm_context *context, osm_selection *selection);

    /* Keeps only the first `most` selected positions. */
    osm_status (*truncate)(const osm_context *context, osm_selection *selection, int64_t most);
    /* dst, of shape (count, rank), receives each selected position's indices in `shape`. */
    osm_status (*list_coordinates)(const osm_context *context, const osm_selection *selection,
                                   osm_view *shape, osm_view *dst);
    /* dst is `fallback`, with packed's first elements at the selected positions. It may exactly be
     * `fallback`, and then only those are stored to. */
    osm_status (*expand)(const osm_context *context, const osm_selection *selection, osm_view *packed,
                         osm_view *fallback, osm_view *dst);
    /* The selection is of that many `axes` from `first` on, which are one axis on the packed side. `fill` is
     * constant. */
    osm_status (*compress_rows)(const osm_context *context, const osm_selection *selection, osm_view *src,
                                int first, int axes, osm_view *dst);
    osm_status (*expand_rows)(const osm_context *context, const osm_selection *selection, osm_view *packed,
                              osm_view *fill, int first, int axes, osm_view *dst);

    /* build_selection and compress in one, with nothing for the host to wait for. It writes as many as
     * fit. */
    osm_status (*select_into)(const osm_context *context, osm_view *src, osm_view *mask,
                              const osm_predicate *predicate, const osm_buffers *buffers);

    /* Stores a number in a rank-0 int32 or int64 tensor. */
    osm_status (*store_count)(const osm_context *context, int64_t count, const osm_tensor *tensor);
} osm_engines;

/* Fails if the device that the argument `name` is on has no back end. */
osm_status osm_engines_for(const char *name, osm_device device, const osm_engines **engines);

#endif
