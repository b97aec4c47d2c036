/* Grouping a line's equal elements. Keys of a small range are counted in a table, and others are sorted.
 * Either way the groups are then the set bits of a selection, over the table or over the sorted line. */
#include "core/error.h"
#include "engine/bitmap.h"
#include "engine/order.h"

typedef struct group_job {
    const osm_team *team;
    const osm_line *line;
    osm_selection groups;
    osm_groups out;
    osm_packing packing; /* of the table's places or the sorted words, if there are any */
    /* By table: so many tables of counts, which threads fill side by side. The first then gets the groups'
     * numbers. */
    uint32_t *tables;
    int64_t range, table_count, tables_each;
    /* By sorting: bare words, or else the elements and their indices. */
    osm_line sorted;
    const int64_t *indices;
} group_job;

static void store(const group_job *job, const void *packed, const osm_view *out, int64_t begin, int64_t n) {
    if (out && n > 0)
        osm_scatter_range(job->team->kernels, packed, out, begin, n);
}

static osm_status mark_groups(group_job *job, int64_t positions, osm_chunk_fn *mark) {
    const osm_context *context = job->team->context;
    osm_plan_selection(context, &job->groups, positions, 16, NULL);
    OSM_TRY(osm_find_room_for_bits(context, &job->groups));
    osm_run_chunks(context, &job->groups.split, mark, job);
    osm_total_selection(&job->groups);
    return OSM_OK;
}

static osm_status make_outputs(group_job *job, const osm_grouping *grouping) {
    OSM_TRY(grouping->provide(grouping->user, job->groups.count, &job->out));
    osm_view *const outs[] = {job->out.values, job->out.firsts, job->out.inverse, job->out.counts};
    for (size_t i = 0; i < OSM_LENGTH(outs); i++)
        if (outs[i])
            osm_views_merge(&outs[i], 1);
    return OSM_OK;
}

static void store_keys(const group_job *job, const char *words, int64_t group, int64_t n) {
    osm_block elements;
    job->team->kernels->order->unkey((size_t)n, words, &job->packing, elements.bytes);
    store(job, elements.bytes, job->out.values, group, n);
}

/* A key does not say which zero, NaN or true byte came first. `value` is that of the group with this key. */
static void respell(const group_job *job, char *value, uint64_t key) {
    const osm_kernels *kernels = job->team->kernels;
    const osm_line *line = job->line;
    const osm_packing bare = osm_bare_keys(line->dtype, false);
    uint64_t bits[OSM_KEY_STEP / 64];
    osm_block keys;
    for (int64_t begin = 0, n; begin < line->length; begin += n) {
        n = osm_min(line->length - begin, OSM_KEY_STEP);
        osm_pack_line(kernels, line, &bare, begin, n, keys.bytes);
        if (osm_mark_range(kernels, n, keys.bytes, bare.width, (osm_key_range){key, key}, bits) > 0) {
            memcpy(value, line->data + (begin + osm_find_bit(bits, 0, n, true)) * line->step,
                   (size_t)osm_width(line->dtype));
            return;
        }
    }
}

static void respell_values(const group_job *job) {
    const osm_view *values = job->out.values;
    if (values && values->dtype == OSM_BOOL)
        respell(job, values->data + (job->groups.count - 1) * values->strides[0], 1);
    if (!values || !osm_dtype_in(values->dtype, OSM_SET_FLOAT))
        return;
    const osm_packing bare = osm_bare_keys(values->dtype, false);
    const uint64_t several[] = {osm_key_of_zero(values->dtype), osm_key_of_nan(values->dtype)};
    for (size_t i = 0; i < OSM_LENGTH(several); i++) {
        for (int64_t low = 0, high = job->groups.count; low < high;) {
            const int64_t middle = low + (high - low) / 2;
            char *value = values->data + middle * values->strides[0], word[8];
            job->team->kernels->order->pack(1, value, &bare, 0, word);
            const uint64_t key = osm_load_bits(word, (size_t)bare.width);
            if (key == several[i])
                respell(job, value, key);
            low = key <= several[i] ? middle + 1 : low;
            high = key >= several[i] ? middle : high;
        }
    }
}

static void count_chunk(void *job_pointer, const osm_chunk *chunk) {
    const group_job *job = job_pointer;
    uint32_t *own = job->tables + chunk->index * job->tables_each * job->range;
    memset(own, 0, (size_t)(job->tables_each * job->range) * sizeof *own);
    osm_count_words(job->team->kernels, job->line, &job->packing, chunk, job->range,
                    job->tables_each > 1 ? job->range : 0, own);
}

