#include "predicate/key_set.h"

#include "core/error.h"
#include "core/promotion.h"
#include "predicate/compare.h"

static void add_to_node(const osm_word_set *set, uint64_t node, uint64_t word) {
    const size_t width = (size_t)set->width;
    for (;; node = node + 1 < set->count ? node + 1 : 0) {
        char *slot = set->data + node * OSM_NODE_BYTES;
        for (const char *end = slot + OSM_NODE_BYTES; slot < end; slot += width) {
            const uint64_t held = osm_load_bits(slot, width);
            if (held == 0 || held == word) {
                osm_store_bits(slot, word, width);
                return;
            }
        }
    }
}

static void add_members(const osm_key_set *set, const osm_kernels *kernels, const osm_line *members) {
    enum {
        STEP = 64
    };
    const osm_word_set *words = &set->words;
    const size_t width = (size_t)words->width;
    char packed[STEP * 8];
    for (int64_t begin = 0, n; begin < members->length; begin += n) {
        n = osm_min(members->length - begin, STEP);
        osm_pack_line(kernels, members, &set->packing, begin, n, packed);
        for (size_t i = 0; words->form == OSM_SET_HASHED && i < (size_t)n; i++)
            __builtin_prefetch(words->data + osm_home_node(words, osm_load_bits(packed + i * width, width)) *
                                                 OSM_NODE_BYTES);
        for (size_t i = 0; i < (size_t)n; i++) {
            const uint64_t word = osm_load_bits(packed + i * width, width);
            if (words->form == OSM_SET_HASHED)
                add_to_node(words, osm_home_node(words, word), word);
            else if (words->form == OSM_SET_LISTED)
                osm_store_bits(words->data + ((size_t)begin + i) * width, word, width);
            else
                ((uint64_t *)words->data)[word / 64] |= (uint64_t)1 << word % 64;
        }
    }
}

osm_status osm_key_set_open(osm_key_set *set, const osm_team *team, const osm_line *members) {
    enum {
        LISTED_BYTES = 128,
        SMALL_BITMAP = 1 << 16,
        BITS_PER_MEMBER = 128 /* about what a hash table takes */
    };
    const osm_key_range keys =
        members->length > 0 ? osm_measure_line(team, members, false) : (osm_key_range){0};
    const uint64_t span = keys.high - keys.low;
    osm_word_set *words = &set->words;
    set->packing = osm_bare_keys(members->dtype, false);
    set->packing.least = keys.low;
    const int width = set->packing.width;
    const uint64_t count = (uint64_t)members->length;
    if (members->length * width <= LISTED_BYTES)
        *words = (osm_word_set){OSM_SET_LISTED, width, count};
    else if (span < SMALL_BITMAP || span / BITS_PER_MEMBER < count)
        *words = (osm_word_set){OSM_SET_BITMAP, width, span + 1};
    else /* three eighths full, so that hardly any node overflows */
        *words =
            (osm_word_set){OSM_SET_HASHED, width, count * (uint64_t)width / (3 * OSM_NODE_BYTES / 8) + 1};
    const size_t bytes = words->form == OSM_SET_LISTED   ? LISTED_BYTES
                         : words->form == OSM_SET_BITMAP ? (words->count / 64 + 1) * 8
                                                         : words->count * OSM_NODE_BYTES;
    OSM_TRY(osm_scratch_acquire(team->context, bytes + OSM_NODE_BYTES, &set->scratch));
    words->data =
        memset((char *)set->scratch.memory + -(uintptr_t)set->scratch.memory % OSM_NODE_BYTES, 0, bytes);
    /* Addresses differ from run to run, so no input is slow every time. */
    words->seed = osm_hash((uintptr_t)words->data ^ (uintptr_t)&keys << 16) | 1;
    add_members(set, team->kernels, members);
    return OSM_OK;
}

void osm_key_set_close(osm_key_set *set, const osm_context *context) {
    osm_scratch_release(context, &set->scratch);
}

osm_key_set osm_key_set_of_bits(const osm_kernels *kernels, osm_dtype dtype, const uint64_t *bits,
                                int64_t count) {
    osm_key_set set = {osm_bare_keys(dtype, false)};
    osm_key_range zero = {UINT64_MAX, 0};
    kernels->order->measure(1, (const char *)&(uint64_t){0}, &set.packing, &zero);
    set.packing.least = zero.low;
    set.words = (osm_word_set){OSM_SET_BITMAP, set.packing.width, (uint64_t)count, (char *)bits};
    return set;
}

void osm_key_set_find(const osm_key_set *set, const osm_kernels *kernels, int64_t n, const char *elements,
                      char *found) {
    osm_block words;
    kernels->order->pack((size_t)n, elements, &set->packing, 0, words.bytes);
    kernels->order->find_members(&set->words, (size_t)n, words.bytes, found);
}

