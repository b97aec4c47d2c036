/* Sorting along an axis. Threads take whole rows if there are enough, and otherwise share each. Rows that are
 * not packed are first copied, as many at a time as share cache lines. */
#include "core/error.h"
#include "engine/order.h"
#include "engine/rows.h"

enum {
    SRC,
    VALUES,
    INDICES,
    SIDES
};

/* A view as rows along the axis. */
typedef struct side {
    osm_view rows; /* the other axes, merged. Its data is NULL if this side is not wanted */
    int64_t length, step;
    bool is_staged;
    int64_t stage; /* where in a worker's scratch */
} side;

typedef struct rank_job {
    osm_team team;
    const osm_ranking *ranking;
    side sides[SIDES];
    int64_t group, batch; /* the most rows that are sorted, and staged, at a time */
    char *scratch;
    int64_t worker_bytes;
    int64_t row_starts[OSM_KEY_STEP];
} rank_job;

static void open_sides(rank_job *job) {
    const osm_ranking *ranking = job->ranking;
    const osm_view *views[SIDES] = {ranking->src, ranking->values, ranking->indices};
    osm_view *all[SIDES];
    int count = 0;
    for (int i = 0; i < SIDES; i++) {
        side *s = &job->sides[i];
        const osm_view *view = views[i] ? views[i] : ranking->indices;
        osm_view_part(&s->rows, view, 0, view->rank);
        s->length = view->shape[ranking->axis];
        s->step = s->length > 1 ? view->strides[ranking->axis] : view->width;
        s->rows.count /= s->length;
        s->rows.shape[ranking->axis] = 1;
        s->rows.strides[ranking->axis] = 0;
        if (views[i])
            all[count++] = &s->rows;
    }
    osm_views_follow_first(all, count);
    if (!ranking->values)
        job->sides[VALUES].rows.data = NULL;
}

static int64_t row_step(const side *s) {
    return s->rows.strides[s->rows.rank - 1];
}

static osm_line line_at(const side *s, int64_t row) {
    return (osm_line){s->rows.data ? s->rows.data + osm_view_offset(&s->rows, row) : NULL, s->length, s->step,
                      s->rows.dtype};
}

static osm_sorting sorting_of(const rank_job *job, osm_line line, int64_t rows) {
    return (osm_sorting){line,
                         job->ranking->descending,
                         rows,
                         job->ranking->first,
                         job->sides[INDICES].length,
                         .row_starts = job->row_starts};
}

static void move_batch(const rank_job *job, int which, int64_t row, int64_t rows, char *stage) {
    const side *s = &job->sides[which];
    const int width = s->rows.width;
    char *own = (char *)line_at(s, row).data;
    const osm_steps packed = {0, s->length * width, width}, strided = {0, row_step(s), s->step};
    osm_copy_plane(job->team.kernels,
                   which == SRC ? (osm_box){1, rows, s->length, own, stage, strided, packed}
                                : (osm_box){1, rows, s->length, stage, own, packed, strided},
                   width);
}

static void sort_batch(const rank_job *job, int64_t row, int64_t rows, char *scratch) {
    osm_line lines[SIDES];
    for (int i = 0; i < SIDES; i++) {
        const side *s = &job->sides[i];
        lines[i] =
            s->is_staged ? (osm_line){scratch + s->stage, 0, s->rows.width, s->rows.dtype} : line_at(s, row);
    }
    if (job->sides[SRC].is_staged)
        move_batch(job, SRC, row, rows, scratch + job->sides[SRC].stage);
    for (int64_t done = 0, count; done < rows; done += count) {
        count = osm_min(job->group, rows - done);
        lines[SRC].length = count * job->sides[SRC].length;
        osm_sorting sorting = sorting_of(job, lines[SRC], count);
        /* With room at hand it cannot fail. */
        (void)osm_sort_line(&job->team, &sorting, &(osm_room){scratch}, &lines[VALUES], &lines[INDICES]);
        for (int i = 0; i < SIDES && done + count < rows; i++) {
            const side *s = &job->sides[i];
            if (lines[i].data)
                lines[i].data += count * (s->is_staged ? s->length * s->rows.width : row_step(s));
        }
    }
    for (int i = VALUES; i < SIDES; i++)
        if (job->sides[i].is_staged)
            move_batch(job, i, row, rows, scratch + job->sides[i].stage);
}

static void sort_chunk(void *job_pointer, const osm_chunk *chunk) {
    const rank_job *job = job_pointer;
    const osm_view *rows = &job->sides[SRC].rows;
    const int64_t run = rows->shape[rows->rank - 1];
    for (int64_t row = chunk->begin, count; row < chunk->end; row += count) {
        count = osm_min(osm_min(job->batch, chunk->end - row), run - row % run);
        sort_batch(job, row, count, job->scratch + chunk->worker * job->worker_bytes);
    }
}

