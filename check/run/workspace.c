#include "check/run/workspace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/base/checksum.h"
#include "check/base/slabs.h"
#include "check/case/generate.h"

enum {
    GUARD_BYTES = 4096
};

/* In every floating dtype these bytes make a large negative number: never a NaN, and near no likely
 * result. */
enum {
    FIRST_POISON = 0xe0,
    LAST_POISON = 0xf7,
    INPUT_GUARD = 0xc9 /* another, or a copy from one guard zone to another would not show */
};

/* Sizes are doubles here, because a case may ask for more than 64 bits can count. */
typedef struct footprint {
    double input_at[CHK_MAX_ENTRIES], output_at[OSM_MAX_OPERANDS];
    double span;    /* bytes of address space */
    double touched; /* bytes that will be used */
    double prefix;  /* how many of those lie at the start, without a gap */
} footprint;

static const chk_arg *output_arg(const chk_binding *binding, int index) {
    return binding->output_args[index] >= 0 ? &binding->c->args[binding->output_args[index]] : NULL;
}

static int64_t output_storage_count(const chk_binding *binding, int index) {
    if (chk_output_is(binding, index, OSM_PARAM_VIEW))
        return 0;
    return output_arg(binding, index) ? chk_storage_count(output_arg(binding, index))
                                      : chk_count(&binding->call.outputs[index]);
}

/* Elements of storage to poison, for a selection of that length. Much unused capacity is left alone. */
static int64_t used_count(const chk_binding *binding, int index, int64_t length) {
    const int64_t all = output_storage_count(binding, index);
    const bool trims = chk_counted_axis(&binding->call, index) == 0 && !output_arg(binding, index) &&
                       all > CHK_SLAB && (index == 0 || !binding->call.reference->whole_output);
    return trims ? chk_min(length, all) : all;
}

static double place(footprint *f, int64_t count, int64_t used, osm_dtype dtype) {
    const double width = (double)chk_dtype(dtype)->width, at = f->span + GUARD_BYTES;
    if (f->prefix == f->span)
        f->prefix += ceil((double)used * width / 64) * 64 + 2 * GUARD_BYTES;
    f->touched += (double)used * width + 2 * GUARD_BYTES;
    f->span += ceil((double)count * width / 64) * 64 + 2 * GUARD_BYTES;
    return at;
}

static footprint lay_out(const chk_binding *binding, int64_t length) {
    footprint f = {0};
    for (int i = 0; i < binding->call.input_count; i++) {
        if (binding->input_args[i] < 0)
            continue;
        const int64_t count = chk_storage_count(&binding->c->args[binding->input_args[i]]);
        f.input_at[i] = place(&f, count, count, binding->call.inputs[i].dtype);
    }
    for (int i = 0; i < binding->call.output_count; i++)
        f.output_at[i] = place(&f, output_storage_count(binding, i), used_count(binding, i, length),
                               binding->call.outputs[i].dtype);
    return f;
}

/* A generous guess at a selection's length, from the start of each input's data. */
static int64_t estimate_length(const chk_binding *binding) {
    enum {
        SAMPLE = 32 * CHK_BLOCK
    };
    chk_call sample = binding->call;
    sample.domain = (chk_shape){1, {SAMPLE}};
    for (int i = 0; i < sample.input_count; i++) {
        const int64_t width = chk_dtype(sample.inputs[i].dtype)->width;
        const int64_t count =
            chk_max(1, chk_min(chk_storage_count(&binding->c->args[binding->input_args[i]]), SAMPLE));
        char *data = chk_allocate(SAMPLE, (size_t)width);
        chk_generate(binding->c, binding->input_args[i], binding->seed, count, data);
        for (int64_t byte = count * width; byte < SAMPLE * width; byte++)
            data[byte] = data[byte - count * width];
        sample.inputs[i] = chk_dense(sample.inputs[i].dtype, &sample.domain);
        sample.inputs[i].data = data;
    }
    int64_t kept = 0;
    for (int64_t begin = 0; begin < SAMPLE; begin += CHK_BLOCK)
        kept += binding->call.reference->expect(&sample, begin, CHK_BLOCK, NULL);
    for (int i = 0; i < sample.input_count; i++)
        free(sample.inputs[i].data);
    /* The margin is five standard deviations of such a sample. */
    return (int64_t)(fmin(1, (double)kept / SAMPLE + 0.01) * (double)chk_shape_count(&binding->call.domain));
}