/* Keeps those of n elements, of the widest dtype of their kind, that equal a value of `dtype`. */
static int64_t keep_representable(char *elements, int64_t n, osm_dtype widest, osm_dtype dtype) {
    int64_t kept = 0;
    for (int64_t i = 0; i < n; i++) {
        osm_value value = {widest == OSM_FP64    ? OSM_VALUE_REAL
                           : widest == OSM_INT64 ? OSM_VALUE_INT
                                                 : OSM_VALUE_UINT};
        osm_range equal;
        value.as.u = osm_load_bits(elements + 8 * i, 8);
        osm_store_bits(elements + 8 * kept, value.as.u, 8);
        kept += osm_values_where(dtype, OSM_EQUAL, osm_quantity_of(value), OSM_ROUND_NOTHING, &equal);
    }
    return kept;
}

/* Packs those of the members that can equal an element of `dtype`, as that. Returns their number. */
static int64_t pack_members(const osm_kernels *kernels, const osm_view *members, osm_dtype dtype,
                            char *packed) {
    const bool is_float = osm_dtype_in(dtype, OSM_SET_FLOAT),
               all_fit = osm_holding_both(dtype, members->dtype) == dtype;
    const osm_dtype widest = osm_dtype_in(members->dtype, OSM_SET_FLOAT) ? OSM_FP64
                             : members->dtype == OSM_UINT64              ? OSM_UINT64
                                                                         : OSM_INT64;
    const osm_predicate is_number = {.floating = {0, -INFINITY, INFINITY}};
    const int width = osm_width(dtype);
    int64_t count = 0;
    for (int64_t begin = 0, n; begin < members->count; begin += n) {
        osm_block space;
        uint64_t bits[OSM_KEY_STEP / 64];
        char *next = packed + count * width;
        n = osm_min(members->count - begin, OSM_KEY_STEP);
        if (!all_fit) {
            osm_gather_converting(kernels, members, begin, n, space.bytes, widest);
            const int64_t kept = keep_representable(space.bytes, n, widest, dtype);
            osm_convert(kernels, kept, space.bytes, widest, next, dtype);
            count += kept;
        } else if (is_float) {
            const char *elements = osm_read_as(kernels, members, begin, n, dtype, &space);
            kernels->compare_to_bits[dtype]((size_t)n, elements, &is_number, bits);
            count +=
                (int64_t)kernels->compress[osm_width_slot(width)]((size_t)n, bits, elements, next, (size_t)n);
        } else {
            osm_gather_converting(kernels, members, begin, n, next, dtype);
            count += n;
        }
    }
    return count;
}

typedef struct finding {
    const osm_kernels *kernels;
    osm_key_set set;
    const osm_view *src, *dst;
} finding;

static void find_chunk(void *job_pointer, const osm_chunk *chunk) {
    const finding *job = job_pointer;
    osm_block space;
    char own[OSM_KEY_STEP];
    for (int64_t begin = chunk->begin, n; begin < chunk->end; begin += n) {
        char *found = osm_view_is_flat(job->dst) ? job->dst->data + begin : own;
        n = osm_min(chunk->end - begin, OSM_KEY_STEP);
        osm_key_set_find(&job->set, job->kernels, n,
                         osm_read_as(job->kernels, job->src, begin, n, job->src->dtype, &space), found);
        if (found == own)
            osm_scatter_range(job->kernels, own, job->dst, begin, n);
    }
}

osm_status osm_find_among(const osm_context *context, osm_view *src, osm_view *members, osm_view *dst) {
    if (src->count == 0)
        return OSM_OK;
    if (members->count > OSM_MAX_SPAN / 32)
        return OSM_FAIL(OSM_ERR_NO_MEMORY, "no memory for a set of so many");
    finding job = {osm_context_kernels(context), .src = src, .dst = dst};
    osm_scratch packed;
    if (members->count > 0)
        osm_views_merge(&members, 1);
    OSM_TRY(osm_scratch_acquire(context, (size_t)((members->count + 1) * src->width), &packed));
    const osm_line line = {packed.memory, pack_members(job.kernels, members, src->dtype, packed.memory),
                           src->width, src->dtype};
    const osm_status status = osm_key_set_open(&job.set, &(osm_team){context, job.kernels}, &line);
    osm_scratch_release(context, &packed);
    OSM_TRY(status);
    osm_views_follow_first((osm_view *const[]){dst, src}, 2);
    const osm_split split = osm_split_work(context, src->count, 16, 64);
    osm_run_chunks(context, &split, find_chunk, &job);
    osm_key_set_close(&job.set, context);
    return OSM_OK;
}