static void mark_counted(void *job_pointer, const osm_chunk *chunk) {
    group_job *job = job_pointer;
    const osm_kernels *kernels = job->team->kernels;
    uint64_t *bits = job->groups.bits + chunk->begin / 64, more[OSM_KEY_STEP / 64];
    memset(bits, 0, (size_t)osm_words(chunk->end - chunk->begin) * sizeof *bits);
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        for (int64_t table = 0; table < job->table_count; table++) {
            osm_mark_range(kernels, n, (const char *)(job->tables + table * job->range + begin), 4,
                           (osm_key_range){1, UINT32_MAX}, more);
            for (int64_t word = 0; word < osm_words(n); word++)
                job->groups.bits[begin / 64 + word] |= more[word];
        }
    }
    job->groups.before[chunk->index + 1] =
        (int64_t)kernels->count_bits((size_t)(chunk->end - chunk->begin), bits);
}

static void deliver_counted(void *job_pointer, const osm_chunk *chunk) {
    const group_job *job = job_pointer;
    uint32_t places[OSM_KEY_STEP];
    int64_t counts[OSM_KEY_STEP], group = job->groups.before[chunk->index];
    for (int64_t begin = chunk->begin; begin < chunk->end; begin += OSM_KEY_STEP) {
        const int64_t n = (int64_t)job->team->kernels->positions[OSM_X32](
            (size_t)osm_min(chunk->end - begin, OSM_KEY_STEP), job->groups.bits + begin / 64, begin, places,
            OSM_KEY_STEP);
        store_keys(job, (const char *)places, group, n);
        for (int64_t table = 0; job->out.counts && table < job->table_count; table++)
            for (int64_t i = 0; i < n; i++)
                counts[i] = (table > 0 ? counts[i] : 0) + job->tables[table * job->range + places[i]];
        store(job, counts, job->out.counts, group, n);
        for (int64_t i = 0; (job->out.inverse || job->out.firsts) && i < n; i++)
            job->tables[places[i]] = (uint32_t)(group + i);
        group += n;
    }
}

static void look_groups_up(const group_job *job, int64_t begin, int64_t n, int64_t *groups) {
    const int64_t last = job->range - 1;
    const uint32_t *table = job->tables;
    uint32_t places[OSM_KEY_STEP];
    osm_pack_line(job->team->kernels, job->line, &job->packing, begin, n, (char *)places);
    OSM_UNROLLED
    for (int64_t i = 0; i < n; i++)
        groups[i] = table[osm_min(places[i], last)];
}

static void invert_counted(void *job_pointer, const osm_chunk *chunk) {
    const group_job *job = job_pointer;
    const osm_view *inverse = job->out.inverse;
    int64_t groups[OSM_KEY_STEP];
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        look_groups_up(job, begin, n, osm_view_is_flat(inverse) ? (int64_t *)inverse->data + begin : groups);
        store(job, groups, osm_view_is_flat(inverse) ? NULL : inverse, begin, n);
    }
}

/* Backwards, so that the first is written last. Few groups have usually all appeared early in the line. One
 * that is not yet found has the last index, and keeps it if another thread has changed its elements. */
static void find_firsts(const group_job *job) {
    const osm_view *firsts = job->out.firsts;
    const int64_t count = job->groups.count, step = firsts->strides[0];
    const uint64_t last = (uint64_t)job->line->length - 1;
    int64_t groups[OSM_KEY_STEP], missing = count;
    for (int64_t group = 0; group < count; group++)
        osm_store_bits(firsts->data + group * step, last, 8);
    for (int64_t length = 16 * count; missing > 0; length *= 16) {
        for (int64_t end = osm_min(length, job->line->length), n; end > 0; end -= n) {
            n = osm_min(end, OSM_KEY_STEP);
            if (job->out.inverse)
                osm_gather_range(job->team->kernels, job->out.inverse, end - n, n, groups);
            else
                look_groups_up(job, end - n, n, groups);
            for (int64_t i = n - 1; i >= 0; i--)
                osm_store_bits(firsts->data + osm_min(groups[i], count - 1) * step, (uint64_t)(end - n + i),
                               8);
        }
        missing = 0;
        for (int64_t group = 0; group < count && length < job->line->length; group++)
            missing += osm_load_bits(firsts->data + group * step, 8) == last;
    }
}