static bool make_room(const chk_binding *binding, const chk_setting *setting, chk_text *shortage) {
    const int64_t positions = chk_shape_count(&binding->call.domain);
    chk_arena *arena = setting->arena;
    /* A flat sample says nothing of a selection that needs a pre-pass. */
    const bool estimates = binding->selects && !binding->call.reference->prepass && !binding->invalid &&
                           positions > 16 * CHK_SLAB;
    const footprint f = lay_out(binding, estimates ? estimate_length(binding) : positions);
    /* Beside the tensors: page tables, the operator's scratch, and the reference's notes. */
    const double need =
        setting->copies * (f.touched + f.touched / 256) +
        (double)positions * ((binding->selects ? 0.125 : 0) + binding->call.reference->note_bytes);
    if (setting->copies > 1 || need > (double)arena->resident || f.span > (double)arena->resident) {
        const bool keeps_pages = f.span <= (double)arena->mapped;
        if (!keeps_pages || need - fmin(f.prefix, (double)arena->resident) > setting->available()) {
            chk_arena_release(arena);
            const double free_bytes = setting->available();
            if (need > free_bytes)
                return chk_say(shortage, "needs %s of memory, and %s is available", chk_bytes_text(need).text,
                               chk_bytes_text(free_bytes).text);
        }
    }
    if (f.span > 0x1p52 || !chk_arena_reserve(arena, (size_t)f.span))
        return chk_say(shortage, "needs %s of address space, which the system refused",
                       chk_bytes_text(f.span).text);
    return true;
}

static void count_slab(void *workspace_pointer, int64_t begin, int64_t n, int worker) {
    (void)worker;
    const chk_workspace *workspace = workspace_pointer;
    int64_t kept = 0;
    for (int64_t done = 0; done < n; done += CHK_BLOCK)
        kept += workspace->binding->call.reference->expect(&workspace->binding->call, begin + done,
                                                           chk_min(CHK_BLOCK, n - done), NULL);
    workspace->before[begin / CHK_SLAB + 1] = kept;
}

static void measure_selection(chk_workspace *workspace) {
    chk_binding *binding = workspace->binding;
    const int64_t slabs = (workspace->length + CHK_SLAB - 1) / CHK_SLAB;
    workspace->before = chk_allocate((size_t)slabs + 1, sizeof(int64_t));
    chk_for_each_slab(workspace->length, count_slab, workspace);
    for (int64_t slab = 0; slab < slabs; slab++)
        workspace->before[slab + 1] += workspace->before[slab];
    workspace->length = workspace->before[slabs];
    if (!binding->call.reference->prepass)
        binding->call.count = workspace->length;
    for (int i = 0; i < binding->call.output_count; i++) {
        const int axis = chk_counted_axis(&binding->call, i);
        if (axis >= 0 && binding->call.outputs[i].shape[axis] < binding->call.count)
            binding->invalid = "an output is too short";
    }
}

/* An element that should equal the poison would pass unwritten. So the poison differs from the result at its
 * start and its end, where kernels drop elements. */
static uint8_t choose_poison(const chk_binding *binding) {
    const int64_t positions = binding->invalid ? 0 : chk_shape_count(&binding->call.domain);
    const int64_t n = chk_min(64, positions), width = chk_dtype(binding->call.outputs[0].dtype)->width;
    bool occurs[UINT8_MAX + 1] = {0};
    for (int end = 0; end < 2 && n > 0; end++) {
        chk_block expected[OSM_MAX_OPERANDS];
        const int64_t count =
            binding->call.reference->expect(&binding->call, end * (positions - n), n, expected);
        for (int64_t i = 0; i < count; i++)
            occurs[(uint8_t)expected[0].bytes[i * width]] = true;
    }
    uint8_t poison = FIRST_POISON;
    while (poison < LAST_POISON && occurs[poison])
        poison++;
    return poison;
}

static uint64_t input_checksum(const chk_workspace *workspace, int index) {
    const osm_tensor *input = &workspace->binding->call.inputs[index];
    const chk_region live = workspace->binding->call.input_places[index].live;
    if (!chk_is_tensor(input))
        return chk_digest(0, input->data, (size_t)chk_dtype(input->dtype)->width);
    return chk_checksum(live.start, (live.end - live.start) / 64);
}

bool chk_input_is_intact(const chk_workspace *workspace, int index) {
    return input_checksum(workspace, index) == workspace->checksums[index];
}

typedef struct fill_job {
    char *start;
    uint8_t byte;
} fill_job;

static void fill_slab(void *job_pointer, int64_t begin, int64_t n, int worker) {
    (void)worker;
    const fill_job *job = job_pointer;
    memset(job->start + begin, job->byte, (size_t)n);
}

