#include "arrow_data.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/bodies/element.h"

int64_t unreleased;

static const form forms[] = {
    {"n", NOTHING},
    {"b", BITS},
    {"c", NUMBERS, 1, OSM_INT8},
    {"S", NUMBERS, 2, OSM_UINT16},
    {"i", NUMBERS, 4, OSM_INT32},
    {"l", NUMBERS, 8, OSM_INT64},
    {"L", NUMBERS, 8, OSM_UINT64},
    {"e", NUMBERS, 2, OSM_FP16},
    {"f", NUMBERS, 4, OSM_FP32},
    {"g", NUMBERS, 8, OSM_FP64},
    {"d:9,0", NUMBERS, 16},
    {"d:30,0", NUMBERS, 16},
    {"d:30,0,256", NUMBERS, 32},
    {"u", BYTES, 4},
    {"Z", BYTES, 8},
    {"vu", VIEWS, 16},
    {"w:0", FIXED, 0},
    {"w:3", FIXED, 3},
    {"w:70", FIXED, 70},
    {"#c", CODES, 1},
    {"#I", CODES, 4},
    {"#l", CODES, 8},
    {"+s", STRUCT},
    {"+l", LIST, 4},
    {"+L", LIST, 8},
    {"+w:0", FIXED_LIST, 0},
    {"+w:1", FIXED_LIST, 1},
    {"+w:3", FIXED_LIST, 3},
    {"+vl", LIST_VIEWS, 4},
    {"+vL", LIST_VIEWS, 8},
};

static void release_inner_schema(struct ArrowSchema *schema) {
    (void)schema;
    abort(); /* only its parent may */
}

data_type *new_type(const char *format, data_type *a, data_type *b, data_type *c) {
    static const char *const names[] = {"a", "b", "c"};
    data_type *type = allocate(sizeof *type);
    *type = (data_type){.form = forms, .children = {a, b, c}};
    while (strcmp(type->form->format, format) != 0)
        type->form++;
    const bool has_codes = type->form->layout == CODES;
    type->schema = (struct ArrowSchema){format + has_codes, "", .children = type->schemas,
                                        .dictionary = has_codes ? &a->schema : NULL, release_inner_schema};
    for (int i = 0; i < MOST_FIELDS && type->children[i] && !has_codes; i++) {
        type->schemas[type->schema.n_children++] = &type->children[i]->schema;
        type->schemas[i]->name = names[i];
    }
    return type;
}

static const char *random_format(layout first, layout last) {
    for (;;) {
        const form *f = &forms[random_between(0, LENGTH(forms) - 1)];
        if (f->layout >= first && f->layout <= last)
            return f->format;
    }
}

data_type *random_type(int depth) {
    if (depth == 0 || random_between(0, 2) == 0)
        return new_type(random_format(random_between(0, 2) ? NOTHING : BYTES, VIEWS), NULL, NULL, NULL);
    const bool is_struct = random_between(0, 2) == 0;
    data_type *children[MOST_FIELDS] = {0};
    for (int64_t i = is_struct ? random_between(0, MOST_FIELDS) : 1; i-- > 0;)
        children[i] = random_type(depth - 1);
    return new_type(is_struct ? "+s" : random_format(CODES, LIST_VIEWS), children[0], children[1],
                    children[2]);
}

data_type *random_comparable_type(void) {
    const char *format = random_between(0, 3) ? random_format(BITS, NUMBERS) : random_format(BYTES, VIEWS);
    data_type *type = new_type(format, NULL, NULL, NULL);
    return random_between(0, 3) ? type : new_type(random_format(CODES, CODES), type, NULL, NULL);
}

void free_type(data_type *type) {
    for (int i = 0; i < MOST_FIELDS && type->children[i]; i++)
        free_type(type->children[i]);
    free(type);
}

static void release_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
    unreleased--;
}

struct ArrowSchema schema_of(const data_type *type) {
    struct ArrowSchema schema = type->schema;
    schema.release = release_schema;
    unreleased++;
    return schema;
}