static osm_status group_by_table(group_job *job, const osm_grouping *grouping, osm_scratch *scratch) {
    enum {
        SMALL_TABLE = 1024 /* its counts come again so soon that they would wait for each other */
    };
    const osm_team *team = job->team;
    const int64_t length = job->line->length;
    osm_split split = osm_share_out(team, length, 16, (int)osm_min(length / job->range + 1, OSM_MAX_THREADS));
    split.chunk_size = osm_min(split.chunk_size, INT32_MAX);
    split.chunks = (int)osm_ceil_div(length, split.chunk_size);
    job->tables_each = job->range <= osm_min(SMALL_TABLE, split.chunk_size / 16) ? 4 : 1;
    job->table_count = job->tables_each * split.chunks;
    OSM_TRY(osm_scratch_acquire(team->context, (size_t)(job->table_count * job->range) * sizeof *job->tables,
                                scratch));
    job->tables = scratch->memory;
    osm_run_chunks(team->context, &split, count_chunk, job);
    OSM_TRY(mark_groups(job, job->range, mark_counted));
    OSM_TRY(make_outputs(job, grouping));
    osm_run_chunks(team->context, &job->groups.split, deliver_counted, job);
    split = osm_share_out(team, length, 16, OSM_MAX_THREADS);
    if (job->out.inverse)
        osm_run_chunks(team->context, &split, invert_counted, job);
    if (job->out.firsts)
        find_firsts(job);
    respell_values(job);
    return OSM_OK;
}

static void mark_sorted(void *job_pointer, const osm_chunk *chunk) {
    enum {
        STEP = OSM_KEY_STEP / 2
    };
    group_job *job = job_pointer;
    const osm_kernels *kernels = job->team->kernels;
    const osm_packing bare = osm_bare_keys(job->sorted.dtype, false);
    const osm_dtype as = osm_integer_dtype(bare.width, true);
    char differs[STEP];
    osm_block keys;
    size_t count = 0;
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        n = osm_min(chunk->end - begin, STEP);
        const int64_t known = begin == 0; /* to start a group, having no neighbour before it */
        osm_pack_line(kernels, &job->sorted, &bare, begin + known - 1, n - known + 1, keys.bytes);
        differs[0] = 1;
        kernels->apply((size_t)(n - known),
                       (const char *[OSM_MAX_ARITY]){keys.bytes, keys.bytes + bare.width}, differs + known,
                       OSM_FUNCTION_UNEQUAL, as);
        count += kernels->compare_to_bits[OSM_BOOL]((size_t)n, differs, &(osm_predicate){.negate = true},
                                                    job->groups.bits + begin / 64);
    }
    job->groups.before[chunk->index + 1] = (int64_t)count;
}

/* For the n sorted elements from `begin` on, of which any that start no group are in group `before` - 1. */
static void invert_sorted(const group_job *job, int64_t begin, int64_t n, int64_t before) {
    const osm_view *inverse = job->out.inverse;
    int64_t groups[OSM_KEY_STEP], offsets[OSM_KEY_STEP];
    for (int64_t i = 0, group = before - 1; i < n; i++) {
        groups[i] = group += (int64_t)(job->groups.bits[(uint64_t)(begin + i) / 64] >> (uint64_t)i % 64 & 1);
        offsets[i] = osm_view_offset(inverse, job->indices[begin + i]);
    }
    job->team->kernels->put_rows(&(osm_box){1, n, 1, (const char *)groups, inverse->data, {0, 8}, {0, 1}},
                                 NULL, offsets, 0, 8);
}

static void deliver_sorted(void *job_pointer, const osm_chunk *chunk) {
    const group_job *job = job_pointer;
    const osm_kernels *kernels = job->team->kernels;
    const int width = osm_width(job->sorted.dtype);
    int64_t starts[OSM_KEY_STEP + 1], group = job->groups.before[chunk->index];
    osm_block packed;
    for (int64_t begin = chunk->begin, length, n; begin < chunk->end; begin += length, group += n) {
        const uint64_t *bits = job->groups.bits + begin / 64;
        length = osm_min(chunk->end - begin, OSM_KEY_STEP);
        n = (int64_t)kernels->compress[osm_width_slot(width)](
            (size_t)length, bits, job->sorted.data + begin * width, packed.bytes, OSM_KEY_STEP);
        if (job->indices)
            store(job, packed.bytes, job->out.values, group, n);
        else
            store_keys(job, packed.bytes, group, n);
        if (job->indices && job->out.firsts) {
            kernels->compress[OSM_X64]((size_t)length, bits, job->indices + begin, packed.bytes,
                                       OSM_KEY_STEP);
            store(job, packed.bytes, job->out.firsts, group, n);
        }
        if (job->out.counts && n > 0) {
            kernels->positions[OSM_X64]((size_t)length, bits, begin, starts, OSM_KEY_STEP);
            starts[n] = osm_find_bit(job->groups.bits, begin + length, job->sorted.length, true);
            kernels->apply((size_t)n, (const char *[OSM_MAX_ARITY]){(char *)(starts + 1), (char *)starts},
                           packed.bytes, OSM_FUNCTION_SUB, OSM_INT64);
            store(job, packed.bytes, job->out.counts, group, n);
        }
        if (job->indices && job->out.inverse)
            invert_sorted(job, begin, length, group);
    }
}

