#include "check/case/generate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/base/random.h"
#include "check/base/slabs.h"

enum {
    FOR_ELEMENTS,
    FOR_PARAMETERS,
    FOR_THINNING,
    FOR_LOW_BITS
};
enum {
    DRAWS = CHK_BATCH_WORDS / 2,
    COIN_FLIPS = CHK_BATCH_WORDS * 32
};

__extension__ typedef unsigned __int128 uint128;

typedef struct recipe recipe;

/* Writes the first n items of a batch. */
typedef void batch_fn(const recipe *r, int64_t batch, int64_t n, char *dst);

/* Storage is made in batches of items: elements, or the parts of complex ones. */
struct recipe {
    const chk_data *data;
    chk_stream stream;
    osm_dtype dtype, item_dtype;
    int64_t item_width, batch_items;
    batch_fn *fill;
    double mean, std;
    char *storage;
    int64_t first; /* the element that `storage` starts at */
};

static uint64_t draw(const uint32_t *words, int64_t i) {
    return (uint64_t)words[DRAWS + i] << 32 | words[i];
}

/* Written so that high - low cannot overflow. */
static double between(double low, double high, uint64_t bits) {
    const double share = (double)(int64_t)(bits >> 11) * 0x1p-53;
    const double value = low * (1 - share) + high * share;
    return value < low ? low : value > high ? high : value;
}

static long double within_dtype(long double value, osm_dtype dtype) {
    return fminl(fmaxl(value, chk_dtype(dtype)->least), chk_dtype(dtype)->greatest);
}

/* Normal values have the precision of fp32, so without this a kernel that narrowed fp64 could pass. */
static void add_low_bits(const recipe *r, int64_t batch, double *values) {
    chk_stream stream = r->stream;
    stream.purpose = FOR_LOW_BITS;
    uint32_t words[CHK_BATCH_WORDS];
    chk_random_words(&stream, batch, words);
    for (int i = 0; i < CHK_BATCH_WORDS; i++)
        values[i] += (values[i] - r->mean) * ((int32_t)words[i] * 0x1p-55);
}

static void fill_normal(const recipe *r, int64_t batch, int64_t n, char *dst) {
    double values[CHK_BATCH_WORDS];
    chk_random_normals(&r->stream, batch, r->mean, r->std, values);
    if (r->item_dtype == OSM_FP64)
        add_low_bits(r, batch, values);
    chk_store(r->item_dtype, values, n, dst);
}

static void fill_uniform_floats(const recipe *r, int64_t batch, int64_t n, char *dst) {
    const double low = (double)within_dtype(r->data->low, r->dtype),
                 high = (double)within_dtype(r->data->high, r->dtype);
    uint32_t words[CHK_BATCH_WORDS];
    double values[DRAWS];
    chk_random_words(&r->stream, batch, words);
    for (int64_t i = 0; i < DRAWS; i++)
        values[i] = between(low, high, draw(words, i));
    chk_store(r->item_dtype, values, n, dst);
}

static void fill_uniform_integers(const recipe *r, int64_t batch, int64_t n, char *dst) {
    const long double high = floorl(within_dtype(r->data->high, r->dtype));
    const long double low = fminl(ceill(within_dtype(r->data->low, r->dtype)), high);
    const uint64_t first = low < 0 ? (uint64_t)(int64_t)low : (uint64_t)low;
    const uint128 choices = (uint128)(uint64_t)(high - low) + 1;
    uint32_t words[CHK_BATCH_WORDS];
    chk_random_words(&r->stream, batch, words);
    for (int64_t i = 0; i < n; i++) {
        const uint64_t value = first + (uint64_t)(draw(words, i) * choices >> 64);
        memcpy(dst + i * r->item_width, &value, (size_t)r->item_width);
    }
}

