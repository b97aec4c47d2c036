#include "engine/formula.h"

#include "core/error.h"

enum {
    CAST_BYTES = 4096 /* of an operand that is cast, at a time */
};

static int64_t copies_for(const osm_view *operand) {
    const int64_t row = operand->shape[operand->rank - 1],
                  block = OSM_BLOCK_BYTES >> osm_width_slot(operand->width);
    const bool has_one_row = operand->rank == 2 && operand->strides[0] == 0;
    return has_one_row && row <= block && operand->count > block ? block / row * row : 0;
}

/* Rows must be long enough for a call each. */
static bool is_broadcast_scalar(const osm_view *operand) {
    return operand->strides[operand->rank - 1] == 0 && operand->shape[operand->rank - 1] >= 128;
}

osm_status osm_evaluator_prepare(osm_evaluator *evaluator, const osm_context *context,
                                 const osm_formula *formula) {
    const osm_signature *signature = &osm_signatures[formula->function];
    if (!osm_dtype_in(formula->dtype, (uint64_t)signature->dtypes))
        return OSM_FAIL(OSM_ERR_UNSUPPORTED, "there is no kernel for %s", osm_dtype_name(formula->dtype));
    evaluator->kernels = osm_context_kernels(context);
    evaluator->formula = formula;
    evaluator->arity = osm_arity(signature);
    evaluator->gives = osm_resolve(signature->gives, formula->dtype);
    evaluator->rounding = formula->rounding != OSM_NO_DTYPE ? formula->rounding : evaluator->gives;
    evaluator->streaming =
        formula->function == OSM_FUNCTION_SQRT ? evaluator->kernels->sqrt[formula->dtype] : NULL;
    evaluator->widest = evaluator->cost = 0;
    evaluator->casts_operands = false;
    evaluator->broadcast = osm_has_broadcast_loop(signature->traits, formula->dtype);
    for (int i = 0; i < evaluator->arity; i++) {
        const osm_view *operand = formula->operands[i];
        const int form = signature->takes[i];
        if (operand->rank != 1 || operand->count == 1)
            osm_views_merge(&formula->operands[i], 1);
        evaluator->takes[i] = osm_resolve(form, formula->dtype);
        if (evaluator->takes[i] == OSM_BOOL && operand->width == 1 && form == OSM_BOOL)
            evaluator->takes[i] = operand->dtype; /* any byte is a bool already */
        evaluator->casts_operands |= evaluator->takes[i] != operand->dtype;
        evaluator->broadcast &=
            i == 0 || (is_broadcast_scalar(operand) && evaluator->takes[i] == operand->dtype);
        evaluator->copies[i] = copies_for(operand);
        evaluator->cost += operand->width;
        if (operand->rank > 1 &&
            osm_read_granule(operand) > osm_read_granule(formula->operands[evaluator->widest]))
            evaluator->widest = i;
    }
    if (signature->traits & OSM_SLOW)
        evaluator->cost = 3 * (int)osm_max(osm_width(evaluator->gives), 4);
    return OSM_OK;
}

osm_status osm_evaluator_open(osm_evaluator *evaluator, const osm_context *context, const osm_split *split) {
    for (int i = 0; i < evaluator->arity; i++)
        OSM_TRY(osm_reader_open(&evaluator->readers[i], context, evaluator->kernels,
                                evaluator->formula->operands[i], i == evaluator->widest ? split : NULL));
    return OSM_OK;
}

void osm_evaluator_close(osm_evaluator *evaluator, const osm_context *context) {
    osm_reader_close(&evaluator->readers[evaluator->widest], context);
}

void osm_evaluation_start(osm_evaluation *evaluation, const osm_evaluator *evaluator,
                          const osm_chunk *range) {
    evaluation->evaluator = evaluator;
    evaluation->range = *range;
    evaluation->streams = false;
    for (int i = 0; i < evaluator->arity; i++)
        osm_cursor_start(&evaluation->cursors[i], &evaluator->readers[i], &evaluation->range);
}

