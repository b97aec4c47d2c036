#include "check/run/save.h"

#include <stdlib.h>
#include <unistd.h>

#include "check/atk/write_case.h"
#include "check/base/npy.h"
#include "check/case/generate.h"
#include "check/reference/pin.h"

static bool save_input(const chk_case *c, int position, uint64_t seed, const char *folder, int number,
                       chk_result *result) {
    const chk_arg *arg = &c->args[position];
    const int64_t count = chk_storage_count(arg), width = chk_dtype(arg->layout.dtype)->width;
    const double bytes = (double)chk_max(count, chk_count(&arg->layout)) * (double)width;
    char *storage =
        bytes < 1 << 20 || bytes < chk_available_memory("") ? malloc((size_t)(count * width) + 1) : NULL;
    if (!storage) {
        result->verdict = CHK_SKIPPED;
        return chk_say(&result->message, "needs %s of memory to save input %d", chk_bytes_text(bytes).text,
                       number);
    }
    osm_tensor tensor = arg->layout;
    tensor.data = storage + (count > 0 ? arg->offset * width : 0);
    chk_generate(c, position, seed, count, storage);
    result->stops_run = !chk_save_npy(folder, "input", number, &tensor, &result->message);
    free(storage);
    return !result->stops_run;
}

static bool save_description(const chk_case *c, uint64_t seed, const char *folder, chk_result *result) {
    char *path = chk_format("%s/case.json", folder);
    chk_case pinned = chk_pin_case(c, seed);
    result->stops_run = !chk_save_case(path, &pinned, &result->message);
    chk_free_case(&pinned);
    free(path);
    return !result->stops_run;
}

/* A known operator's tensors are numbered in its own order, and any other's in the file's. */
bool chk_save_inputs(const chk_case *c, uint64_t seed, const char *folder, chk_result *result) {
    chk_binding binding;
    chk_text reason;
    if (c->unsupported) { /* a tensor that could not be described would put the numbers out */
        chk_say(&result->message, "nothing is saved, because %s", c->unsupported);
        return true;
    }
    bool saved = save_description(c, seed, folder, result);
    if (chk_bind(c, seed, &binding, &reason)) {
        for (int i = 0, number = 0; i < binding.call.input_count && saved; i++)
            if (binding.input_args[i] >= 0)
                saved = save_input(c, binding.input_args[i], seed, folder, number++, result);
        return saved;
    }
    for (int a = chk_next_tensor(c, -1), number = 0; a >= 0 && saved; a = chk_next_tensor(c, a))
        saved = save_input(c, a, seed, folder, number++, result);
    return saved;
}

void chk_remove_outputs(const char *folder) {
    for (int i = 0; i < CHK_MAX_RESULTS; i++) {
        CHK_SCOPED_TEXT char *path = chk_format("%s/output_%d.npy", folder, i);
        if (unlink(path) != 0 && i >= OSM_MAX_OPERANDS)
            break;
    }
}

bool chk_has_outputs(const char *folder) {
    char *path = chk_format("%s/output_0.npy", folder);
    const bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

bool chk_save_outputs(const chk_workspace *workspace, const chk_call *made, const char *folder,
                      chk_text *problem) {
    for (int i = 0; i < made->output_count; i++) {
        const osm_tensor output = chk_expected_part(made, i);
        /* A selection's count is the length of what is saved. */
        if (!(workspace->binding->selects && chk_output_is(workspace->binding, i, OSM_PARAM_COUNT)) &&
            !chk_save_npy(folder, "output", i, &output, problem))
            return false;
    }
    return true;
}