static void prepare_output(chk_workspace *workspace, int index, char *storage) {
    chk_binding *binding = workspace->binding;
    osm_tensor *output = &binding->call.outputs[index];
    const int64_t width = chk_dtype(output->dtype)->width,
                  used = used_count(binding, index, workspace->length);
    const chk_region region = {storage - GUARD_BYTES, storage + used * width + GUARD_BYTES};
    chk_for_each_slab(region.end - region.start, fill_slab, &(fill_job){region.start, workspace->poison});
    binding->call.output_places[index] =
        (chk_place){{storage, storage + output_storage_count(binding, index) * width}, region};
    output->data =
        storage + (output_arg(binding, index) && used > 0 ? output_arg(binding, index)->offset * width : 0);
    /* In place, the target works on a second copy of the input, and the reference keeps the first. */
    if (index == 0 && binding->call.in_place_input >= 0)
        chk_generate(binding->c, binding->output_args[0], binding->seed, used, storage);
}

/* Zeros stay, and so does whatever is not finite or could cease to be. */
static void nudge_numbers(osm_dtype dtype, int64_t count, char *storage, int input, int nudge) {
    const chk_dtype_facts *part = chk_dtype(chk_dtype(dtype)->part);
    for (int64_t i = 0; i < count * chk_parts(dtype); i++, storage += part->width) {
        const long double size = fabsl(chk_load_one(part->part, storage));
        const bool grows = chk_digest(0, (int64_t[]){abs(nudge), input, i}, 3 * sizeof(int64_t)) >> 40 & 1;
        uint64_t bits = 0;
        memcpy(&bits, storage, (size_t)part->width);
        bits += !(size > 0 && size < part->greatest) ? 0 : grows == (nudge > 0) ? 1 : UINT64_MAX;
        memcpy(storage, &bits, (size_t)part->width);
    }
}

/* The earlier input that this one is, or -1. */
static int shared_with(const chk_binding *binding, int index) {
    const chk_call *call = &binding->call;
    const chk_arg *arg = &binding->c->args[binding->input_args[index]];
    const chk_region own = call->input_places[index].storage;
    for (int i = 0; i < index && arg->is_shared && call->in_place_input < 0 && !arg->result; i++) {
        const chk_arg *other = binding->input_args[i] >= 0 ? &binding->c->args[binding->input_args[i]] : NULL;
        if (other && other->is_shared && !other->result && other->layout.dtype == arg->layout.dtype &&
            chk_same_shape(&other->layout, &arg->layout) && other->offset == arg->offset &&
            memcmp(other->layout.strides, arg->layout.strides, (size_t)arg->layout.rank * sizeof(int64_t)) ==
                0 &&
            memcmp(call->input_places[i].storage.start, own.start, (size_t)(own.end - own.start)) == 0)
            return i;
    }
    return -1;
}

static void prepare_input(chk_binding *binding, int index, char *storage, int nudge) {
    const chk_arg *arg = &binding->c->args[binding->input_args[index]];
    const int64_t count = chk_storage_count(arg), width = chk_dtype(arg->layout.dtype)->width;
    chk_generate(binding->c, binding->input_args[index], binding->seed, count, storage);
    char *end = storage + count * width;
    memset(storage - GUARD_BYTES, arg->result ? LAST_POISON : INPUT_GUARD, GUARD_BYTES);
    memset(end, arg->result ? LAST_POISON : INPUT_GUARD, GUARD_BYTES);
    binding->call.input_places[index] =
        (chk_place){{storage, end}, {storage - GUARD_BYTES, end + GUARD_BYTES}};
    binding->call.inputs[index].data = storage + (count > 0 ? arg->offset * width : 0);
    if (nudge != 0 && chk_is_floating(arg->layout.dtype))
        nudge_numbers(arg->layout.dtype, count, storage, index, nudge);
    const int earlier = shared_with(binding, index);
    if (earlier >= 0) {
        binding->call.input_places[index] = binding->call.input_places[earlier];
        binding->call.inputs[index].data = binding->call.inputs[earlier].data;
    }
}