OSM_INLINE void apply(const osm_evaluator *evaluator, int64_t n, const char *const *operands, char *dst,
                      bool streams) {
    if (evaluator->streaming)
        evaluator->streaming((size_t)n, operands[0], dst, streams);
    else
        (evaluator->broadcast ? evaluator->kernels->apply_broadcast : evaluator->kernels->apply)(
            (size_t)n, operands, dst, evaluator->formula->function, evaluator->formula->dtype);
}

__attribute__((noinline)) static void apply_casting(const osm_evaluator *evaluator, int64_t n,
                                                    const char **operands, char *dst, osm_dtype dtype) {
    _Alignas(64) char cast[OSM_MAX_ARITY][CAST_BYTES], given[CAST_BYTES];
    const osm_kernels *kernels = evaluator->kernels;
    for (int i = 0; i < evaluator->arity; i++) {
        const osm_dtype own = evaluator->formula->operands[i]->dtype;
        if (own != evaluator->takes[i]) {
            osm_convert(kernels, n, operands[i], own, cast[i], evaluator->takes[i]);
            operands[i] = cast[i];
        }
    }
    const bool rounds_first = evaluator->rounding != evaluator->gives && evaluator->rounding != dtype;
    const char *values = operands[0];
    if (evaluator->formula->function != OSM_FUNCTION_IDENTITY) {
        values = rounds_first || dtype != evaluator->gives ? given : dst;
        apply(evaluator, n, operands, (char *)values, false);
    }
    if (rounds_first)
        osm_convert(kernels, n, values, evaluator->gives, cast[1], evaluator->rounding);
    if (values != dst)
        osm_convert(kernels, n, rounds_first ? cast[1] : values,
                    rounds_first ? evaluator->rounding : evaluator->gives, dst, dtype);
}

OSM_INLINE const char *read_operand(osm_evaluation *evaluation, int i, int64_t position, int64_t *n) {
    osm_cursor *cursor = &evaluation->cursors[i];
    const osm_view *view = cursor->reader->view;
    const int64_t copies = evaluation->evaluator->copies[i], row = view->shape[view->rank - 1];
    if (i > 0 && evaluation->evaluator->broadcast) {
        *n = osm_min(*n, row - position % row);
        return view->data + osm_view_offset(view, position);
    }
    if (copies == 0)
        return osm_cursor_read(cursor, position, n);
    const int64_t skipped = position % row;
    if (!cursor->data) {
        cursor->data = cursor->block.bytes;
        osm_gather_range(cursor->reader->kernels, view, 0,
                         osm_min(copies, evaluation->range.end - position + skipped), cursor->block.bytes);
    }
    *n = osm_min(*n, copies - skipped);
    return cursor->data + skipped * view->width;
}

const char *osm_read_operand(osm_evaluation *evaluation, int i, int64_t position, int64_t *n) {
    return read_operand(evaluation, i, position, n);
}

void osm_evaluate(osm_evaluation *evaluation, int64_t position, int64_t n, char *dst, osm_dtype dtype) {
    const osm_evaluator *evaluator = evaluation->evaluator;
    const bool is_identity = evaluator->formula->function == OSM_FUNCTION_IDENTITY;
    const bool casts = evaluator->casts_operands || evaluator->rounding != evaluator->gives ||
                       (dtype != evaluator->gives && !is_identity);
    int widest = casts ? (int)osm_max(osm_width(evaluator->gives), osm_width(evaluator->rounding)) : 0;
    for (int i = 0; casts && i < evaluator->arity; i++)
        widest = (int)osm_max(widest, osm_width(evaluator->takes[i]));
    for (int64_t count; n > 0; n -= count, position += count, dst += count * osm_width(dtype)) {
        const char *operands[OSM_MAX_ARITY] = {0};
        count = casts ? osm_min(n, CAST_BYTES >> osm_width_slot(widest)) : n;
        for (int i = 0; i < evaluator->arity; i++)
            operands[i] = read_operand(evaluation, i, position, &count);
        if (casts)
            apply_casting(evaluator, count, operands, dst, dtype);
        else if (is_identity)
            osm_convert(evaluator->kernels, count, operands[0], evaluator->gives, dst, dtype);
        else
            apply(evaluator, count, operands, dst, evaluation->streams);
    }
}