static void fill_coin_flips(const recipe *r, int64_t batch, int64_t n, char *dst) {
    uint32_t words[CHK_BATCH_WORDS];
    uint64_t flips[COIN_FLIPS / 8];
    chk_random_words(&r->stream, batch, words);
    for (int i = 0; i < COIN_FLIPS / 8; i++) {
        /* Byte k keeps bit k, and the addition carries that bit to the top of its byte. */
        const uint64_t spread = ((const uint8_t *)words)[i] * 0x0101010101010101U & 0x8040201008040201U;
        flips[i] = (spread + 0x7f7f7f7f7f7f7f7fU) >> 7 & 0x0101010101010101U;
    }
    memcpy(dst, flips, (size_t)n);
}

static void fill_random_bits(const recipe *r, int64_t batch, int64_t n, char *dst) {
    uint32_t words[CHK_BATCH_WORDS];
    chk_random_words(&r->stream, batch, words);
    memcpy(dst, words, (size_t)(n * r->item_width));
}

static void fill_listed(const recipe *r, int64_t batch, int64_t n, char *dst) {
    const int64_t period = r->data->listed_count * chk_parts(r->dtype);
    for (int64_t i = 0; i < n; i++)
        memcpy(dst + i * r->item_width,
               r->data->listed + (batch * r->batch_items + i) % period * r->item_width,
               (size_t)r->item_width);
}

/* A constant's imaginary part is 0. A bool is true for a finite value other than 0, and for inf. */
static void fill_constant(const recipe *r, int64_t batch, int64_t n, char *dst) {
    (void)batch;
    const long double value = r->data->low;
    chk_store_one(r->item_dtype, r->dtype == OSM_BOOL && isfinite(value) ? fabsl(value) : value, dst);
    if (chk_parts(r->dtype) == 2)
        chk_store_one(r->item_dtype, 0, dst + r->item_width);
    const int64_t bytes = n * r->item_width;
    for (int64_t done = chk_dtype(r->dtype)->width; done < bytes; done *= 2)
        memcpy(dst + done, dst, (size_t)chk_min(done, bytes - done));
}

static void fill_true(const recipe *r, int64_t batch, int64_t n, char *dst) {
    (void)r, (void)batch;
    memset(dst, 1, (size_t)n);
}

static void thin(const recipe *r, int64_t begin, int64_t n) {
    const int64_t width = chk_dtype(r->dtype)->width;
    chk_stream stream = r->stream;
    stream.purpose = FOR_THINNING;
    uint32_t words[CHK_BATCH_WORDS];
    for (int64_t first = begin; first < begin + n; first += CHK_BATCH_WORDS) {
        chk_random_words(&stream, first / CHK_BATCH_WORDS, words);
        for (int64_t i = 0; i < chk_min(CHK_BATCH_WORDS, begin + n - first); i++)
            if (words[i] >= r->data->density * 0x1p32)
                memset(r->storage + (first + i - r->first) * width, 0, (size_t)width);
    }
}

static void generate_slab(void *recipe_pointer, int64_t begin, int64_t n, int worker) {
    (void)worker;
    const recipe *r = recipe_pointer;
    const int64_t end = (begin + n) * chk_parts(r->dtype);
    for (int64_t item = begin * chk_parts(r->dtype); item < end; item += r->batch_items)
        r->fill(r, item / r->batch_items, chk_min(r->batch_items, end - item),
                r->storage + (item - r->first * chk_parts(r->dtype)) * r->item_width);
    if (r->data->thinned)
        thin(r, begin, n);
}

static void choose(recipe *r, batch_fn *fill, int64_t batch_items) {
    r->fill = fill;
    r->batch_items = batch_items;
}

static void draw_parameters(recipe *r) {
    chk_stream stream = r->stream;
    stream.purpose = FOR_PARAMETERS;
    uint32_t words[CHK_BATCH_WORDS];
    chk_random_words(&stream, 0, words);
    r->mean = between(r->data->mean[0], r->data->mean[1], draw(words, 0));
    r->std = between(r->data->std[0], r->data->std[1], draw(words, 1));
}

