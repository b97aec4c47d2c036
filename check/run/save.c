#include "check/run/save.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check/atk/write_case.h"
#include "check/base/checksum.h"
#include "check/base/files.h"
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

static const char opsmith_heading[] = "Computed by Opsmith's own operators\n",
                  target_heading[] = "Computed by the target of a run\n";

/* Its line in origin.txt, to be freed. NULL if there is no such output. */
static char *output_line(const char *folder, int number) {
    CHK_SCOPED_TEXT char *path = chk_format("%s/output_%d.npy", folder, number);
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    FILE *file = S_ISREG(status.st_mode) ? chk_open_file(path, "rb") : NULL;
    uint64_t digest = 0;
    char piece[1 << 14];
    for (size_t count = 0; file && (count = fread(piece, 1, sizeof piece, file)) > 0;)
        digest = chk_digest(digest, piece, count);
    if (file)
        fclose(file);
    return chk_format("output_%d.npy %016" PRIx64 "\n", number, digest);
}

bool chk_record_origin(const char *folder, chk_origin origin, chk_text *problem) {
    CHK_SCOPED_TEXT char *path = chk_format("%s/origin.txt", folder);
    chk_new_file file;
    if (access(folder, F_OK) != 0) /* nothing could be saved */
        return true;
    if (!chk_begin_file(&file, path, problem))
        return false;
    fputs(origin == CHK_FROM_OPSMITH ? opsmith_heading : target_heading, file.file);
    for (int i = 0; i < CHK_MAX_RESULTS; i++) {
        CHK_SCOPED_TEXT char *line = output_line(folder, i);
        fputs(line ? line : "", file.file);
    }
    return chk_commit_file(&file, problem);
}

unsigned chk_origins_in(const char *folder) {
    CHK_SCOPED_TEXT char *path = chk_format("%s/origin.txt", folder);
    CHK_SCOPED_TEXT char *refusal = chk_format("%s/refused.txt", folder);
    chk_text problem;
    CHK_SCOPED_TEXT char *record = chk_read_text_file(path, NULL, &problem);
    const unsigned recorded = !record                           ? 0
                              : strstr(record, opsmith_heading) ? CHK_FROM_OPSMITH
                              : strstr(record, target_heading)  ? CHK_FROM_TARGET
                                                                : 0;
    unsigned origins = access(refusal, F_OK) == 0 ? CHK_FROM_ELSEWHERE : 0;
    for (int i = 0; i < CHK_MAX_RESULTS; i++) {
        CHK_SCOPED_TEXT char *line = output_line(folder, i);
        if (line)
            origins |= recorded && strstr(record, line) ? recorded : CHK_FROM_ELSEWHERE;
    }
    return origins || !record || strstr(record, "output_") ? origins : recorded;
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