enum {
    MOST_BUFFERS = 5,
    ENTRIES = 30,
    SHARED_BYTES = 200
};

typedef struct holdings {
    guarded pages[MOST_BUFFERS];
    const void *buffers[MOST_BUFFERS];
    struct ArrowArray children[MOST_FIELDS], *pointers[MOST_FIELDS];
} holdings;

static void release_array(struct ArrowArray *array) {
    holdings *own = array->private_data;
    for (int i = 0; i < MOST_FIELDS; i++)
        if (own->children[i].release)
            own->children[i].release(&own->children[i]);
    for (int i = 0; i < MOST_BUFFERS; i++)
        if (own->pages[i].start)
            unmap_guarded(own->pages[i]);
    free(own);
    array->release = NULL;
    unreleased--;
}

/* Of random bytes. One of no bytes is NULL. */
static char *add_buffer(struct ArrowArray *array, int64_t bytes) {
    holdings *own = array->private_data;
    const int64_t index = array->n_buffers++, placement = random_between(0, 3);
    if (bytes == 0)
        return NULL;
    const guarded pages = own->pages[index] = map_guarded((size_t)bytes + 1);
    char *buffer = placement < 2 ? pages.start + placement : pages.end - bytes;
    random_bytes(buffer, (size_t)bytes);
    own->buffers[index] = buffer;
    return buffer;
}

static int64_t load(const void *buffer, int64_t index, int64_t width) {
    int64_t value = 0;
    memcpy(&value, (const char *)buffer + index * width, (size_t)width);
    return value;
}

static void store(char *buffer, int64_t index, int64_t width, int64_t value) {
    memcpy(buffer + index * width, &value, (size_t)width);
}

static bool bit(const void *buffer, int64_t index) {
    return load(buffer, index / 8, 1) >> index % 8 & 1;
}

void store_number(const form *f, int64_t number, void *element) {
    memset(element, 0, (size_t)f->width);
    if (f->dtype == OSM_FP64)
        memcpy(element, &(double){(double)number}, sizeof(double));
    else if (f->dtype == OSM_FP32 || f->dtype == OSM_FP16)
        osm_store_from_fp32(element, (float)number, f->dtype);
    else
        store(element, 0, 1, number);
}

void random_truths(bool *truths, int64_t count) {
    static const int percents[] = {0, 1, 20, 50, 50, 97, 100};
    const int64_t percent = percents[random_between(0, LENGTH(percents) - 1)],
                  run = random_between(0, 2) ? 1 : random_between(2, 300);
    for (int64_t i = 0; i < count; i++)
        truths[i] = i % run == 0 ? random_between(0, 99) < percent : truths[i - 1];
}

static void add_validity(struct ArrowArray *array, int64_t end) {
    char *bitmap = add_buffer(array, random_between(0, 1) * ((end + 7) / 8));
    for (int64_t i = 0, is_mostly_valid = random_between(0, 1); bitmap && is_mostly_valid && i < end; i += 8)
        if (random_between(0, 9) > 0)
            store(bitmap, i / 8, 1, 0xff);
    for (int64_t i = array->offset; bitmap && i < end; i++)
        array->null_count += !bit(bitmap, i);
    if (random_between(0, 2) == 0)
        array->null_count = -1;
}

/* Returns the last. */
static int64_t add_offsets(struct ArrowArray *array, int64_t width, int64_t end, int64_t longest) {
    char *offsets = add_buffer(array, (end + (end > 0)) * width);
    int64_t last = 0;
    for (int64_t i = 0; offsets && i <= end; i++)
        store(offsets, i, width, last += random_between(0, longest));
    return last;
}

static char *add_letters(struct ArrowArray *array, int64_t bytes, bool has_few) {
    char *letters = add_buffer(array, bytes);
    return letters && has_few ? memset(letters, 'a', (size_t)bytes) : letters;
}