static bool is_rounded_to_fp8(const chk_arg *arg) {
    return arg->fp8 && (arg->data.kind == CHK_UNIFORM || arg->data.kind == CHK_NORMAL);
}

static recipe recipe_for(const chk_case *c, int position, uint64_t seed, void *storage) {
    const chk_data *data = &c->args[position].data;
    const osm_dtype dtype = is_rounded_to_fp8(&c->args[position]) ? OSM_FP32 : c->args[position].layout.dtype,
                    part = chk_dtype(dtype)->part;
    recipe r = {.data = data,
                .stream = {c->has_seed ? c->seed : seed, c->id, (uint32_t)position, FOR_ELEMENTS},
                .dtype = dtype,
                .item_dtype = part,
                .item_width = chk_dtype(part)->width,
                .storage = storage};
    if (data->kind == CHK_LISTED)
        choose(&r, fill_listed, CHK_BLOCK);
    else if (data->kind == CHK_RANDOM_BITS)
        choose(&r, fill_random_bits, CHK_BATCH_WORDS * 4 / r.item_width);
    else if (dtype == OSM_BOOL && data->thinned)
        choose(&r, fill_true, CHK_BLOCK);
    else if (data->kind == CHK_UNIFORM && !(data->low < data->high))
        choose(&r, fill_constant, CHK_BLOCK);
    else if (dtype == OSM_BOOL)
        choose(&r, fill_coin_flips, COIN_FLIPS);
    else if (data->kind == CHK_NORMAL)
        choose(&r, fill_normal, CHK_BATCH_WORDS);
    else
        choose(&r, chk_is_floating(dtype) ? fill_uniform_floats : fill_uniform_integers, DRAWS);
    if (data->kind == CHK_NORMAL)
        draw_parameters(&r);
    return r;
}

/* Elements [first, first + n), which start a slab and lie within it, at the start of `room`. */
static void generate_apart(const chk_case *c, int position, uint64_t seed, int64_t first, int64_t n,
                           char *room) {
    recipe r = recipe_for(c, position, seed, room);
    r.first = first;
    generate_slab(&r, first, n, 0);
    for (int64_t i = 0; is_rounded_to_fp8(&c->args[position]) && i < n; i++)
        room[i] = (char)chk_to_fp8(c->args[position].fp8, ((const float *)room)[i]);
}

void chk_generate(const chk_case *c, int position, uint64_t seed, int64_t count, void *storage) {
    if (!is_rounded_to_fp8(&c->args[position])) {
        recipe r = recipe_for(c, position, seed, storage);
        chk_for_each_slab(count, generate_slab, &r);
        return;
    }
    char *room = chk_allocate(CHK_SLAB, sizeof(float));
    for (int64_t first = 0; first < count; first += CHK_SLAB) {
        generate_apart(c, position, seed, first, chk_min(CHK_SLAB, count - first), room);
        memcpy((char *)storage + first, room, (size_t)chk_min(CHK_SLAB, count - first));
    }
    free(room);
}

void chk_generate_one(const chk_case *c, int position, uint64_t seed, int64_t index, void *element) {
    const size_t width = (size_t)chk_dtype(c->args[position].layout.dtype)->width;
    char *room = chk_allocate(CHK_SLAB, width < sizeof(float) ? sizeof(float) : width);
    generate_apart(c, position, seed, index / CHK_SLAB * CHK_SLAB, index % CHK_SLAB + 1, room);
    memcpy(element, room + (size_t)(index % CHK_SLAB) * width, width);
    free(room);
}

long double chk_generate_number(const chk_case *c, int position, uint64_t seed) {
    double parts[2] = {0};
    chk_generate(c, position, seed, 1, parts);
    return chk_load_one(chk_dtype(c->args[position].layout.dtype)->part, parts);
}