bool chk_open_workspace(chk_workspace *workspace, chk_binding *binding, const chk_setting *setting,
                        chk_text *shortage) {
    *workspace = (chk_workspace){.binding = binding, .length = chk_shape_count(&binding->call.domain)};
    chk_arena *arena = setting->arena;
    if (!make_room(binding, setting, shortage))
        return false;
    const footprint f = lay_out(binding, 0);
    for (int i = 0; i < binding->call.input_count; i++) {
        if (binding->input_args[i] >= 0)
            prepare_input(binding, i, arena->base + (size_t)f.input_at[i], setting->nudge);
        workspace->checksums[i] = input_checksum(workspace, i);
    }
    if (binding->call.reference->prepass && !binding->invalid)
        binding->invalid = binding->call.reference->prepass(&binding->call);
    if (binding->selects && !binding->invalid)
        measure_selection(workspace);
    workspace->poison = choose_poison(binding) ^ (setting->other_poison ? UINT8_MAX : 0);
    binding->call.poison = workspace->poison;
    binding->call.binding = binding;
    for (int i = 0; i < binding->call.output_count; i++)
        prepare_output(workspace, i, arena->base + (size_t)f.output_at[i]);
    arena->resident = (size_t)fmax((double)arena->resident, lay_out(binding, workspace->length).prefix);
    return true;
}

void chk_close_workspace(chk_workspace *workspace) {
    free(workspace->before);
    free(workspace->binding->call.notes);
    workspace->before = NULL;
    workspace->binding->call.notes = NULL;
}

static const char *first_other_byte(const char *start, const char *end, uint8_t byte) {
    if (start < end && (uint8_t)*start == byte && memcmp(start, start + 1, (size_t)(end - start - 1)) == 0)
        return NULL;
    while (start < end && (uint8_t)*start == byte)
        start++;
    return start < end ? start : NULL;
}

/* Undoes the writes that an in-place call was meant to make, and then compares with the untouched copy. */
static const char *first_stray_change(const chk_workspace *workspace, int64_t written, char *storage) {
    const osm_tensor *output = &workspace->binding->call.outputs[0];
    const chk_region original =
        workspace->binding->call.input_places[workspace->binding->call.in_place_input].storage;
    const int64_t width = chk_dtype(output->dtype)->width, first = (char *)output->data - storage;
    if (written * width == original.end - original.start)
        return NULL;
    for (int64_t position = 0; position < written; position++) {
        const int64_t byte = first + chk_offset(output, position) * width;
        memcpy(storage + byte, original.start + byte, (size_t)width);
    }
    for (int64_t byte = 0; byte < original.end - original.start; byte++)
        if (storage[byte] != original.start[byte])
            return storage + byte;
    return NULL;
}

bool chk_find_stray_write(const chk_workspace *workspace, int index, const osm_tensor *written,
                          int64_t *offset) {
    const osm_tensor *output = &workspace->binding->call.outputs[index];
    const int64_t count = written ? chk_count(written) : 0;
    const chk_region region = workspace->binding->call.output_places[index].live;
    const int64_t width = chk_dtype(output->dtype)->width;
    char *data = output->data;
    chk_region unpoisoned = {data, data};
    const char *stray = NULL;
    if (index == 0 && workspace->binding->call.in_place_input >= 0) {
        unpoisoned = (chk_region){region.start + GUARD_BYTES, region.end - GUARD_BYTES};
        stray = first_stray_change(workspace, count, unpoisoned.start);
    } else if (!written || chk_is_dense(written)) {
        unpoisoned.end += count * width;
    } else {
        chk_set_bytes(written, workspace->poison);
    }
    stray = stray ? stray : first_other_byte(region.start, unpoisoned.start, workspace->poison);
    stray = stray ? stray : first_other_byte(unpoisoned.end, region.end, workspace->poison);
    *offset = stray ? stray - data : 0;
    return stray != NULL;
}

bool chk_find_stray_change(const chk_workspace *workspace, int index, int64_t *offset) {
    const chk_binding *binding = workspace->binding;
    const osm_tensor *tensor = &binding->call.inputs[index];
    const chk_place *place = &binding->call.input_places[index];
    const int64_t bytes = place->storage.end - place->storage.start, width = chk_dtype(tensor->dtype)->width;
    const char *stray = first_other_byte(place->live.start, place->storage.start, LAST_POISON);
    stray = stray ? stray : first_other_byte(place->storage.end, place->live.end, LAST_POISON);
    if (!stray && chk_count(tensor) * width < bytes) { /* it has gaps */
        CHK_SCOPED_TEXT char *wanted = chk_resize(NULL, (size_t)bytes, 1);
        osm_tensor elements = *tensor;
        elements.data = wanted + ((char *)tensor->data - place->storage.start);
        chk_generate(binding->c, binding->input_args[index], binding->seed, bytes / width, wanted);
        chk_copy_elements(tensor, &elements);
        for (int64_t byte = bytes - 1; byte >= 0; byte--)
            stray = place->storage.start[byte] != wanted[byte] ? place->storage.start + byte : stray;
    }
    *offset = stray ? stray - (char *)tensor->data : 0;
    return stray != NULL;
}