/* Those of null rows keep their random bytes. */
static void add_views(struct ArrowArray *array, int64_t end, bool has_few) {
    char *views = add_buffer(array, 16 * end);
    const int64_t buffers = random_between(0, 2);
    for (int64_t i = 0; i < buffers; i++)
        add_letters(array, SHARED_BYTES, has_few);
    char *sizes = add_buffer(array, 8 * buffers);
    for (int64_t i = 0; i < buffers; i++)
        store(sizes, i, 8, SHARED_BYTES);
    for (int64_t i = 0; i < end; i++) {
        const int64_t length = random_between(0, buffers > 0 ? FEW_VALUES - 1 : 12);
        char *view = views + 16 * i;
        if (array->buffers[0] && !bit(array->buffers[0], i))
            continue;
        store(view, 0, 4, length);
        if (has_few)
            memset(view + 4, 'a', 12);
        if (length <= 12) {
            memset(view + 4 + length, 0, (size_t)(12 - length));
            continue;
        }
        store(view, 2, 4, random_between(0, buffers - 1));
        store(view, 3, 4, random_between(0, 1) * (SHARED_BYTES - length));
    }
}

/* Each is below `limit`, unless its row is null and `only_valid` is set. */
static void add_numbers(struct ArrowArray *array, const form *f, int64_t end, int64_t limit,
                        bool only_valid) {
    char *numbers = add_buffer(array, end * f->width);
    for (int64_t i = 0; i < end; i++)
        if (!only_valid || !array->buffers[0] || bit(array->buffers[0], i))
            store_number(f, random_between(0, limit - 1), numbers + i * f->width);
}

/* Returns the length of its children. */
static int64_t add_values(struct ArrowArray *array, const form *f, int64_t end, bool has_few) {
    const int64_t longest = has_few ? FEW_VALUES - 1 : (int64_t[]){0, 3, 30, 90}[random_between(0, 3)];
    switch (f->layout) {
    case BITS: add_buffer(array, (end + 7) / 8); return 0;
    case BYTES: add_letters(array, add_offsets(array, f->width, end, longest), has_few); return 0;
    case VIEWS: add_views(array, end, has_few); return 0;
    case CODES: add_numbers(array, f, end, ENTRIES, true); return ENTRIES;
    case STRUCT: return end;
    case LIST: return add_offsets(array, f->width, end, longest > 0 ? 3 : 0);
    case FIXED_LIST: return end * f->width;
    case LIST_VIEWS:
        add_numbers(array, f, end, ENTRIES - 3, false);
        add_numbers(array, f, end, 4, false);
        return ENTRIES;
    default: has_few ? add_numbers(array, f, end, FEW_VALUES, true) : (void)add_buffer(array, end * f->width);
    }
    return 0;
}

void random_array(const data_type *type, int64_t length, bool has_few, struct ArrowArray *array) {
    holdings *own = allocate(sizeof *own);
    const int64_t offset = random_between(0, 1) ? 0 : random_between(1, 70);
    *array = (struct ArrowArray){length,
                                 0,
                                 offset,
                                 0,
                                 type->schema.n_children,
                                 own->buffers,
                                 own->pointers,
                                 type->schema.dictionary ? own->children : NULL,
                                 release_array,
                                 own};
    unreleased++;
    if (type->form->layout == NOTHING) {
        array->null_count = length;
        return;
    }
    add_validity(array, offset + length);
    const int64_t items = add_values(array, type->form, offset + length, has_few);
    for (int i = 0; i < MOST_FIELDS && type->children[i]; i++)
        random_array(type->children[i], items, has_few, own->pointers[i] = &own->children[i]);
}

static int64_t mixed(int64_t hash, int64_t value) {
    return (int64_t)(((uint64_t)hash + (uint64_t)value + 2) * 0x9e3779b97f4a7c15U >> 1);
}

static int64_t value_of_bytes(const void *buffer, int64_t begin, int64_t length) {
    int64_t hash = 0;
    bool is_few = true;
    for (int64_t i = begin; i < begin + length; i++) {
        hash = mixed(hash, load(buffer, i, 1));
        is_few &= load(buffer, i, 1) == 'a';
    }
    return is_few ? length : hash;
}