static bool repeats_much(const group_job *job) {
    const int64_t count = osm_min(job->line->length / 8, OSM_KEY_STEP);
    const size_t width = (size_t)osm_bare_keys(job->line->dtype, false).width;
    osm_block keys;
    int64_t repeats = 0;
    if (count < 32)
        return false;
    osm_sample_line(job->team->kernels, job->line, false, count, &keys);
    for (size_t i = 1; i < (size_t)count; i++)
        repeats += osm_load_bits(keys.bytes + i * width, width) ==
                   osm_load_bits(keys.bytes + (i - 1) * width, width);
    return repeats > count / 3;
}

/* Has the outputs made, and finds each element among the groups' values. Then bare words will do. */
static osm_status invert_by_searching(group_job *job, const osm_grouping *grouping, void *memory) {
    const osm_line *line = job->line;
    osm_view values =
                 osm_view_of_line((osm_line){memory, job->groups.count, osm_width(line->dtype), line->dtype}),
             sought = osm_view_of_line(*line);
    job->out = (osm_groups){&values};
    osm_run_chunks(job->team->context, &job->groups.split, deliver_sorted, job);
    OSM_TRY(make_outputs(job, grouping));
    OSM_TRY(
        osm_cpu_search(job->team->context, &(osm_search){&values, &sought, job->out.inverse, line->dtype}));
    if (job->out.firsts)
        find_firsts(job);
    return OSM_OK;
}

static osm_status group_by_sorting(group_job *job, const osm_grouping *grouping, osm_scratch *scratch) {
    const osm_line *line = job->line;
    const int64_t length = line->length, width = osm_width(line->dtype);
    osm_sorting sorting = {
        *line,  false,
        1,      0,
        length, .is_bare = !grouping->may_want_indices || (grouping->wants_inverse && repeats_much(job))};
    osm_room room = {0};
    if (sorting.is_bare) {
        OSM_TRY(osm_sort_words(job->team, &sorting, &room));
        *scratch = room.scratch;
        job->packing = sorting.packing;
        job->sorted = (osm_line){sorting.words, length, job->packing.width,
                                 osm_integer_dtype(job->packing.width, false)};
    } else {
        OSM_TRY(osm_scratch_acquire(job->team->context, (size_t)(length * (8 + width)), scratch));
        job->indices = scratch->memory;
        job->sorted = (osm_line){(const char *)(job->indices + length), length, width, line->dtype};
        OSM_TRY(osm_sort_line(job->team, &sorting, &room, &job->sorted,
                              &(osm_line){scratch->memory, length, 8, OSM_INT64}));
        osm_scratch_release(job->team->context, &room.scratch);
    }
    OSM_TRY(mark_groups(job, length, mark_sorted));
    if (sorting.is_bare && grouping->wants_inverse) {
        osm_scratch values;
        OSM_TRY(osm_scratch_acquire(job->team->context, (size_t)(job->groups.count * width), &values));
        const osm_status status = invert_by_searching(job, grouping, values.memory);
        osm_scratch_release(job->team->context, &values);
        OSM_TRY(status);
    } else {
        OSM_TRY(make_outputs(job, grouping));
    }
    if (job->indices && job->out.inverse) { /* if the line changed meanwhile, the indices miss some places */
        const int64_t none = 0;
        osm_view zero;
        osm_view_constant(&zero, &none, job->out.inverse);
        osm_cpu_fill_from(job->team->context, &zero, job->out.inverse, 0);
    }
    osm_run_chunks(job->team->context, &job->groups.split, deliver_sorted, job);
    if (sorting.is_bare)
        respell_values(job);
    return OSM_OK;
}

osm_status osm_group_line(const osm_team *team, const osm_line *line, const osm_grouping *grouping) {
    group_job job;
    osm_scratch scratch = {0};
    job.team = team;
    job.line = line;
    job.groups.scratch.memory = NULL;
    job.indices = NULL;
    if (line->length == 0)
        return grouping->provide(grouping->user, 0, &job.out);
    const osm_key_range keys = osm_measure_line(team, line, false);
    const int64_t most = osm_min(grouping->may_want_indices ? 4 * line->length : line->length, INT32_MAX);
    job.range = (int64_t)(keys.high - keys.low + 1);
    job.packing = osm_packing_for(osm_bare_keys(line->dtype, false), keys, 0, 4);
    const osm_status status =
        (keys.high - keys.low < (uint64_t)most ? group_by_table : group_by_sorting)(&job, grouping, &scratch);
    osm_cpu_release(team->context, &job.groups);
    osm_scratch_release(team->context, &scratch);
    return status;
}