static int64_t whole_lines(int64_t bytes) {
    return osm_ceil_div(bytes, 64) * 64;
}

static osm_status share_rows(rank_job *job, int64_t cost) {
    const side *src = &job->sides[SRC];
    const osm_context *context = job->team.context;
    const int64_t rows = src->rows.count, count = job->sides[INDICES].length;
    job->team.is_alone = true;
    job->batch = job->group = osm_min(osm_max(OSM_KEY_STEP / src->length, 1), rows);
    for (int i = 0; i < SIDES; i++) {
        side *s = &job->sides[i];
        const bool is_packed =
            s->step == s->rows.width && (job->group == 1 || row_step(s) == s->length * s->rows.width);
        s->is_staged = s->rows.data && !is_packed;
        if (s->is_staged && osm_magnitude(row_step(s)) < osm_magnitude(s->step))
            job->batch = osm_max(job->batch, 64 / s->rows.width);
    }
    job->batch = osm_min(job->batch, osm_max(osm_ceil_div(rows, osm_context_threads(context)), job->group));
    const osm_split split = osm_split_work(context, rows, osm_min(cost * src->length, 1 << 24), job->batch);
    job->worker_bytes = whole_lines(job->group * src->length * 8);
    for (int i = 0; i < SIDES; i++) {
        side *s = &job->sides[i];
        s->stage = job->worker_bytes;
        job->worker_bytes += s->is_staged ? whole_lines(job->batch * s->length * s->rows.width) : 0;
    }
    for (int64_t row = 0; row < job->group && job->group > 1; row++)
        for (int64_t i = 0; i < count; i++)
            job->row_starts[row * count + i] = row * src->length;
    osm_scratch scratch;
    OSM_TRY(osm_scratch_acquire(context, (size_t)(split.workers * job->worker_bytes + 64), &scratch));
    job->scratch = (char *)scratch.memory + -(uintptr_t)scratch.memory % 64;
    osm_run_chunks(context, &split, sort_chunk, job);
    osm_scratch_release(context, &scratch);
    return OSM_OK;
}

static osm_status share_each_row(const rank_job *job) {
    const side *src = &job->sides[SRC];
    osm_room room = {0};
    osm_status status = OSM_OK;
    if (src->rows.count > 1) {
        OSM_TRY(osm_scratch_acquire(job->team.context, (size_t)src->length * 8, &room.scratch));
        room.memory = room.scratch.memory;
    }
    for (int64_t row = 0; row < src->rows.count; row++) {
        const osm_line values = line_at(&job->sides[VALUES], row),
                       indices = line_at(&job->sides[INDICES], row);
        osm_sorting sorting = sorting_of(job, line_at(src, row), 1);
        status = osm_sort_line(&job->team, &sorting, &room, &values, &indices);
    }
    osm_scratch_release(job->team.context, &room.scratch);
    return status;
}

/* The first entry of a sort is an extreme's place, unless NaN is to lose. */
static bool is_extreme(const osm_ranking *ranking) {
    return ranking->first == 0 && ranking->values && ranking->indices->shape[ranking->axis] == 1 &&
           (ranking->descending || !osm_dtype_in(ranking->src->dtype, OSM_SET_FLOAT));
}

static osm_status find_extreme(const osm_context *context, const osm_ranking *ranking) {
    osm_view terms, places;
    osm_view_part(&terms, ranking->src, 0, ranking->src->rank);
    osm_view_part(&places, ranking->indices, 0, ranking->indices->rank);
    OSM_TRY(osm_cpu_reduce(context,
                           &(osm_reduction){ranking->descending ? OSM_FOLD_ARGMAX : OSM_FOLD_ARGMIN,
                                            1U << ranking->axis, osm_formula_of(&terms)},
                           &places));
    osm_move_elements(context, &(osm_indexing){OSM_INDEX_TAKE, ranking->axis, ranking->indices, ranking->src,
                                               ranking->values});
    return OSM_OK;
}

osm_status osm_cpu_rank(const osm_context *context, const osm_ranking *ranking) {
    enum {
        SHARED_ROW = 1 << 15,
        HUGE_ROW = 1 << 24 /* no thread should need memory of its own for one */
    };
    if (ranking->indices->count == 0)
        return OSM_OK;
    if (is_extreme(ranking))
        return find_extreme(context, ranking);
    rank_job job;
    job.team = (osm_team){context, osm_context_kernels(context)};
    job.ranking = ranking;
    open_sides(&job);
    const int64_t rows = job.sides[SRC].rows.count, length = job.sides[SRC].length,
                  threads = osm_context_threads(context);
    if (rows == 1 || length >= HUGE_ROW ||
        (length >= SHARED_ROW && rows < 2 * threads && rows % threads != 0))
        return share_each_row(&job);
    return share_rows(&job, job.sides[INDICES].length > length / 8 ? 64 : 16);
}