static int64_t value_of_number(const form *f, const char *element) {
    char few[32];
    const double real = f->dtype == OSM_FP64 ? osm_load_fp64(element)
                        : f->dtype == OSM_FP32 || f->dtype == OSM_FP16
                            ? (double)osm_load_as_fp32(element, f->dtype)
                            : (double)load(element, 0, 1);
    const int64_t number = real >= 0 && real < FEW_VALUES ? (int64_t)real : 0;
    store_number(f, number, few);
    return memcmp(few, element, (size_t)f->width) == 0 ? number : value_of_bytes(element, 0, f->width);
}

static int64_t value_of_items(const data_type *type, const struct ArrowArray *array, int64_t begin,
                              int64_t count) {
    int64_t hash = 0;
    for (int64_t i = begin; i < begin + count; i++)
        hash = mixed(hash, value_at(type->children[0], array->children[0], i));
    return hash;
}

int64_t value_at(const data_type *type, const struct ArrowArray *array, int64_t row) {
    const int64_t at = array->offset + row, width = type->form->width;
    const void **buffers = array->buffers;
    if (row < 0 || row >= array->length)
        abort();
    if (type->form->layout == NOTHING || (buffers[0] && !bit(buffers[0], at)))
        return NO_VALUE;
    int64_t hash = 0;
    switch (type->form->layout) {
    case BITS: return bit(buffers[1], at);
    case NUMBERS: return value_of_number(type->form, (const char *)buffers[1] + at * width);
    case FIXED: return value_of_bytes(buffers[1], at * width, width);
    case CODES: return value_at(type->children[0], array->dictionary, load(buffers[1], at, width));
    case FIXED_LIST: return value_of_items(type, array, at * width, width);
    case LIST_VIEWS:
        return value_of_items(type, array, load(buffers[1], at, width), load(buffers[2], at, width));
    case VIEWS: {
        const int64_t length = load(buffers[1], 4 * at, 4);
        return length <= 12 ? value_of_bytes(buffers[1], 16 * at + 4, length)
                            : value_of_bytes(buffers[2 + load(buffers[1], 4 * at + 2, 4)],
                                             load(buffers[1], 4 * at + 3, 4), length);
    }
    case STRUCT:
        for (int64_t i = 0; i < array->n_children; i++)
            hash = mixed(hash, value_at(type->children[i], array->children[i], at));
        return hash;
    default: {
        const int64_t begin = load(buffers[1], at, width), length = load(buffers[1], at + 1, width) - begin;
        return type->form->layout == LIST ? value_of_items(type, array, begin, length)
                                          : value_of_bytes(buffers[2], begin, length);
    }
    }
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    const producer *p = stream->private_data;
    *schema = schema_of(p->type);
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *array) {
    producer *p = stream->private_data;
    if (p->next == p->fails_at)
        return EIO;
    *array = p->next < p->count ? p->chunks[p->next++] : (struct ArrowArray){0};
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the disk is gone";
}

static void release_stream(struct ArrowArrayStream *stream) {
    for (producer *p = stream->private_data; p->next < p->count; p->next++)
        release_array(&p->chunks[p->next]);
    stream->release = NULL;
    unreleased--;
}

void open_producer(producer *p, const data_type *type, int64_t rows, bool has_few, int64_t *values) {
    *p = (producer){type,
                    .count = (int)random_between(rows > 0, random_between(0, 1) ? 1 : MOST_CHUNKS),
                    .fails_at = -1,
                    {get_schema, get_next, get_last_error, release_stream, p}};
    unreleased++;
    for (int i = 0; i < p->count; i++) {
        const int64_t length = i + 1 == p->count ? rows : random_between(0, rows) / random_between(1, 4);
        random_array(type, length, has_few, &p->chunks[i]);
        for (int64_t row = 0; values && row < length; row++)
            *values++ = value_at(type, &p->chunks[i], row);
        rows -= length;
    }
}

osm_context *random_context(void) {
    osm_context *context = NULL;
    while (!context) {
        const osm_isa isa = (osm_isa)random_between(OSM_ISA_SCALAR, OSM_ISA_NEON);
        context = context_for(isa, (int)random_between(1, 5));
    }
    return context;
}
