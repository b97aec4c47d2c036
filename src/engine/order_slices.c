/* Grouping a tensor's elements, or its slices along an axis. Slices are read as one stream of bits each, of
 * which an element gives only those that its column's range needs. A round groups them by a *code*: the
 * number of their group so far, followed by as many further bits as fit. */
#include "core/error.h"
#include "engine/order.h"

typedef struct slices_job {
    osm_team team;
    const osm_grouping *grouping;
    osm_view columns; /* the first slice */
    osm_line column;  /* the one being read */
    int64_t next_column;
    osm_key_range keys;
    int unread; /* of the column's bits */
    uint64_t *codes;
    int64_t *numbers;
    /* One step of making the codes: they take `bits` more from the column. */
    const uint64_t *earlier;
    int bits;
    int64_t groups;
    bool is_last;
    osm_groups out;
    osm_view own; /* of the numbers */
} slices_job;

/* Goes on to a column that has bits to give. False if there is none. */
static bool has_more_bits(slices_job *job) {
    while (job->unread == 0 && job->next_column < job->columns.count) {
        job->column.data = job->columns.data + osm_view_offset(&job->columns, job->next_column++);
        job->keys = osm_measure_line(&job->team, &job->column, false);
        job->unread = osm_bit_width(job->keys.high - job->keys.low);
    }
    return job->unread > 0;
}

static void extend_codes(void *job_pointer, const osm_chunk *chunk) {
    const slices_job *job = job_pointer;
    const osm_packing packing = {job->column.dtype, false, 8, job->unread, 0, job->keys.low};
    const int bits = job->bits;
    const uint64_t mask = UINT64_MAX >> (64 - bits), *earlier = job->earlier;
    uint64_t words[OSM_KEY_STEP], *codes = job->codes;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        osm_pack_line(job->team.kernels, &job->column, &packing, begin, n, (char *)words);
        for (int64_t i = 0; i < n; i++)
            codes[begin + i] = earlier[begin + i] << (bits - 1) << 1 | (words[i] & mask);
    }
}

static void make_codes(slices_job *job) {
    const osm_split split = osm_share_out(&job->team, job->column.length, 32, OSM_MAX_THREADS);
    job->earlier = (const uint64_t *)job->numbers;
    for (int room = 64 - osm_bit_width((uint64_t)job->groups - 1); room > 0 && has_more_bits(job);
         room -= job->bits) {
        job->bits = (int)osm_min(room, job->unread);
        job->unread -= job->bits;
        osm_run_chunks(job->team.context, &split, extend_codes, job);
        job->earlier = job->codes;
    }
}

/* The numbers receive a round's inverse or, in the last, its first indices. */
static osm_status provide_round(void *job_pointer, int64_t count, osm_groups *groups) {
    slices_job *job = job_pointer;
    job->groups = count;
    job->is_last = count == job->column.length || !has_more_bits(job);
    const int64_t length = job->is_last ? count : job->column.length;
    job->own = osm_view_of_line((osm_line){(char *)job->numbers, length, 8, OSM_INT64});
    if (!job->is_last) {
        *groups = (osm_groups){.inverse = &job->own};
        return OSM_OK;
    }
    OSM_TRY(job->grouping->provide(job->grouping->user, count, &job->out));
    *groups = (osm_groups){NULL, &job->own, job->out.inverse, job->out.counts};
    return OSM_OK;
}

static osm_status group_slices(slices_job *job) {
    const osm_context *context = job->team.context;
    const osm_grouping *grouping = job->grouping;
    const int64_t length = job->column.length;
    memset(job->codes, 0, 2 * (size_t)length * sizeof *job->codes);
    for (job->groups = 1; !job->is_last;) {
        make_codes(job);
        OSM_TRY(
            osm_group_line(&job->team, &(osm_line){(const char *)job->codes, length, 8, OSM_UINT64},
                           &(osm_grouping){.may_want_indices = true, .provide = provide_round, .user = job}));
    }
    if (job->out.values && job->out.values->count > 0)
        osm_take_indexed(context, &(osm_indexing){OSM_INDEX_TAKE, grouping->axis, &job->own, grouping->src,
                                                  job->out.values});
    return job->out.firsts ? osm_cpu_copy(context, &job->own, job->out.firsts) : OSM_OK;
}

static osm_status group_elements(const osm_team *team, const osm_grouping *grouping, osm_scratch *scratch) {
    osm_view *src = grouping->src;
    osm_views_merge(&src, 1);
    osm_line line = osm_line_of(src);
    if (src->rank > 1) {
        OSM_TRY(osm_scratch_acquire(team->context, (size_t)(src->count * src->width), scratch));
        osm_view packed;
        osm_view_packed(&packed, scratch->memory, src->dtype, src);
        OSM_TRY(osm_cpu_copy(team->context, src, &packed));
        line = (osm_line){scratch->memory, line.length, src->width, src->dtype};
    }
    return osm_group_line(team, &line, grouping);
}

osm_status osm_cpu_group(const osm_context *context, const osm_grouping *grouping) {
    const osm_view *src = grouping->src;
    const int axis = grouping->axis;
    const int64_t length = axis < 0 ? src->count : src->shape[axis];
    slices_job job = {{context, osm_context_kernels(context)}, grouping};
    osm_scratch scratch = {0};
    osm_status status = OSM_OK;
    if (length == 0)
        return grouping->provide(grouping->user, 0, &job.out);
    if (length > OSM_MAX_SPAN / 16)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory to group so many");
    if (axis < 0) {
        status = group_elements(&job.team, grouping, &scratch);
    } else {
        OSM_TRY(osm_scratch_acquire(context, 2 * (size_t)length * sizeof *job.codes, &scratch));
        job.codes = scratch.memory;
        job.numbers = (int64_t *)job.codes + length;
        job.column = (osm_line){NULL, length, src->strides[axis], src->dtype};
        job.columns = *src;
        job.columns.count /= length;
        job.columns.shape[axis] = 1;
        status = group_slices(&job);
    }
    osm_scratch_release(context, &scratch);
    return status;
}
