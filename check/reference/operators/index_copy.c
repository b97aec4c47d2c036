#include "check/reference/indices.h"
#include "check/reference/reference.h"

enum {
    SELF,
    INDEX,
    SOURCE
};

/* Notes for each entry of self 1 + the last of source that goes there, or else 0. */
static const char *prepass(chk_call *call) {
    const char *problem = chk_prepass_indices(call);
    if (problem || chk_count(&call->inputs[SELF]) == 0)
        return problem;
    int64_t *sources = call->notes = chk_allocate((size_t)chk_indexed_size(call), sizeof *sources);
    for (int64_t i = 0, count = chk_count(&call->inputs[INDEX]); i < count; i++)
        sources[chk_index_at(call, i)] = i + 1;
    return NULL;
}

static int64_t expect(const chk_call *call, int64_t begin, int64_t n, chk_block *expected) {
    const osm_tensor *self = &call->inputs[SELF];
    const int64_t *sources = call->notes, count = chk_count(&call->inputs[INDEX]),
                  size = chk_indexed_size(call);
    const int64_t inner = chk_span(self, chk_indexed_axis(call) + 1, self->rank);
    chk_fetch(self, begin, n, expected->bytes);
    for (int64_t done = 0, run; done < n; done += run) {
        const int64_t row = (begin + done) / inner, within = (begin + done) % inner,
                      source = sources[row % size];
        run = chk_min(n - done, inner - within);
        if (source > 0)
            chk_fetch(&call->inputs[SOURCE], (row / size * count + source - 1) * inner + within, run,
                      expected->bytes + done * chk_dtype(self->dtype)->width);
    }
    return n;
}

const chk_op chk_op_index_copy = {"index_copy",
                                  .moves_data = true,
                                  chk_describe_from_source,
                                  expect,
                                  .add_timed = chk_time_source,
                                  .block = 53,
                                  .add_cases = chk_add_source_cases,
                                  .prepass = prepass,
                                  .fit_data = chk_fit_indices};
